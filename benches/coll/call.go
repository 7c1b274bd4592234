package coll

import (
	"errors"
	"fmt"
	"time"

	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/runtime/mpi"
)

// Call is a collective with its buffers, on one rank. A collective without a root ignores that argument.
type Call struct {
	// Run makes the blocking call.
	Run   func(root int, opts ...mpi.Option) error
	start func(root int, opts ...mpi.Option) mpi.Request
	init  func(root int, opts ...mpi.Option) (*mpi.Persistent, error)
	// Verify spoils the destination, runs step, which must make one call with
	// that root, and checks what it has done. All ranks call it.
	Verify func(root int, step func() error) error
}

// result is what a call must leave on one rank.
type result[T harness.Number] struct {
	dst    []T
	blocks []harness.Pattern[T] // one for each equal part of dst

	atRootOnly bool // other ranks' dst is ignored
	fromRoot   bool // the root's dst is the source
}

func (r result[T]) block(i int) []T {
	n := len(r.dst) / len(r.blocks)
	return r.dst[i*n : (i+1)*n]
}

func (r result[T]) reset(isRoot bool) {
	if r.fromRoot && isRoot {
		r.blocks[0].Fill(r.dst)
	} else {
		harness.Poison(r.dst)
	}
}

func (r result[T]) compare(wasRoot bool) error {
	if r.atRootOnly && !wasRoot {
		return nil
	}
	for i, want := range r.blocks {
		if err := want.Compare(r.block(i)); err != nil {
			return fmt.Errorf("block %d: %w", i, err)
		}
	}
	return nil
}

// expect has the harness check the result after each pass, whose first root
// must be 0, and returns the check of a single call.
func (r result[T]) expect(b *harness.B) func(root int, step func() error) error {
	if len(r.blocks) > 0 {
		harness.Verify(b, r.dst, func([]T) { r.reset(b.Rank == 0) }, func(steps int) error { return r.compare(steps > b.Rank) })
	}
	return func(root int, step func() error) error {
		r.reset(root == b.Rank)
		if err := step(); err != nil {
			return err
		}
		if err := r.compare(root == b.Rank); err != nil {
			return fmt.Errorf("%w in a single call: %w", harness.ErrWrongData, err)
		}
		return nil
	}
}

// lateness is ample for a rank that is not held back to send a message.
const lateness = 200 * time.Microsecond

// verifyBarrier has one rank come late, and the others tell it when they have left.
func verifyBarrier(world *mpi.Comm, late int, step func() error) error {
	if world.Rank() != late {
		return errors.Join(step(), mpi.Send[byte](world, nil, late, 0))
	}
	time.Sleep(lateness)
	early, found, err := mpi.Iprobe[byte](world, mpi.AnySource, 0)
	if found {
		return fmt.Errorf("%w: rank %d left the barrier before rank %d came", harness.ErrWrongData, early.Source, late)
	}
	err = errors.Join(err, step())
	for others := world.Size() - 1; others > 0 && err == nil; others-- {
		_, err = mpi.Recv[byte](world, nil, mpi.AnySource, 0)
	}
	return err
}
