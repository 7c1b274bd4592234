package mpi

import (
	"context"
	"fmt"

	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/job"
)

// Comm is a communicator: a group of ranks, and a space of messages that is theirs alone.
type Comm comm.Comm

func (c *Comm) state() *comm.State       { return (*comm.Comm)(c).State() }
func (c *Comm) context() context.Context { return (*comm.Comm)(c).Context() }
func (c *Comm) engine() *engine.Engine   { return c.state().Messages.Engine }

// fail wraps the cause of a failed call that has no peer and no tag.
func (c *Comm) fail(op string, cause error) error {
	return c.state().Messages.Fail(op, engine.Absent, engine.Absent, cause)
}

// Rank returns this rank's number in the communicator, from 0.
func (c *Comm) Rank() int { return c.state().Messages.Rank }

// Size returns the number of ranks in the communicator.
func (c *Comm) Size() int { return c.state().Messages.Group.Size() }

// Group returns the communicator's ranks.
func (c *Comm) Group() *Group { return (*Group)(c.state().Messages.Group) }

// Transport names what carries the communicator's messages: "shm" for shared memory.
func (c *Comm) Transport() string { return "shm" }

// WithContext returns a view of the same communicator whose blocking calls give up when ctx ends,
// with an error that wraps the context's.
//
// Only an operation that is not matched yet can give up; one that is runs to its end and
// succeeds. A collective that gives up fails the communicator on every rank, with [ErrRevoked].
// To bound the wait for a [Request], use [Request.WaitContext].
func (c *Comm) WithContext(ctx context.Context) *Comm {
	return (*Comm)((*comm.Comm)(c).WithContext(ctx))
}

// Abort ends the whole job at once, with an exit status. It does not return.
func (c *Comm) Abort(status int) {
	job.Abort(c.engine(), status, fmt.Sprintf("called Abort(%d)", status))
}
