package rma_test

import (
	"context"
	"errors"
	"math"
	"testing"
	"time"

	"github.com/gobench/gobench/runtime/internal/expect"
	"github.com/gobench/gobench/runtime/internal/testjob"
	"github.com/gobench/gobench/runtime/layout"
	"github.com/gobench/gobench/runtime/mpi"
	"github.com/gobench/gobench/runtime/rma"
)

// allRefused tries every transfer, on two elements where it takes several.
func allRefused(e rma.Epoch[int64], target, offset int, want error) {
	src, dst := []int64{7, 7}, []int64{9, 9}
	expect.Is(e.Put(src, target, offset), want)
	expect.Is(e.Get(dst, target, offset), want)
	expect.Is(e.Accumulate(src, target, offset, mpi.Sum), want)
	expect.Is(e.GetAccumulate(dst, src, target, offset, mpi.Sum), want)
	expect.Is(e.Add(7, target, offset), want)
	expect.Is(expect.Err(e.FetchOp(7, target, offset, mpi.Replace)), want)
	expect.Is(expect.Err(e.CompareAndSwap(0, 7, target, offset)), want)
	expect.Is(expect.Err(e.Rput(src, target, offset).Wait()), want)
	expect.Is(expect.Err(e.Rget(dst, target, offset).Wait()), want)
	expect.Same(dst, []int64{9, 9})
}

func TestAccessOutOfBoundsTouchesNothing(t *testing.T) {
	const n = 4
	everywhere(t, 2, n, func(f fixture[int64]) {
		f.toRight("lock_all", func(e rma.Epoch[int64], target int) {
			for _, offset := range []int{f.base - 1, f.base + n, math.MaxInt, math.MinInt, 1 << 61, 1<<61 + f.base} {
				allRefused(e, target, offset, rma.ErrRange)
			}
			two := []int64{7, 7}
			expect.Is(e.Put(two, target, f.base+n-1), rma.ErrRange)
			expect.Is(e.Put(two, target, f.base, mpi.Into(layout.Strided(2, 1, n, nil))), rma.ErrRange)
			everySecond := layout.Strided(2, 1, 2, nil)
			expect.Is(e.Put([]int64{7, 7, 7}, target, f.base+n-1, mpi.From(everySecond)), rma.ErrRange)
			expect.Is(e.Get(two, target, f.base+n-2, mpi.From(everySecond)), rma.ErrRange)
			expect.Is(e.Get(two, target, f.base, mpi.Into(everySecond)), mpi.ErrArgument)
			expect.Is(e.Put(two, target, f.base, mpi.Into(layout.Strided(2, 1, 0, nil))), mpi.ErrArgument)
			expect.Is(e.Put(two, target, f.base, mpi.Into(layout.Contiguous(3, nil))), mpi.ErrArgument)
			expect.Is(e.Put(two, target, f.base, mpi.Into(layout.Contiguous(-1, nil))), mpi.ErrArgument)
			expect.Is(e.Put(two, target, f.base, mpi.From(layout.Contiguous(3, nil))), mpi.ErrArgument)
			expect.Is(e.Put(two, target, f.base, rma.Result(nil)), mpi.ErrArgument)
			expect.Is(e.GetAccumulate(two, two, target, f.base, mpi.Sum), mpi.ErrArgument)
			expect.Is(e.GetAccumulate(make([]int64, 1), two, target, f.base, mpi.Sum), mpi.ErrArgument)
			own := mpi.NewOp(func(dst, a, _ []int64) { copy(dst, a) }, true)
			expect.Is(e.Accumulate(two, target, f.base, own), mpi.ErrArgument)
			expect.Is(expect.Err(e.FetchOp(7, target, f.base, own)), mpi.ErrArgument)
			allRefused(e, 2, f.base, mpi.ErrArgument)
			allRefused(e, -1, f.base, mpi.ErrArgument)
		})
		expect.Same(f.local, make([]int64, n))
	})
}

func TestAccessOutsideAnEpochTouchesNothing(t *testing.T) {
	everywhere(t, 3, 2, func(f fixture[int64]) {
		left, right := f.neighbours()
		allRefused(rma.Epoch[int64]{}, right, f.base, rma.ErrEpoch)
		expect.Is(rma.Epoch[int64]{}.Unlock(), rma.ErrEpoch)
		expect.Is(rma.Epoch[int64]{}.Complete(), rma.ErrEpoch)
		expect.Is(rma.Epoch[int64]{}.FlushAll(), rma.ErrEpoch)
		for _, mode := range modes {
			var ended rma.Epoch[int64]
			f.toRight(mode, func(e rma.Epoch[int64], _ int) {
				if ended = e; mode != "fence" && mode != "lock_all" {
					allRefused(e, left, f.base, rma.ErrEpoch)
				}
			})
			// A newer epoch of the same kind does not revive the old one.
			f.toRight(mode, func(rma.Epoch[int64], int) {
				allRefused(ended, right, f.base, rma.ErrEpoch)
				expect.Is(ended.Flush(right), rma.ErrEpoch)
				expect.Is(ended.FlushAll(), rma.ErrEpoch)
				expect.Is(ended.Unlock(), rma.ErrEpoch)
				expect.Is(ended.Complete(), rma.ErrEpoch)
			})
		}
		expect.Same(f.local, []int64{0, 0})
	})
}

func TestConflictingSynchronizationIsRefused(t *testing.T) {
	everywhere(t, 2, 1, func(f fixture[int64]) {
		expect.Is(f.Wait(), rma.ErrEpoch)
		expect.Is(expect.Err(f.Test()), rma.ErrEpoch)
		expect.Is(expect.Err(f.Lock(2, rma.Shared)), mpi.ErrArgument)
		expect.Is(expect.Err(f.Lock(0, 0)), mpi.ErrArgument)
		expect.Is(expect.Err(f.Start(nil)), mpi.ErrArgument)
		for _, mode := range modes {
			f.toRight(mode, func(e rma.Epoch[int64], target int) {
				expect.OK(e.Put([]int64{1}, target, f.base))
				expect.Is(expect.Err(f.Lock(target, rma.Shared)), rma.ErrEpoch)
				expect.Is(expect.Err(f.LockAll()), rma.ErrEpoch)
				expect.Is(expect.Err(f.Start(f.group())), rma.ErrEpoch)
				expect.Is(f.Free(), rma.ErrEpoch)
				if mode != "fence" {
					expect.Is(expect.Err(f.Fence()), rma.ErrEpoch)
				}
				if mode == "fence" || mode == "pscw" {
					expect.Is(f.Post(f.group()), rma.ErrEpoch)
					expect.Is(e.Unlock(), rma.ErrEpoch)
				}
			})
		}
	})
}

func TestAFreedWindowRefusesEverything(t *testing.T) {
	for _, kind := range kinds {
		testjob.Default.Run(t, 2, func(world *mpi.Comm) error {
			f := open[int64](world, kind, 2)
			e := expect.Value(f.Fence())
			expect.OK(f.Free())
			allRefused(e, 0, f.base, mpi.ErrFreed)
			for _, err := range []error{
				f.Free(), expect.Err(f.Fence()), expect.Err(f.LockAll()), expect.Err(f.Lock(0, rma.Shared)), f.Post(f.group()),
				expect.Err(f.Start(f.group())), expect.Err(f.Shared(0)), expect.Err(f.Attach(nil)),
			} {
				expect.Is(err, mpi.ErrFreed)
			}
			expect.Same(f.Local(), nil)
			return nil
		})
	}
}

func TestABadWindowIsAnErrorOnEveryRank(t *testing.T) {
	testjob.Default.Run(t, 3, func(world *mpi.Comm) error {
		onOne := func(n int) int { return n * (world.Rank() % 2) }
		expect.Is(expect.Err(rma.Allocate[int64](world, onOne(-1))), mpi.ErrArgument)
		expect.Is(expect.Err(rma.Allocate[int64](world, onOne(1<<40))), mpi.ErrNoMemory)
		expect.Is(expect.Err(rma.AllocateShared[int64](world, onOne(math.MaxInt))), mpi.ErrNoMemory)
		expect.Is(expect.Err(rma.Create(world, make([]*int, 1))), mpi.ErrType)
		if world.Rank() == 1 {
			expect.Is(expect.Err(rma.Allocate[float64](world, 1)), mpi.ErrArgument)
		} else {
			expect.Is(expect.Err(rma.Allocate[int64](world, 1)), mpi.ErrArgument)
		}
		win := expect.Value(rma.Allocate[bool](world, 1))
		expect.Is(expect.Err(win.Shared(0)), mpi.ErrArgument)
		expect.Is(expect.Err(win.Attach(nil)), mpi.ErrArgument)
		e := expect.Value(win.LockAll())
		expect.Is(e.Add(true, 0, 0), mpi.ErrType)
		expect.OK(e.Unlock())
		return win.Free()
	})
}

func TestRegionsComeAndGo(t *testing.T) {
	testjob.Each(t, 2, func(world *mpi.Comm) error {
		win := expect.Value(rma.CreateDynamic[int64](world))
		memory, other := make([]int64, 6), 1-world.Rank()
		offsets := []int{expect.Value(win.Attach(memory[:2])), expect.Value(win.Attach(memory[2:4])), expect.Value(win.Attach(memory[4:]))}
		expect.Is(expect.Err(win.Attach(memory[1:3])), mpi.ErrArgument)
		expect.OK(win.Detach(offsets[1]))
		expect.Is(win.Detach(offsets[1]), rma.ErrRange)
		expect.Value(win.Attach(memory[2:4]))
		e := expect.Value(win.Fence())
		allRefused(e, other, offsets[1], rma.ErrRange)
		expect.OK(e.Put([]int64{1, 2}, other, offsets[0]))
		expect.OK(e.Put([]int64{5, 6}, other, offsets[2]))
		expect.Value(win.Fence())
		expect.Same(memory, []int64{1, 2, 0, 0, 5, 6})
		for range rma.MaxRegions - 3 {
			expect.Value(win.Attach(nil))
		}
		expect.Is(expect.Err(win.Attach(nil)), mpi.ErrArgument)
		return win.Free()
	})
}

func TestNothingTouchesARegionAfterDetach(t *testing.T) {
	testjob.Each(t, 2, func(world *mpi.Comm) error {
		f := open[int64](world, "dynamic", 100)
		if world.Rank() == 1 {
			expect.Value(mpi.Recv[byte](world, nil, 0, 0))
			expect.OK(f.Detach(f.base))
			clear(f.local)
			f.barrier()
			expect.Same(f.local, make([]int64, 100))
			return f.Free()
		}
		e := expect.Value(f.Lock(1, rma.Shared))
		expect.OK(mpi.Send[byte](world, nil, 1, 0))
		var err error
		for err == nil {
			if err = e.Put(series(1, 100), 1, f.base); err == nil {
				err = e.Flush(1)
			}
		}
		expect.Is(err, rma.ErrRange)
		if err := e.Unlock(); err != nil {
			expect.Is(err, rma.ErrRange)
		}
		f.barrier()
		return f.Free()
	})
}

func TestFenceAgainstFreeEndsTheWindow(t *testing.T) {
	for _, kind := range []string{"allocate", "create"} {
		testjob.Each(t, 3, func(world *mpi.Comm) error {
			f := open[int64](world, kind, 2)
			if world.Rank() == 2 {
				expect.Is(f.Free(), rma.ErrEpoch)
			} else {
				expect.Is(expect.Err(f.Fence()), rma.ErrEpoch)
				expect.Is(expect.Err(f.Lock(1, rma.Exclusive)), mpi.ErrFreed)
			}
			return nil
		})
	}
}

func TestAWindowOutlivesTheFailureOfItsCommunicator(t *testing.T) {
	testjob.Default.Run(t, 3, func(world *mpi.Comm) error {
		f := open[int64](expect.Value(world.Dup()), "create", 1)
		if world.Rank() == 0 {
			ended, cancel := context.WithCancel(t.Context())
			cancel()
			expect.Is(mpi.Barrier(f.world.WithContext(ended)), context.Canceled)
		}
		time.Sleep(time.Duration(world.Rank()) * 3 * time.Millisecond)
		for i, mode := range []string{"fence", "pscw"} {
			f.toRight(mode, func(e rma.Epoch[int64], target int) { expect.OK(e.Put(series(i+1, 1), target, 0)) })
			expect.Same(f.local, series(i+1, 1))
		}
		return f.Free()
	})
}

func TestADetachedRegionFailsOnlyItsOwnTransfers(t *testing.T) {
	put, detached := make(chan struct{}), make(chan struct{})
	testjob.Refused.Run(t, 2, func(world *mpi.Comm) error {
		f := open[int64](world, "dynamic", 1)
		doomed := make([]int64, 1)
		offset := expect.Value(f.Attach(doomed))
		if f.barrier(); world.Rank() == 1 {
			<-put
			expect.OK(f.Detach(offset))
			close(detached)
			return f.Free()
		}
		e := expect.Value(f.Lock(1, rma.Shared))
		expect.OK(e.Put([]int64{1}, 1, offset))
		close(put)
		<-detached
		expect.Value(e.FetchOp(5, 1, f.base, mpi.Sum))
		if err := e.Unlock(); err != nil { // unless the target's background goroutine was quicker
			expect.Is(err, rma.ErrRange)
		}
		return f.Free()
	})
}

func TestAPutToADetachedRegionFailsItsOwnEpoch(t *testing.T) {
	testjob.Each(t, 2, func(world *mpi.Comm) error {
		f := open[int64](world, "dynamic", 1)
		f.toRight("lock", func(e rma.Epoch[int64], target int) { expect.OK(e.Put([]int64{1}, target, f.base)) })
		expect.OK(f.Detach(f.base))
		f.barrier()
		other := f.group(1 - world.Rank())
		expect.OK(f.Post(other))
		e := expect.Value(f.Start(other))
		expect.Is(errors.Join(e.Put([]int64{2}, 1-world.Rank(), f.base), e.Complete()), rma.ErrRange)
		expect.OK(f.Wait())
		expect.Equal(f.local[0], 1)
		return f.Free()
	})
}
