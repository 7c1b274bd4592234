// Package flat runs collectives directly in a host's shared memory, with no matching and no plan.
//
// All ranks of a communicator go through the same numbered steps. In a step a rank may post one
// cell on its own board, and reads the cells that others posted for that step. A cell is written
// once however many read it, and reductions read their operands where they were posted.
package flat

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/shm"
)

const (
	slotCount  = 54 // with the counters, these fill a page
	inlineSize = shm.LineSize - 16
)

// slot announces a cell, and holds it if it is short.
type slot struct {
	step      atomic.Uint64
	signature uint64                 // of the call, so that a rank in another one notices
	cell      [inlineSize / 8]uint64 // the data, or else its place in the first word
}

func (s *slot) inline() []byte { return kernel.Bytes(s.cell[:]) }

type counter struct {
	atomic.Uint64
	_ [2*shm.LineSize - 8]byte
}

// head is the part of a board that every communicator has.
type head struct {
	_        counter // the compiler's nil checks read the first byte, which must not be one that changes
	finished counter // the last step in which its owner has read all that it needs
	left     counter // ranks that will never look at this board again
	// Only the first rank's are used of these.
	arrivals counter
	starved  counter // ranks that wait for another to finish a step
	slots    [slotCount]slot
}

// Board is one rank's state for the flat collectives of a communicator.
type Board struct {
	channel    *engine.Channel
	store      *store
	rank, size int
	crowded    bool
	own        *head
	heads      []*head
	neighbours []*shm.Neighbour

	posted, finished uint64 // steps
	allFinished      uint64 // a step that every rank is known to have finished
	meetings         uint64
	partial          [inlineSize / 8]uint64 // of a short reduction

	bulk     []byte // a circular area for long cells
	ample    int
	bulkAt   shm.Location
	position uint32            // where the next cell goes
	lapped   bool              // the area has been used all round
	starts   [slotCount]uint32 // the position before each recent step
}

var errMismatch = fmt.Errorf("%w: the ranks give different lengths or roots, or are in different collectives", engine.ErrTruncated)

func (b *Board) await(ctx context.Context, word *atomic.Uint64, goal uint64) error {
	if word.Load() >= goal {
		return nil
	}
	return b.channel.AwaitCount(ctx, word, goal)
}

// awaitFinished returns once every rank has finished a step.
func (b *Board) awaitFinished(ctx context.Context, step uint64) error {
	least := b.finished
	for _, h := range b.heads {
		if h.finished.Load() < step {
			starved := &b.heads[0].starved
			starved.Add(1)
			err := b.channel.AwaitCount(ctx, &h.finished.Uint64, step)
			if starved.Add(^uint64(0)); err != nil {
				return err
			}
		}
		least = min(least, h.finished.Load())
	}
	b.allFinished = least
	return nil
}

// claim returns the cell for the next step, once its last readers are through with it.
func (b *Board) claim(ctx context.Context, size int) (*slot, []byte, error) {
	step := b.posted + 1
	s := &b.own.slots[step%slotCount]
	if step-b.allFinished > slotCount {
		if err := b.awaitFinished(ctx, step-slotCount); err != nil {
			return nil, nil, err
		}
	}
	b.starts[step%slotCount] = b.position
	if size <= inlineSize {
		return s, s.inline()[:size], nil
	}
	offset, end := shm.NextPayload(b.bulk, b.position, uint32(size))
	for end-b.starts[(b.allFinished+1)%slotCount] > uint32(len(b.bulk)) {
		if err := b.awaitFinished(ctx, b.allFinished+1); err != nil {
			return nil, nil, err
		}
	}
	b.position, b.lapped = end, b.lapped || offset == 0 && b.position > 0
	return s, b.bulk[offset:][:size], nil
}

// publish ends a step's posting, for one reader or for everyone.
func (b *Board) publish(s *slot, cell []byte, signature uint64) {
	if len(cell) > inlineSize {
		s.cell[0] = uint64(b.bulkAt.Add(cap(b.bulk) - cap(cell)))
	}
	b.posted++
	s.signature = signature
	kernel.Publish64(&s.step, b.posted)
}

// skip passes a step in which this rank posts nothing.
func (b *Board) skip(ctx context.Context) error {
	_, _, err := b.claim(ctx, 0)
	b.posted++
	return err
}

// othersPosted reports whether all ranks but one, which may be none, have posted in this rank's
// latest step. Of ranks that post at the same moment, at least one sees the other.
func (b *Board) othersPosted(except int) bool {
	kernel.Fence()
	for rank, h := range b.heads {
		if rank != except && h.slots[b.posted%slotCount].step.Load() < b.posted {
			return false
		}
	}
	return true
}

// read waits for a rank's cell in the step after the last finished one.
func (b *Board) read(ctx context.Context, rank, size int, signature uint64) ([]byte, error) {
	step := b.finished + 1
	s := &b.heads[rank].slots[step%slotCount]
	if err := b.await(ctx, &s.step, step); err != nil {
		return nil, err
	}
	switch {
	case s.signature != signature:
		return nil, errMismatch
	case size <= inlineSize:
		return s.inline()[:size], nil
	}
	if cell := b.neighbours[rank].View(shm.Location(s.cell[0]), size); cell != nil {
		return cell, nil
	}
	return nil, errUnmapped
}

func (b *Board) finish() {
	b.finished++
	kernel.Publish64(&b.own.finished.Uint64, b.finished)
	if b.heads[0].starved.Load() != 0 {
		b.channel.RingAll()
	}
}
