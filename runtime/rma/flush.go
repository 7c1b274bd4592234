package rma

import (
	"cmp"
	"fmt"
	"sync/atomic"

	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/kernel"
)

// Flush returns once this rank's transfers to a target are complete there and here. The epoch
// stays open.
func (e Epoch[T]) Flush(target int) error {
	if t := e.w.covered(e.id, target); t != nil && t.mapped >= 0 {
		kernel.Fence()
		return nil
	}
	return e.w.flush("Flush", e.id, target, false)
}

// FlushLocal returns once the buffers of this rank's transfers to a target may be used again.
func (e Epoch[T]) FlushLocal(target int) error {
	if t := e.w.covered(e.id, target); t != nil && t.mapped >= 0 {
		return nil
	}
	return e.w.flush("FlushLocal", e.id, target, true)
}

// FlushAll is [Epoch.Flush] for every target.
func (e Epoch[T]) FlushAll() error { return e.w.flushEpoch("FlushAll", e.id, false) }

// FlushLocalAll is [Epoch.FlushLocal] for every target.
func (e Epoch[T]) FlushLocalAll() error { return e.w.flushEpoch("FlushLocalAll", e.id, true) }

func (w *window) flush(op string, id epochID, rank int, local bool) error {
	t, err := w.enter(op, id, rank)
	if t == nil {
		return err
	}
	kernel.Fence()
	return w.fail(op, rank, t.flush(local))
}

func (w *window) flushEpoch(op string, id epochID, local bool) error {
	if w == nil {
		return errNoWindow
	}
	if !w.isOpen(id) {
		return w.fail(op, engine.Absent, errEnded)
	}
	kernel.Fence()
	return w.fail(op, engine.Absent, w.flushAll(local))
}

func (w *window) flushAll(local bool) (err error) {
	if w.direct {
		return nil
	}
	if !local {
		w.eachFar((*far).askIfDirty) // so that the round trips overlap
	}
	for i := range w.targets {
		err = cmp.Or(err, w.targets[i].flush(local))
	}
	return err
}

func (w *window) flushNear() (err error) {
	for i := range w.targets {
		if t := &w.targets[i]; t.far == nil {
			err = cmp.Or(err, t.flush(false))
		}
	}
	return err
}

var errDetached = fmt.Errorf("%w: the target detached the region before the transfer reached it", ErrRange)

// flush waits for the transfers to a target so far. Their data is copied as they are made, so
// locally only those that fetch are ever incomplete.
func (t *target) flush(local bool) error {
	last := &t.lastFetch
	if !local {
		if last = &t.lastCall; t.far != nil {
			t.far.locked((*far).askIfDirty)
		}
	}
	if err := t.await(last.Load()); err != nil {
		return err
	}
	return takeMiss(&t.missed)
}

// answered reports whether the call with a number is complete.
func (t *target) answered(call uint64) bool {
	if t.far != nil {
		return t.far.answers.Load() >= call
	}
	return t.caller == nil || t.caller.poll(call)
}

func (t *target) await(call uint64) error {
	for w := t.window.channel.Engine.Waiter(); !t.answered(call); {
		if err := w.Pause(); err != nil {
			return err
		}
	}
	return nil
}

func takeMiss(missed *atomic.Bool) error {
	if missed.Load() && missed.Swap(false) {
		return errDetached
	}
	return nil
}
