package mpi

import (
	"context"
	"fmt"
	"slices"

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

// Transport names what carries the communicator's messages: "shm" if all of its ranks share memory,
// "tcp" if no two do, and otherwise "mixed".
func (c *Comm) Transport() string {
	switch slices.Max(c.Hosts()) {
	case 0:
		return "shm"
	case c.Size() - 1:
		return "tcp"
	}
	return "mixed"
}

// Hosts returns a number for each rank, which is the same for ranks that share memory. The numbers
// count from 0 in order of first appearance.
func (c *Comm) Hosts() []int { return c.state().Messages.Hosts() }

// HostName returns the name of a rank's host, or "" if the communicator has no such rank.
func (c *Comm) HostName(rank int) string {
	if rank < 0 || rank >= c.Size() {
		return ""
	}
	return c.state().Messages.HostName(rank)
}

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
