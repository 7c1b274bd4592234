package rma_test

import (
	"testing"

	"github.com/gobench/gobench/runtime/internal/expect"
	"github.com/gobench/gobench/runtime/internal/testjob"
	"github.com/gobench/gobench/runtime/mpi"
	"github.com/gobench/gobench/runtime/rma"
)

// fixture is a window of any kind with n elements on every rank, which start at the offset base.
type fixture[T any] struct {
	*rma.Window[T]
	world *mpi.Comm
	local []T
	base  int
}

var kinds = []string{"allocate", "create", "create-on-alloc", "shared", "dynamic"}

func open[T any](world *mpi.Comm, kind string, n int) fixture[T] {
	f := fixture[T]{world: world}
	switch kind {
	case "allocate":
		f.Window = expect.Value(rma.Allocate[T](world, n))
	case "shared":
		f.Window = expect.Value(rma.AllocateShared[T](world, n))
	case "create":
		f.Window = expect.Value(rma.Create(world, make([]T, n)))
	case "create-on-alloc":
		f.Window = expect.Value(rma.Create(world, expect.Value(mpi.Alloc[T](world, n))))
	case "dynamic":
		f.Window, f.local = expect.Value(rma.CreateDynamic[T](world)), make([]T, n)
		f.base = expect.Value(f.Attach(f.local))
		expect.OK(mpi.Barrier(world))
		return f
	}
	f.local = f.Local()
	return f
}

// everywhere runs body on every kind of window, and on private memory in every configuration.
func everywhere[T any](t *testing.T, ranks, n int, body func(f fixture[T])) {
	t.Helper()
	for _, kind := range kinds {
		configs := []testjob.Config{testjob.Default}
		switch kind {
		case "create", "dynamic":
			configs = testjob.All
		case "allocate":
			configs = append(configs, testjob.TCP, testjob.Mixed)
		}
		for _, config := range configs {
			t.Run(kind+"/"+config.Name, func(t *testing.T) {
				config.Run(t, ranks, func(world *mpi.Comm) error {
					f := open[T](world, kind, n)
					body(f)
					return f.Free()
				})
			})
		}
	}
}

func (f fixture[T]) group(ranks ...int) *mpi.Group {
	return expect.Value(f.world.Group().Include(ranks...))
}
func (f fixture[T]) barrier() { expect.OK(mpi.Barrier(f.world)) }

func (f fixture[T]) neighbours() (left, right int) {
	return (f.world.Rank() + f.world.Size() - 1) % f.world.Size(), (f.world.Rank() + 1) % f.world.Size()
}

var modes = []string{"fence", "pscw", "lock", "shared lock", "lock_all"}

// toRight gives every rank an epoch on its right-hand neighbour, and returns once all have ended.
func (f fixture[T]) toRight(mode string, transfers func(e rma.Epoch[T], target int)) {
	left, right := f.neighbours()
	switch mode {
	case "fence":
		transfers(expect.Value(f.Fence()), right)
		expect.Value(f.Fence())
		return
	case "pscw":
		expect.OK(f.Post(f.group(left)))
		e := expect.Value(f.Start(f.group(right)))
		transfers(e, right)
		expect.OK(e.Complete())
		expect.OK(f.Wait())
		return
	}
	f.barrier()
	var e rma.Epoch[T]
	switch mode {
	case "lock":
		e = expect.Value(f.Lock(right, rma.Exclusive))
	case "shared lock":
		e = expect.Value(f.Lock(right, rma.Shared))
	default:
		e = expect.Value(f.LockAll())
	}
	transfers(e, right)
	expect.OK(e.Unlock())
	f.barrier()
}

func series(first, n int) []int64 {
	s := make([]int64, n)
	for i := range s {
		s[i] = int64(first + i)
	}
	return s
}
