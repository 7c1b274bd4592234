package rma

import (
	"unsafe"

	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/shape"
	"github.com/gobench/gobench/runtime/layout"
	"github.com/gobench/gobench/runtime/mpi"
)

// Result selects where GetAccumulate stores the elements that it fetches.
func Result(l *layout.Layout) mpi.Option {
	return mpi.Option(comm.ShapeOption(comm.ResultOption, (*shape.Shape)(l)))
}

// holds reports whether n elements from offset on are mapped here.
func (t *target) holds(offset, n int) bool {
	return offset >= 0 && n <= t.mapped-offset && offset <= t.mapped
}

func short[T any](s []T) bool { return len(s)*int(unsafe.Sizeof(s[0])) < leastHelped }

// copyRegular does a put or a get whose layouts are one strided run, if the target is mapped here
// and nothing is amiss. It reports whether it did.
func (t *target) copyRegular(a action, local []byte, offset int, opts []mpi.Option) bool {
	var layouts comm.Options
	if !t.holds(offset, 0) || comm.Collect(&layouts, opts, comm.FromOption|comm.IntoOption) != nil {
		return false
	}
	elem := t.window.elem
	remote := t.memory[offset*elem : t.mapped*elem]
	here, there := layouts.From, layouts.Into
	if a == get {
		here, there = there, here
	}
	if there == nil && here != nil {
		if !t.holds(offset, here.Size()) {
			return false
		}
		remote = remote[:here.Size()*elem]
	}
	if a == get {
		return shape.CopyRegular(local, here, remote, there, elem)
	}
	return shape.CopyRegular(remote, there, local, here, elem)
}

// Put writes src to a target's memory, from offset on. With [mpi.From] it reads src through a
// layout, and with [mpi.Into] it writes the target through one that starts at offset. Both sides
// must select as many elements.
func (e Epoch[T]) Put(src []T, target, offset int, opts ...mpi.Option) error {
	if t := e.w.covered(e.id, target); t != nil && len(opts) == 0 && t.holds(offset, len(src)) && short(src) {
		move(t.memory[offset*int(unsafe.Sizeof(src[0])):], kernel.Bytes(src))
		return nil
	} else if t != nil && len(opts) > 0 && t.copyRegular(put, kernel.Bytes(src), offset, opts) {
		return nil
	}
	return e.w.transfer(&order{"Put", put, e.id, target, offset, comm.Reducer{}, nil}, nil, kernel.Bytes(src), opts)
}

// Get reads a target's memory, from offset on, into dst. With [mpi.From] it reads the target
// through a layout that starts at offset, and with [mpi.Into] it writes dst through one.
func (e Epoch[T]) Get(dst []T, target, offset int, opts ...mpi.Option) error {
	if t := e.w.covered(e.id, target); t != nil && len(opts) == 0 && t.holds(offset, len(dst)) && short(dst) {
		bytes := kernel.Bytes(dst)
		move(bytes, t.memory[offset*int(unsafe.Sizeof(dst[0])):][:len(bytes)])
		return nil
	} else if t != nil && len(opts) > 0 && t.copyRegular(get, kernel.Bytes(dst), offset, opts) {
		return nil
	}
	return e.w.transfer(&order{"Get", get, e.id, target, offset, comm.Reducer{}, nil}, kernel.Bytes(dst), nil, opts)
}

// Accumulate sets each element of a target's memory, from offset on, to itself op the element of
// src. The operation must be a built-in one. It takes the options of [Epoch.Put].
func (e Epoch[T]) Accumulate(src []T, target, offset int, op mpi.Op[T], opts ...mpi.Option) error {
	reducer := comm.Reducer(op())
	if t := e.w.covered(e.id, target); t != nil && len(opts) == 0 && t.holds(offset, len(src)) {
		var done bool
		if len(src) == 1 && e.w.word {
			_, done = t.updateWord(offset, toBits(src[0]), reducer)
		} else {
			done = t.accumulateHere(offset, kernel.Bytes(src), reducer)
		}
		if done {
			return nil
		}
	}
	return e.w.transfer(&order{"Accumulate", accumulate, e.id, target, offset, reducer, nil}, nil, kernel.Bytes(src), opts)
}

// GetAccumulate is an [Epoch.Accumulate] that stores the elements as they were before in dst, which
// must not overlap src. With [mpi.NoOp] it is an atomic get, and src may be nil. It takes the
// options of [Epoch.Put], and [Result] for dst.
func (e Epoch[T]) GetAccumulate(dst, src []T, target, offset int, op mpi.Op[T], opts ...mpi.Option) error {
	o := order{"GetAccumulate", fetch, e.id, target, offset, comm.Reducer(op()), nil}
	return e.w.transfer(&o, kernel.Bytes(dst), kernel.Bytes(src), opts)
}

// FetchOp sets one element of a target's memory to itself op value, and returns what it was.
// It is complete when it returns.
func (e Epoch[T]) FetchOp(value T, target, offset int, op mpi.Op[T]) (old T, err error) {
	return e.fetchOp("FetchOp", value, target, offset, comm.Reducer(op()))
}

// Add adds value to one element of a target's memory, and is complete when it returns. On a shared
// or allocated window it is an atomic instruction on that memory: it takes the place of
// `x[i] += value`, which races even under LockAll.
func (e Epoch[T]) Add(value T, target, offset int) error {
	_, err := e.fetchOp("Add", value, target, offset, comm.BuiltIn(kernel.Sum, kernel.Opaque))
	return err
}

func (e Epoch[T]) fetchOp(name string, value T, target, offset int, reducer comm.Reducer) (old T, err error) {
	if t := e.w.covered(e.id, target); t != nil && e.w.word && t.holds(offset, 1) {
		if bits, ok := t.updateWord(offset, toBits(value), reducer); ok {
			return fromBits[T](bits), nil
		}
	}
	return e.exchange(order{name, fetch, e.id, target, offset, reducer, nil}, value)
}

// CompareAndSwap sets one element of a target's memory to desired if it has the bits of expected,
// and returns what it was. The element must be a number or a bool. It is complete when it returns.
func (e Epoch[T]) CompareAndSwap(expected, desired T, target, offset int) (old T, err error) {
	if t := e.w.covered(e.id, target); t != nil && e.w.word && t.holds(offset, 1) {
		if bits, ok := t.swapWord(offset, toBits(expected), toBits(desired)); ok {
			return fromBits[T](bits), nil
		}
	}
	return e.exchange(order{"CompareAndSwap", swap, e.id, target, offset, comm.Reducer{}, nil}, expected, desired)
}

// exchange updates one element by the general path, and waits for the answer.
func (e Epoch[T]) exchange(o order, operands ...T) (old T, err error) {
	var result [1]T
	err = e.w.exchange(o, kernel.Bytes(result[:]), kernel.Bytes(operands))
	return result[0], err
}

// toBits and fromBits are for elements of 4 or 8 bytes.
func toBits[T any](value T) uint64 {
	if unsafe.Sizeof(value) == 4 {
		return uint64(*(*uint32)(unsafe.Pointer(&value)))
	}
	return *(*uint64)(unsafe.Pointer(&value))
}

func fromBits[T any](bits uint64) (value T) {
	if unsafe.Sizeof(value) == 4 {
		*(*uint32)(unsafe.Pointer(&value)) = uint32(bits)
	} else {
		*(*uint64)(unsafe.Pointer(&value)) = bits
	}
	return value
}

// Rput is [Epoch.Put] with a request, which completes when src may be used again.
func (e Epoch[T]) Rput(src []T, target, offset int, opts ...mpi.Option) mpi.Request {
	return e.w.completed(e.Put(src, target, offset, opts...))
}

// Raccumulate is [Epoch.Accumulate] with a request, which completes when src may be used again.
func (e Epoch[T]) Raccumulate(src []T, target, offset int, op mpi.Op[T], opts ...mpi.Option) mpi.Request {
	return e.w.completed(e.Accumulate(src, target, offset, op, opts...))
}

// Rget is [Epoch.Get] with a request, which completes when dst holds the data.
func (e Epoch[T]) Rget(dst []T, target, offset int, opts ...mpi.Option) mpi.Request {
	return e.w.request(order{"Rget", get, e.id, target, offset, comm.Reducer{}, nil}, kernel.Bytes(dst), nil, opts)
}

// RgetAccumulate is [Epoch.GetAccumulate] with a request, which completes when dst holds the data.
func (e Epoch[T]) RgetAccumulate(dst, src []T, target, offset int, op mpi.Op[T], opts ...mpi.Option) mpi.Request {
	o := order{"RgetAccumulate", fetch, e.id, target, offset, comm.Reducer(op()), nil}
	return e.w.request(o, kernel.Bytes(dst), kernel.Bytes(src), opts)
}
