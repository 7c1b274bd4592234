package mpi

import (
	"math"

	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/kernel"
)

// Alloc returns n zeroed elements in memory that the other ranks of the host can map. A long
// message from such a buffer moves with one copy and no system call, and if its destination is
// one too, both ranks share that copy. A window created over one is as fast as an allocated one.
//
// The garbage collector does not see this memory: give it back with [Free]. It is taken in whole
// pages, so it suits large buffers that live long.
func Alloc[T any](c *Comm, n int) ([]T, error) {
	const op = "Alloc"
	elem := comm.SizeOf[T]()
	switch {
	case elem == 0:
		return nil, c.fail(op, comm.ErrElement)
	case n < 0 || n > math.MaxInt/2/elem:
		return nil, c.fail(op, comm.Invalid("the length is %d", n))
	case n == 0:
		return nil, nil
	}
	bytes, err := c.engine().Host().Heap.Alloc(n * elem)
	if err != nil {
		return nil, c.fail(op, err)
	}
	return kernel.Slice[T](bytes), nil
}

// Free gives back a slice from [Alloc], or one that starts where it does. No operation may be
// under way on it, and it must not be used afterwards.
func Free[T any](c *Comm, buf []T) error {
	if cap(buf) == 0 {
		return nil
	}
	if err := c.engine().Host().Heap.Free(comm.Erase(buf[:1]).Data); err != nil {
		return c.fail("Free", comm.Invalid("%w", err))
	}
	return nil
}
