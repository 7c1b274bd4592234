package rma

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/shape"
	"github.com/gobench/gobench/runtime/internal/sys"
	"github.com/gobench/gobench/runtime/mpi"
)

type action uint8

const (
	probe action = iota // a call that does nothing, to learn whether the target answers
	put
	get
	accumulate
	fetch
	swap
)

func (a action) updates() bool { return a >= accumulate }
func (a action) fetches() bool { return a == get || a >= fetch }

// effect is what a transfer does to the target's memory. It holds no pointers.
type effect struct {
	action action
	op     kernel.Op
	scalar kernel.Type
}

func (e *effect) setOperation(w *window, reducer comm.Reducer) error {
	switch {
	case e.action == swap && w.scalar == kernel.Opaque:
		return fmt.Errorf("%w: only numbers and bools can be compared", mpi.ErrType)
	case e.action == swap:
		return nil
	case reducer.IsUser():
		return comm.Invalid("one-sided updates take only the built-in operations")
	case w.elem > MaxUpdateElement:
		return fmt.Errorf("%w: an atomic update takes elements of up to %d bytes", mpi.ErrType, MaxUpdateElement)
	}
	e.op, e.scalar = reducer.Op(), reducer.Type(w.scalar)
	_, err := reducer.Func(w.scalar)
	return err
}

// sizes returns how many bytes go to the target and come back, for size bytes of its memory.
func (e effect) sizes(size int) (in, out int) {
	switch {
	case e.action == get || e.action == fetch && e.op == kernel.NoOp:
		return 0, size
	case e.action == fetch:
		return size, size
	case e.action == swap:
		return 2 * size, size
	}
	return size, 0
}

// modify updates memory, which nobody else is updating, and reports whether it wrote to it.
func (e effect) modify(memory, out, in []byte) bool {
	if e.action.fetches() {
		move(out, memory)
	}
	switch {
	case e.action == swap:
		equal := bytes.Equal(memory, in[:len(memory)])
		if equal {
			copy(memory, in[len(memory):])
		}
		return equal
	case e.op == kernel.NoOp:
		return false
	}
	kernel.For(e.op, e.scalar)(memory, memory, in)
	return true
}

// move is copy, at the speed of the kernel where the two do not overlap.
func move(dst, src []byte) {
	if len(src) == 8 {
		*(*[8]byte)(dst) = [8]byte(src)
	} else {
		moveLong(dst, src)
	}
}

func moveLong(dst, src []byte) {
	if sys.Overlap(dst[:len(src)], src) {
		copy(dst, src)
	} else {
		kernel.Copy(dst, src)
	}
}

// errUnreachable says that nothing was done, because the system refuses access to the target's memory.
var errUnreachable = errors.New("the target's memory cannot be reached")

// site is a run of a target's memory: mapped here, or at an address of the target's process.
type site struct {
	target  *target
	memory  []byte
	address uintptr
	run     shape.Run
}

// apply does one part of a transfer on the target's memory, wherever that is. Both origins and
// the target's server call it.
func (t *target) apply(e effect, run shape.Run, out, in []byte) error {
	if !e.action.updates() && t.regions == nil {
		return site{t, t.memory, t.address, run}.apply(e, out, in)
	}
	t.closeGate()
	defer t.openGate()
	s, err := t.locate(run)
	if err != nil {
		return err
	}
	return s.apply(e, out, in)
}

func (s site) apply(e effect, out, in []byte) error {
	switch {
	case e.action == put:
		_, err := s.write(in)
		return err
	case e.action == get:
		return s.read(out)
	case s.memory != nil && s.run.Count == 1:
		e.modify(s.memory[s.run.Offset:][:s.run.Len], out, in)
		return nil
	}
	scratch := engine.Borrow(s.run.Len * s.run.Count)
	defer scratch.Return()
	if err := s.read(scratch.Bytes); err != nil || !e.modify(scratch.Bytes, out, in) {
		return err
	}
	written, err := s.write(scratch.Bytes)
	if err != nil && written > 0 {
		// Doing it again by another path would apply a part of it twice.
		err = fmt.Errorf("the system cut off an update of rank %d's memory part way: %v", s.target.rank, err) //nolint:errorlint // it must not pass for errUnreachable
		s.target.window.channel.Engine.Fail(err)
	}
	return err
}

func (s site) span() sys.Span {
	return sys.Span{Address: s.address + uintptr(s.run.Offset), Len: s.run.Len, Stride: s.run.Stride, Count: s.run.Count}
}

func (s site) read(dst []byte) error {
	switch run := s.run; {
	case s.memory == nil:
		return unreachable(s.target.caller.neighbour.Read(dst, s.span()))
	case run.Count == 1:
		move(dst, s.memory[run.Offset:][:run.Len])
	default:
		kernel.CopyStrided(dst, run.Len, s.memory[run.Offset:], run.Stride, run.Len, run.Count)
	}
	return nil
}

func (s site) write(src []byte) (int, error) {
	switch run := s.run; {
	case s.memory == nil:
		written, err := s.target.caller.neighbour.Write(s.span(), src)
		return written, unreachable(err)
	case run.Count == 1:
		move(s.memory[run.Offset:], src)
	default:
		kernel.CopyStrided(s.memory[run.Offset:], run.Stride, src, run.Len, run.Len, run.Count)
	}
	return len(src), nil
}

func unreachable(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", errUnreachable, err)
}
