package rma

import (
	"cmp"
	"fmt"
	"sync/atomic"

	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/engine"
)

// LockMode says whom a lock keeps out.
type LockMode uint8

// The modes of a lock.
const (
	// Exclusive keeps out every other lock on the target.
	Exclusive LockMode = iota + 1
	// Shared keeps out exclusive locks only.
	Shared
)

// epochLock is a readers-writer lock that grants requests in the order of their arrival. Both
// words count exclusive requests in their low half and shared ones in their high half; they are
// sums of the same terms, so carries and wrapping do no harm.
type epochLock struct {
	requested, released atomic.Uint64
	waiting             atomic.Int32
}

func (m LockMode) weight() uint64 {
	if m == Shared {
		return 1 << 32
	}
	return 1
}

// granted reports whether all that must come before a request is released.
func (l *epochLock) granted(mode LockMode, before uint64) bool {
	released := l.released.Load()
	return released == before || mode == Shared && uint32(released) == uint32(before)
}

func (l *epochLock) request(mode LockMode) (before uint64) {
	return l.requested.Add(mode.weight()) - mode.weight()
}

// lock returns once a near target's lock is held. A far one's is only asked for, so that it can
// travel with the transfers; it is confirmed before the next is taken, to keep the order of locking.
func (t *target) lock(mode LockMode) error {
	if s := t.window.server; t.far != nil || s.unconfirmed.Load() != nil {
		if last := s.unconfirmed.Swap(t.far); last != nil {
			if err := last.confirmLock(); err != nil {
				return err
			}
		}
		if t.far != nil {
			t.far.lock(mode)
			return nil
		}
	}
	l := &t.shared.lock
	before := l.request(mode)
	if l.granted(mode, before) {
		return nil
	}
	return t.awaitLock(mode, before)
}

func (t *target) awaitLock(mode LockMode, before uint64) error {
	l := &t.shared.lock
	l.waiting.Add(1)
	defer l.waiting.Add(-1)
	for w := t.window.channel.Engine.Waiter(); !l.granted(mode, before); {
		if err := w.Pause(); err != nil {
			return err
		}
	}
	return nil
}

func (t *target) unlock(mode LockMode) {
	if t.far != nil {
		return // its release went ahead of the last flush
	}
	l := &t.shared.lock
	if l.released.Add(mode.weight()); l.waiting.Load() != 0 {
		t.window.near.RingAll()
	}
}

// Lock opens an epoch on one target, which takes no part, and returns once the lock is held.
// On another host it is held before the first transfer takes effect, and at the latest after Flush.
// Requests are granted in the order of their arrival, so readers cannot starve a writer. A rank
// may hold locks on several targets, and one on each; lock them in ascending order to rule out
// deadlock. The lock belongs to the rank, not to a goroutine. [Epoch.Unlock] ends the epoch.
func (w *Window[T]) Lock(target int, mode LockMode) (Epoch[T], error) {
	opened, id, err := w.lock(target, mode)
	return Epoch[T]{opened, id}, err
}

func (w *window) lock(target int, mode LockMode) (*window, epochID, error) {
	if uint(target) >= uint(len(w.targets)) || mode != Exclusive && mode != Shared {
		return nil, 0, w.refuseLock(target)
	}
	t := &w.targets[target]
	w.mu.Lock()
	if t.open.Load() != 0 || w.open.Load() != 0 || w.access != 0 || w.freed.Load() || w.meeting.Load() != 0 {
		if err := w.makeWayForLock(t); err != nil {
			w.mu.Unlock()
			return nil, 0, w.fail("Lock", target, err)
		}
	}
	id := w.newEpoch(epochKind(mode), target)
	publish(&t.open, id)
	w.locks++
	w.mu.Unlock()
	if t.far != nil || w.server.unconfirmed.Load() != nil {
		return w, id, w.fail("Lock", target, t.lock(mode))
	}
	if before := t.shared.lock.request(mode); !t.shared.lock.granted(mode, before) {
		return w, id, w.fail("Lock", target, t.awaitLock(mode, before))
	}
	return w, id, nil
}

func (w *window) refuseLock(target int) error {
	return w.fail("Lock", target, cmp.Or(comm.CheckRank("target", target, len(w.targets)), comm.Invalid("the mode is neither Exclusive nor Shared")))
}

func (w *window) makeWayForLock(t *target) error {
	if err := w.checkOnlyLocks(); err != nil {
		return err
	}
	if t.open.Load() != 0 {
		return fmt.Errorf("%w: this rank holds a lock on the target already", ErrEpoch)
	}
	return w.dropFence()
}

// LockAll opens an epoch with a shared lock on every rank. It is not collective, and it is no
// mutex: other ranks hold theirs at the same time, so `x[i] += v` on shared memory races under it.
// Use [Epoch.Add] or Accumulate. [Epoch.Unlock] ends the epoch.
func (w *Window[T]) LockAll() (Epoch[T], error) {
	id, err := w.lockAll()
	if err != nil {
		return Epoch[T]{}, w.fail("LockAll", engine.Absent, err)
	}
	return Epoch[T]{&w.window, id}, nil
}

func (w *window) lockAll() (id epochID, err error) {
	w.mu.Lock()
	if err = w.makeWayForAccess(); err == nil {
		id = w.newEpoch(lockAllEpoch, 0)
		publish(&w.open, id)
	}
	w.mu.Unlock()
	for i := 0; i < len(w.targets) && err == nil; i++ {
		err = w.targets[i].lock(Shared)
	}
	return id, err
}

// Unlock completes the transfers of an epoch from Lock or LockAll, and ends it.
func (e Epoch[T]) Unlock() error { return e.w.unlock(e.id) }

func (w *window) unlock(id epochID) error {
	const op = "Unlock"
	if id.kind() != exclusiveEpoch && id.kind() != sharedEpoch {
		return w.unlockAll(id)
	}
	t := &w.targets[id.target()]
	var err error
	if t.mapped < 0 && epochID(t.open.Load()) == id {
		if t.far != nil {
			t.far.locked((*far).release)
		}
		err = t.flush(false)
	}
	w.mu.Lock()
	if epochID(t.open.Load()) == id {
		publish(&t.open, 0)
		w.locks--
		t.unlock(LockMode(id.kind()))
	} else {
		err = errEnded
	}
	w.mu.Unlock()
	if err != nil {
		return w.fail(op, t.rank, err)
	}
	return nil
}

func (w *window) unlockAll(id epochID) error {
	const op = "Unlock"
	if id.kind() != lockAllEpoch {
		return w.misuse(op, "the epoch is not from Lock or LockAll")
	}
	if epochID(w.open.Load()) != id {
		return w.fail(op, engine.Absent, errEnded)
	}
	w.eachFar((*far).release)
	err := w.flushAll(false)
	w.mu.Lock()
	defer w.mu.Unlock()
	if epochID(w.open.Load()) != id {
		return w.fail(op, engine.Absent, errEnded)
	}
	publish(&w.open, 0)
	for i := range w.targets {
		w.targets[i].unlock(Shared)
	}
	return w.fail(op, engine.Absent, err)
}
