package rma

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/group"
	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/wire"
)

// visitor is what a target keeps about a far origin.
type visitor struct {
	heldBy   noteKind // the note that the later ones wait behind, or 0
	heldBack queue[*engine.Scratch]
	mode     LockMode // of the lock that it has or waits for, or 0
	before   uint64   // its place in the queue for that
	starts   uint64
	missed   uint8

	completes, markers atomic.Uint64
	leftAt             atomic.Uint64 // the meeting to which it came from Free
}

var errMalformed = fmt.Errorf("%w: a one-sided call that no window here can take", wire.ErrMalformed)

// Receive implements [engine.Service].
func (s *server) Receive(from int, bytes []byte) error {
	if s.engine.Neighbour(from) != nil {
		s.answerKnock(from, bytes)
		return nil
	}
	if len(bytes) < noteSize {
		return errMalformed
	}
	n := noteIn(bytes)
	f := s.farOf(n.window, from)
	switch {
	case f == nil:
		return errMalformed
	case n.kind == answer:
		if !f.takeAnswer(n, bytes[noteSize:]) {
			return errMalformed
		}
	case f.heldBy != 0:
		kept := engine.Borrow(len(bytes))
		kernel.Copy(kept.Bytes, bytes)
		f.heldBack.push(kept)
	case !f.serve(n, bytes[noteSize:]):
		return errMalformed
	case f.isHeld():
		s.held = append(s.held, f)
	}
	f.engine.Ring() // another goroutine may sleep on what this note brought
	return nil
}

func (s *server) farOf(id uint32, from int) *far {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := s.window(id)
	if w == nil {
		return nil
	}
	if rank := w.channel.Group.Position(from); rank != group.None {
		return w.targets[rank].far
	}
	return nil
}

// resumeHeld goes on with the origins that need wait no longer.
func (s *server) resumeHeld() (worked bool) {
	s.held = slices.DeleteFunc(s.held, func(f *far) bool {
		for !f.isHeld() {
			worked = true
			f.engine.Ring()
			if f.heldBack.empty() {
				return true
			}
			kept := f.heldBack.pop()
			if !f.serve(noteIn(kept.Bytes), kept.Bytes[noteSize:]) {
				f.engine.Fail(errMalformed)
			}
			kept.Return()
		}
		return false
	})
	return worked
}

func (f *far) isHeld() bool {
	w := f.target.window
	switch f.heldBy {
	case askLock:
		l := &w.self.shared.lock
		if !l.granted(f.mode, f.before) {
			return true
		}
		l.waiting.Add(-1)
	case markStart:
		if f.target.posts.Load() < f.starts {
			return true
		}
	case markFence:
		if w.met.Load() < f.markers.Load() {
			return true
		}
	}
	f.heldBy = 0
	return false
}

// serve acts on a note from the origin, and reports false if it is malformed.
func (f *far) serve(n *note, data []byte) bool {
	self := f.target.window.self
	switch n.kind {
	case askTransfer:
		return f.serveTransfer(n, data)
	case askFlush:
		f.answer(0)
	case askRegion:
		if self.regions == nil {
			return false
		}
		var region [1]extent
		_, region[0] = self.regions.find(int(n.offset))
		bytes := kernel.Bytes(region[:])
		_, room := f.answer(len(bytes))
		copy(room, bytes)
	case askLock:
		if f.mode != 0 || n.mode != Exclusive && n.mode != Shared {
			return false
		}
		self.shared.lock.waiting.Add(1)
		f.heldBy, f.mode, f.before = askLock, n.mode, self.shared.lock.request(n.mode)
	case askRelease:
		if f.mode == 0 {
			return false
		}
		self.unlock(f.mode)
		f.mode = 0
	case markStart:
		f.heldBy, f.starts = markStart, uint64(n.offset)
	case markComplete:
		f.completes.Add(1)
	case markFence:
		f.heldBy = markFence
		f.markers.Add(1)
	case markFree:
		f.leftAt.Store(f.markers.Load() + 1)
		f.markers.Add(1)
	default:
		return false
	}
	return true
}

func (f *far) answer(size int) (*note, []byte) {
	n, data := f.send(note{kind: answer, missedEarlier: f.missed}, size)
	f.missed = 0
	return n, data
}

func (f *far) serveTransfer(n *note, in []byte) bool {
	w, run := f.target.window, n.run()
	if !w.allows(n, len(in), f.engine.LongestNoteData(f.world)) {
		return false
	}
	_, outSize := n.sizes(run.Len * run.Count)
	missed, out := &f.missed, []byte(nil)
	if outSize > 0 {
		var reply *note
		reply, out = f.answer(outSize)
		missed = &reply.missed
	}
	if w.self.apply(n.effect, run, out, in) != nil {
		*missed = 1
		clear(out)
	}
	return true
}

// allows checks a transfer that came over the network, as its origin should have.
func (w *window) allows(n *note, inSize, longest int) bool {
	const farthest = wire.LongestMessage
	run := n.run()
	if n.action < put || n.action > swap || run.Len < 1 || run.Count < 1 || run.Len > longest || run.Count > longest/run.Len ||
		run.Offset < 0 || run.Stride < 0 || run.Count > 1 && run.Stride > farthest/run.Count {
		return false
	}
	size := run.Len * run.Count
	if in, _ := n.sizes(size); in != inSize {
		return false
	}
	if n.action.updates() {
		whole := run.Offset%w.elem == 0 && run.Len%w.elem == 0
		if !whole || n.action != swap && !kernel.Defined(n.op, n.scalar, w.elem) {
			return false
		}
	}
	return w.kind == KindDynamic || extent{0, len(w.self.memory)}.holds(run.Offset, reach(run))
}
