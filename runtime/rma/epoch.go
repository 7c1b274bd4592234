package rma

import (
	"fmt"
	"sync/atomic"

	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/mpi"
)

// Epoch is the right to make transfers, from the call that opened it to the one that ends it.
// After that its methods give [ErrEpoch]. It is a small value that goroutines may share.
type Epoch[T any] struct {
	w  *window
	id epochID
}

type epochKind uint8

const (
	exclusiveEpoch = epochKind(Exclusive)
	sharedEpoch    = epochKind(Shared)
)

const (
	lockAllEpoch epochKind = iota + sharedEpoch + 1
	fenceEpoch
	startEpoch
)

// epochID holds, from the top: a serial number, the target of a lock, the kind, and untouched.
type epochID uint64

// untouched marks an open epoch that has had no transfer, so that the first takes the slow path.
const untouched epochID = 1

const kindShift, targetShift, serialShift = 1, 4, 24

func (id epochID) kind() epochKind { return epochKind(id & (1<<targetShift - 1) >> kindShift) }
func (id epochID) target() int     { return int(id & (1<<serialShift - 1) >> targetShift) }

func (w *window) newEpoch(kind epochKind, target int) epochID {
	w.epochs++
	return epochID(w.epochs)<<serialShift | epochID(target)<<targetShift | epochID(kind)<<kindShift
}

func publish(open *atomic.Uint64, id epochID) { kernel.Publish64(open, uint64(id)) }

var (
	errEnded         = fmt.Errorf("%w: the epoch has ended", ErrEpoch)
	errUnlikeMeeting = fmt.Errorf("%w: some ranks called Fence where others called Free, which has ended the window", ErrEpoch)
	errNoWindow      = fmt.Errorf("%w: the epoch was never opened", ErrEpoch)
)

// misuse is safe on the nil window of a zero Epoch.
func (w *window) misuse(op, why string) error {
	if w == nil {
		return errNoWindow
	}
	return w.fail(op, engine.Absent, fmt.Errorf("%w: %s", ErrEpoch, why))
}

// covered returns a target of an epoch that has had transfers, or nil. It is the fast path of enter.
func (w *window) covered(id epochID, rank int) *target {
	if w != nil && uint(rank) < uint(len(w.targets)) {
		if t := &w.targets[rank]; epochID(w.open.Load()) == id || epochID(t.open.Load()) == id {
			return t
		}
	}
	return nil
}

// enter returns a target of an open epoch once it may be accessed, or nil for the null rank.
func (w *window) enter(op string, id epochID, rank int) (*target, error) {
	if w == nil {
		return nil, errNoWindow
	}
	if uint(rank) < uint(len(w.targets)) {
		t := &w.targets[rank]
		if epochID(w.open.Load()) == id|untouched {
			w.open.CompareAndSwap(uint64(id|untouched), uint64(id))
		} else if epochID(t.open.Load()) == id|untouched {
			if err := t.awaitPost(); err != nil {
				return nil, w.fail(op, rank, err)
			}
			t.open.CompareAndSwap(uint64(id|untouched), uint64(id))
		}
		if w.covered(id, rank) != nil {
			return t, nil
		}
	}
	return nil, w.fail(op, rank, w.explainUncovered(id, rank))
}

func (w *window) explainUncovered(id epochID, rank int) error {
	switch {
	case w.freed.Load():
		return mpi.ErrFreed
	case !w.isOpen(id):
		return errEnded
	case rank == mpi.NullRank:
		return nil
	}
	if err := comm.CheckRank("target", rank, len(w.targets)); err != nil {
		return err
	}
	return fmt.Errorf("%w: the epoch does not cover this target", ErrEpoch)
}

func (w *window) isOpen(id epochID) bool {
	if id.kind() == startEpoch {
		w.mu.Lock()
		defer w.mu.Unlock()
		return w.access == id
	}
	return epochID(w.open.Load())&^untouched == id || epochID(w.targets[id.target()].open.Load()) == id
}

// The checks below run under w.mu. Each refuses more than the one before it.

func (w *window) checkOnlyLocks() error {
	switch {
	case w.freed.Load():
		return mpi.ErrFreed
	case w.meeting.Load() != 0:
		return fmt.Errorf("%w: another goroutine is in Fence", ErrEpoch)
	case epochID(w.open.Load()).kind() == lockAllEpoch:
		return fmt.Errorf("%w: an epoch from LockAll is open", ErrEpoch)
	case w.access != 0:
		return fmt.Errorf("%w: an epoch from Start is open", ErrEpoch)
	}
	return nil
}

func (w *window) checkNoAccess() error {
	if w.locks > 0 {
		return fmt.Errorf("%w: this rank holds a lock", ErrEpoch)
	}
	return w.checkOnlyLocks()
}

func (w *window) checkClosed() error {
	if w.exposed {
		return fmt.Errorf("%w: Post has not been followed by Wait", ErrEpoch)
	}
	return w.checkNoAccess()
}

func (w *window) makeWayForAccess() error {
	if err := w.checkNoAccess(); err != nil {
		return err
	}
	return w.dropFence()
}

// dropFence ends the epoch that the last fence opened, which it may if nothing was done in it.
func (w *window) dropFence() error {
	id := epochID(w.open.Load())
	if id.kind() != fenceEpoch || id&untouched != 0 && w.open.CompareAndSwap(uint64(id), 0) {
		return nil
	}
	return fmt.Errorf("%w: transfers since the last Fence need another to complete them", ErrEpoch)
}
