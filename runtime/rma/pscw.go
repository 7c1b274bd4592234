package rma

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"

	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/group"
	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/mpi"
)

// ranksOf appends the window's ranks for the members of g.
func (w *window) ranksOf(ranks []int, g *mpi.Group) ([]int, error) {
	if g == nil {
		return ranks, comm.Invalid("the group is nil")
	}
	for i, member := range (*group.Group)(g).Members() {
		rank := w.channel.Group.Position(member)
		if rank == group.None {
			return ranks[:0], comm.Invalid("member %d of the group is not a rank of the window", i)
		}
		ranks = append(ranks, rank)
	}
	return ranks, nil
}

// Start opens an epoch on a group of targets, each of which must call [Window.Post] with this rank
// in its group. Start does not wait for that; the first transfer to a target does.
// [Epoch.Complete] ends the epoch.
func (w *Window[T]) Start(targets *mpi.Group) (Epoch[T], error) {
	id, err := w.start(targets)
	if err != nil {
		return Epoch[T]{}, w.fail("Start", engine.Absent, err)
	}
	return Epoch[T]{&w.window, id}, nil
}

func (w *window) start(targets *mpi.Group) (id epochID, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err = w.makeWayForAccess(); err != nil {
		return 0, err
	}
	if w.accessed, err = w.ranksOf(w.accessed[:0], targets); err != nil {
		return 0, err
	}
	w.access = w.newEpoch(startEpoch, 0)
	for _, rank := range w.accessed {
		t := &w.targets[rank]
		kernel.Publish64(&t.starts, t.starts.Load()+1)
		publish(&t.open, w.access|untouched)
	}
	return w.access, nil
}

// awaitPost comes before an epoch's first transfer to a target. A far one is not waited for, since
// it holds the transfers back until it has posted.
func (t *target) awaitPost() error {
	if t.far != nil {
		t.far.locked(func(f *far) { f.tell(note{kind: markStart, offset: int64(t.starts.Load())}) })
		return nil
	}
	channel := t.window.channel
	return channel.AwaitCount(context.Background(), &t.pair.posts[side(t.rank, channel.Rank)], t.starts.Load())
}

// Complete ends an epoch from Start. Its transfers are then complete here, and at each target by
// the time that its Wait returns.
func (e Epoch[T]) Complete() error { return e.w.complete(e.id) }

func (w *window) complete(id epochID) (err error) {
	const op = "Complete"
	if id.kind() != startEpoch {
		return w.misuse(op, "the epoch is not from Start")
	}
	if !w.direct && w.isOpen(id) {
		err = w.completeTransfers(id)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.access != id {
		return w.fail(op, engine.Absent, errEnded)
	}
	for _, rank := range w.accessed {
		t := &w.targets[rank]
		if t.far == nil {
			kernel.Publish64(&t.pair.completes[side(w.channel.Rank, rank)], t.starts.Load())
			w.channel.Ring(rank)
		}
		publish(&t.open, 0)
	}
	w.access = 0
	return w.fail(op, engine.Absent, err)
}

// completeTransfers needs no answer from a far target but to its fetches: the marker that ends the
// target's Wait follows the transfers. Only an answer tells of a detached region, though.
func (w *window) completeTransfers(id epochID) (err error) {
	w.eachFar(func(f *far) {
		if open := epochID(f.target.open.Load()); open&^untouched == id {
			if f.tell(note{kind: markComplete}); open == id && w.kind == KindDynamic {
				f.askIfDirty()
			}
		}
	})
	for i := range w.targets {
		t := &w.targets[i]
		open := epochID(t.open.Load())
		if open&^untouched == id && t.far != nil {
			err = cmp.Or(err, t.far.throttle())
		}
		if open == id {
			err = cmp.Or(err, t.flush(t.far != nil && w.kind != KindDynamic))
		}
	}
	return err
}

// Post exposes this rank's memory to a group of origins, each of which must call [Window.Start]
// with this rank in its group. It does not block. [Window.Wait] or [Window.Test] ends the exposure.
func (w *Window[T]) Post(origins *mpi.Group) error {
	return w.fail("Post", engine.Absent, w.post(origins))
}

func (w *window) post(origins *mpi.Group) (err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.freed.Load():
		return mpi.ErrFreed
	case w.exposed:
		return fmt.Errorf("%w: the last Post has not been followed by Wait", ErrEpoch)
	}
	if err = w.dropFence(); err != nil {
		return err
	}
	if w.exposure, err = w.ranksOf(w.exposure[:0], origins); err != nil {
		return err
	}
	w.exposed = true
	for _, rank := range w.exposure {
		t := &w.targets[rank]
		if kernel.Publish64(&t.posts, t.posts.Load()+1); t.far != nil {
			w.channel.Engine.Ring() // whoever makes progress here can go on with its notes
			continue
		}
		kernel.Publish64(&t.pair.posts[side(w.channel.Rank, rank)], t.posts.Load())
		w.channel.Ring(rank)
	}
	return nil
}

// Wait ends the exposure that Post began, once every origin has called Complete. Their transfers
// are then in this rank's memory.
func (w *Window[T]) Wait() error { return w.fail("Wait", engine.Absent, w.wait()) }

func (w *window) wait() error {
	for {
		counter, goal, err := w.endExposure()
		if counter == nil {
			return err
		}
		if err := w.channel.AwaitCount(context.Background(), counter, goal); err != nil {
			return err
		}
	}
}

// Test is [Window.Wait] if that would not block, and reports whether it was.
func (w *Window[T]) Test() (done bool, err error) {
	counter, _, err := w.endExposure()
	if counter != nil {
		err = w.channel.Engine.Nudge()
	}
	return counter == nil && err == nil, w.fail("Test", engine.Absent, err)
}

// endExposure returns the counter of an origin that is not complete, and what that must reach.
// If there is none it ends the exposure.
func (w *window) endExposure() (counter *atomic.Uint64, goal uint64, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.exposed {
		return nil, 0, fmt.Errorf("%w: there is no Post to end", ErrEpoch)
	}
	for last := len(w.exposure) - 1; last >= 0; last-- {
		t := &w.targets[w.exposure[last]]
		if counter, goal := t.completes(), t.posts.Load(); counter.Load() < goal {
			return counter, goal, nil
		}
		w.exposure = w.exposure[:last]
	}
	w.exposed = false
	return nil, 0, nil
}

// completes counts the epochs from Start that a rank has completed on this one.
func (t *target) completes() *atomic.Uint64 {
	if t.far != nil {
		return &t.far.completes
	}
	return &t.pair.completes[side(t.rank, t.window.channel.Rank)]
}
