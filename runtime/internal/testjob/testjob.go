// Package testjob runs the runtime's own tests over every configuration of the engine.
package testjob

import (
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/job"
	"github.com/gobench/gobench/runtime/internal/shm"
	"github.com/gobench/gobench/runtime/internal/sys"
	"github.com/gobench/gobench/runtime/mpi"
)

// Config is one way to set up a job.
type Config struct {
	Name   string
	change func(*job.Settings)
}

// The configurations. All but Default and TCP shrink the rings and thresholds, so that messages of a few
// kilobytes meet every protocol and every full ring.
var (
	Default = Config{"default", func(*job.Settings) {}}
	Tiny    = Config{"tiny", shrink}
	// Refused allows no access to another rank's private memory.
	Refused = Config{"refused", func(s *job.Settings) {
		shrink(s)
		s.Access = shm.Access{Read: refuse, Write: refuse}
	}}
	// Flaky makes such access stop short, and refuses it after a while.
	Flaky = Config{"flaky", func(s *job.Settings) {
		shrink(s)
		s.Access = shm.Access{Read: flaky(s.Access.Read, 200), Write: flaky(s.Access.Write, 1<<62)}
	}}

	// TCP has no two ranks share memory, and keeps the default thresholds.
	TCP = Config{"tcp", func(s *job.Settings) { s.IslandOf = func(rank int) int { return rank } }}
	// Mixed deals the ranks out to two hosts in turn, so two ranks use TCP alone, and more use both.
	Mixed = Config{"mixed", func(s *job.Settings) {
		shrink(s)
		s.IslandOf = func(rank int) int { return rank % 2 }
	}}

	// All lists every configuration.
	All = []Config{Default, Tiny, Refused, Flaky, TCP, Mixed}
)

func shrink(s *job.Settings) {
	s.Geometry = func(int) shm.Geometry {
		return shm.Geometry{Slots: 4, Bulk: 1024, MaxFrame: 256, FirstHeap: 64 << 10}
	}
	s.TCPFrame = 256
	s.Limits = engine.Limits{Eager: 700, SharedEager: 100, SingleCopy: 2000, Split: 500, Stride: 3000, Credit: 4096}
}

func refuse(int, []byte, sys.Span) (int, error) { return 0, syscall.EPERM }

func flaky(move shm.CrossCopy, allowed int64) shm.CrossCopy {
	var calls atomic.Int64
	return func(pid int, local []byte, remote sys.Span) (int, error) {
		if calls.Add(1) > allowed {
			return refuse(pid, local, remote)
		}
		return move(pid, local[:len(local)*2/3+1], remote)
	}
}

// Try runs a job and returns its first failure.
func (c Config) Try(ranks int, body func(world *mpi.Comm) error) error {
	settings := job.GoroutineSettings(ranks)
	c.change(&settings)
	return job.RunGoroutines(ranks, settings, time.Minute, func(world *comm.Comm) error {
		return body((*mpi.Comm)(world))
	})
}

// Run runs a job and fails the test if that fails.
func (c Config) Run(t testing.TB, ranks int, body func(world *mpi.Comm) error) {
	t.Helper()
	if err := c.Try(ranks, body); err != nil {
		t.Fatal(err)
	}
}

// Each runs a job in every configuration, as subtests.
func Each(t *testing.T, ranks int, body func(world *mpi.Comm) error) {
	t.Helper()
	for _, config := range All {
		t.Run(config.Name, func(t *testing.T) { config.Run(t, ranks, body) })
	}
}
