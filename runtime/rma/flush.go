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
	return w.fail(op, rank, t.flush(t.last(local)))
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
	if w.allocates() {
		return nil
	}
	for i := range w.targets {
		t := &w.targets[i]
		err = cmp.Or(err, t.flush(t.last(local)))
	}
	return err
}

// last is the call that a flush waits for. Data for the target is copied as a call is made, so
// locally only the calls that fetch are ever incomplete.
func (t *target) last(local bool) *atomic.Uint64 {
	if local {
		return &t.lastFetch
	}
	return &t.lastCall
}

var errDetached = fmt.Errorf("%w: the target detached the region before the transfer reached it", ErrRange)

func (t *target) flush(last *atomic.Uint64) error {
	if t.caller == nil {
		return nil
	}
	if err := t.caller.await(last.Load()); err != nil {
		return err
	}
	return takeMiss(&t.missed)
}

func takeMiss(missed *atomic.Bool) error {
	if missed.Load() && missed.Swap(false) {
		return errDetached
	}
	return nil
}
