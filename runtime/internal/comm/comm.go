// Package comm is the inside of the public types that the runtime's packages share. Package mpi
// defines its types over these, so the other packages convert and users cannot look in.
package comm

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/group"
)

// The causes of failure that the argument checks give.
var (
	ErrArgument = errors.New("invalid argument")
	ErrFreed    = errors.New("used after Free")
)

// Invalid returns an ErrArgument with an explanation.
func Invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrArgument, fmt.Errorf(format, args...))
}

// Comm is a communicator, with the context that bounds its blocking calls.
type Comm struct {
	state *State
	ctx   context.Context
}

// State is what all views of one communicator share.
type State struct {
	Messages    engine.Channel
	Collectives engine.Channel
	Freed       atomic.Bool
	// Topology is nil unless the communicator was made with one.
	Topology *Topology
	// Runner belongs to package coll.
	Runner atomic.Value
}

// Topology is a communicator's neighbourhood.
type Topology struct {
	// Sources and Destinations are in the order of the neighbourhood collectives' blocks. On a
	// grid both list the lower and then the upper neighbour in each dimension, or the null rank.
	Sources, Destinations []int
	Cartesian             bool
	// Detail belongs to the code that made the topology.
	Detail any
}

// New returns this rank's communicator over members. The id must be the same on all of them,
// and no other communicator of any of them may ever have it.
func New(e *engine.Engine, members *group.Group, id uint64) *Comm {
	messages := engine.Channel{Engine: e, Group: members, Rank: members.Position(e.Rank()), Context: id << 1}
	collectives := messages
	collectives.Context |= engine.CollectiveBit
	return &Comm{state: &State{Messages: messages, Collectives: collectives}, ctx: context.Background()}
}

// The ids of the communicators that every job has.
const (
	WorldID = iota
	ClosingID
)

type idCounter struct{ last atomic.Uint64 }

// NewID returns an id that no rank has made before, so that making a communicator needs no
// agreement and ids never run out.
func NewID(e *engine.Engine) uint64 {
	return ClosingID + engine.Attachment[idCounter](e).last.Add(1)*uint64(e.Size()) + uint64(e.Rank())
}

// State returns the communicator's shared state.
func (c *Comm) State() *State { return c.state }

// Context returns the context of this view.
func (c *Comm) Context() context.Context { return c.ctx }

// WithContext returns another view of the communicator.
func (c *Comm) WithContext(ctx context.Context) *Comm { return &Comm{c.state, ctx} }

// CheckRank refuses a rank outside a group of the given size.
func CheckRank(role string, rank, size int) error {
	if uint(rank) >= uint(size) {
		return badRank(role, rank, size)
	}
	return nil
}

func badRank(role string, rank, size int) error {
	return Invalid("%s %d is not one of the ranks 0 to %d", role, rank, size-1)
}
