package rma

import (
	"cmp"
	"encoding/binary"
	"errors"
	"sync/atomic"

	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/group"
	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/shape"
	"github.com/gobench/gobench/runtime/internal/shm"
	"github.com/gobench/gobench/runtime/internal/spin"
	"github.com/gobench/gobench/runtime/internal/sys"
)

// One core cannot copy faster than its caches deliver, but a target that waits in the runtime has a
// core to spare. So the origin of a long transfer pleads for help: it offers the target the end of
// it, does the start, and takes the offer back if nobody has come. The target reaches the origin's
// buffer through the kernel, and works behind the origin's gate.

const (
	// leastHelped is the shortest transfer that is worth the target's system call.
	leastHelped = 256 << 10
	// longestHelped is how much is shared out at a time.
	longestHelped = 2 << 20
	// cachedPiece is how much of an update goes through the kernel at a time.
	cachedPiece = 128 << 10
	// The target's share is in parts of wholeShare, and follows who finished first last time.
	wholeShare, firstShare, leastShare, mostShare = 64, 28, 8, 48
)

// The states of a plea. One that is open says which target it is for.
const (
	pleaIdle uint32 = iota
	pleaMaking
	pleaTaken
	pleaAnswered
	pleaOpen
)

// plea is the offer of one origin in a window.
type plea struct {
	state atomic.Uint32
	effect
	offset, size int
	address      uintptr // of the origin's data
	done         int     // by the target, from the start of the offer
}

// canBeHelped reports whether a long transfer is worth sharing with the target.
func (t *target) canBeHelped(e effect) bool {
	w := t.window
	return t != w.self && t.far == nil && !w.channel.Engine.Crowded() &&
		(e.action == put || e.action == get || e.action == accumulate) && t.neighbour().Reachable()
}

func (t *target) member() int { return t.window.channel.Group.Members()[t.rank] }

func (t *target) neighbour() *shm.Neighbour { return t.window.channel.Engine.Neighbour(t.member()) }

// knock tells the target to look for a plea, unless it has yet to see the last knock. The gate must be open.
func (t *target) knock(data []byte) {
	e := t.window.channel.Engine
	e.Lock()
	defer e.Unlock()
	e.Carry(data)
	var note [4]byte
	binary.LittleEndian.PutUint32(note[:], t.id)
	knocked := &t.pair.knocked[side(t.window.channel.Rank, t.rank)]
	if !knocked.Swap(true) && !e.Knock(t.member(), note[:]) {
		knocked.Store(false)
	}
}

// runHelped does a long transfer between plain buffers.
func (x *transfer) runHelped(whole shape.Run) error {
	t, data := x.target, x.src.Data
	if x.action == get {
		data = x.dst.Data
	}
	for done := 0; done < len(data); {
		run := x.cut(whole, done, longestHelped)
		left := [2]extent{{0, run.Len}}
		if run.Len >= leastHelped {
			err := t.await(t.lastCall.Load()) // earlier updates come first
			if err == nil {
				left, err = t.applyHelped(x.effect, run, data[done:][:run.Len])
			}
			if err != nil {
				return err
			}
		}
		for _, part := range left {
			if err := x.runPieces(shape.Run{Offset: run.Offset + part.offset, Len: part.length, Count: 1}, done+part.offset); err != nil {
				return err
			}
		}
		done += run.Len
	}
	return nil
}

// applyHelped is apply with the target's help. The buffer data is the origin's, for either direction.
// It returns the bytes that neither rank could do this way.
func (t *target) applyHelped(e effect, run shape.Run, data []byte) (left [2]extent, err error) {
	w := t.window
	p := &w.self.shared.plea
	if !p.state.CompareAndSwap(pleaIdle, pleaMaking) {
		return [2]extent{{0, len(data)}}, nil
	}
	defer p.state.Store(pleaIdle)
	t.knock(data)
	if e.action.updates() || t.regions != nil {
		t.closeGate()
		defer t.openGate()
	}
	whole, err := t.locate(run)
	if err != nil {
		return left, err
	}
	step := len(data)
	if e.action.updates() {
		step = cachedPiece - cachedPiece%w.elem
	}
	work := func(from, to int) extent {
		for s := whole; from < to && err == nil; {
			s.run.Offset, s.run.Len = whole.run.Offset+from, min(step, to-from)
			if err = s.apply(e, data[from:][:s.run.Len], data[from:][:s.run.Len]); err == nil {
				from += s.run.Len
			}
		}
		return extent{from, to - from}
	}
	t.share = cmp.Or(t.share, firstShare)
	own := len(data) - len(data)/wholeShare*t.share
	own -= own % (shm.LineSize * w.elem)
	p.effect, p.offset, p.size, p.address, p.done = e, run.Offset+own, len(data)-own, sys.Address(data[own:]), 0
	p.state.Store(pleaOpen + uint32(t.rank))
	left[0] = work(0, own)
	if !p.state.CompareAndSwap(pleaOpen+uint32(t.rank), pleaMaking) {
		t.awaitHelp(p)
	}
	if left[1] = work(own+p.done, len(data)); errors.Is(err, errUnreachable) {
		err = nil
	}
	return left, err
}

func (t *target) awaitHelp(p *plea) {
	if p.state.Load() == pleaAnswered {
		t.share = min(t.share+1, mostShare)
		return
	}
	t.share = max(t.share-1, leastShare)
	for b := spin.Backoff(0); p.state.Load() != pleaAnswered; {
		b.Pause()
	}
}

// answerKnock helps a neighbour, if it still wants that.
func (s *server) answerKnock(from int, note []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := s.window(binary.LittleEndian.Uint32(note))
	if w == nil || w.channel.Group.Position(from) == group.None {
		return // the window that it was for has been freed
	}
	origin := &w.targets[w.channel.Group.Position(from)]
	origin.pair.knocked[side(origin.rank, w.channel.Rank)].Store(false)
	p := &origin.shared.plea
	for patience := 16; p.state.Load() == pleaMaking && patience > 0; patience-- {
		kernel.Pause()
	}
	if p.state.CompareAndSwap(pleaOpen+uint32(w.channel.Rank), pleaTaken) {
		w.help(origin.neighbour(), p)
		p.state.Store(pleaAnswered)
	}
}

// help does as much of a plea as the kernel allows.
func (w *window) help(origin *shm.Neighbour, p *plea) {
	s, err := w.self.locate(shape.Run{Offset: p.offset, Len: p.size, Count: 1})
	if err != nil {
		return
	}
	memory := s.memory[s.run.Offset:][:p.size]
	if !w.allocates() {
		defer w.channel.Engine.Carry(memory)
	}
	theirs := func(from, n int) sys.Span { return sys.Span{Address: p.address + uintptr(from), Len: n, Count: 1} }
	switch p.action {
	case put:
		if origin.Read(memory, theirs(0, p.size)) == nil {
			p.done = p.size
		}
	case get:
		p.done, _ = origin.Write(theirs(0, p.size), memory)
		p.done -= p.done % w.elem
	default:
		scratch := engine.Borrow(cachedPiece - cachedPiece%w.elem)
		defer scratch.Return()
		for p.done < p.size {
			in := scratch.Bytes[:min(len(scratch.Bytes), p.size-p.done)]
			if origin.Read(in, theirs(p.done, len(in))) != nil {
				return
			}
			p.modify(memory[p.done:][:len(in)], nil, in)
			p.done += len(in)
		}
	}
}
