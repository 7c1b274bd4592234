// Package job starts and ends a rank, as a process of its own or as a goroutine.
package job

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/gobench/gobench/runtime/internal/coll"
	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/group"
	"github.com/gobench/gobench/runtime/internal/plan"
	"github.com/gobench/gobench/runtime/internal/shape"
	"github.com/gobench/gobench/runtime/internal/shm"
)

// Body is the program of a rank.
type Body func(world *comm.Comm) error

// Settings are what tests and users may change about a job. All of its ranks must agree on them.
type Settings struct {
	// Geometry returns the rings for a number of ranks that share memory.
	Geometry func(ranks int) shm.Geometry
	Limits   engine.Limits
	Access   shm.Access
	// HostTimeout is how long a host may be silent.
	HostTimeout time.Duration
	// TCPFrame is the longest frame on a connection, or 0 for the default.
	TCPFrame int
	// IslandOf says, for ranks that are goroutines, which share memory. If it is nil, all do.
	IslandOf func(rank int) int
}

// DefaultSettings returns the settings for a job of the given size.
func DefaultSettings(ranks int) Settings {
	return Settings{
		Geometry: shm.DefaultGeometry, Limits: engine.DefaultLimits(ranks), Access: shm.SystemAccess,
	}
}

// aborter ends the job for a rank. It does not return.
type aborter struct {
	abort func(status int, cause string)
}

// Abort ends the job of a rank with an exit status.
func Abort(e *engine.Engine, status int, cause string) {
	engine.Attachment[aborter](e).abort(status, cause)
}

// run carries a rank from its start to its end, or aborts the job.
func run(e *engine.Engine, body Body, abort func(status int, cause string)) {
	const errorStatus, panicStatus = 1, 2
	engine.Attachment[aborter](e).abort = abort
	returned := false
	defer func() {
		if value := recover(); value != nil {
			abort(panicStatus, fmt.Sprintf("panic: %v\n\n%s", value, debug.Stack()))
		} else if !returned {
			abort(errorStatus, "its goroutine exited before the program returned")
		}
	}()
	world := comm.New(e, group.World(e.Size()), comm.WorldID)
	err := body(world)
	if err == nil {
		err = finish(e)
	}
	returned = true
	if err != nil {
		abort(errorStatus, err.Error())
	}
}

// finish waits for all ranks, since until then they may need this one's memory and messages. Its
// communicator is one that the program cannot have revoked.
func finish(e *engine.Engine) error {
	closing := comm.New(e, group.World(e.Size()), comm.ClosingID)
	barrier := coll.Call{Collective: plan.Barrier, Src: shape.Buffer{Elem: 1}, Dst: shape.Buffer{Elem: 1}}
	_, err := coll.Of(closing.State()).Start("Main", &barrier, &comm.Options{}).Wait(context.Background())
	if err != nil {
		return err
	}
	return e.Drain()
}
