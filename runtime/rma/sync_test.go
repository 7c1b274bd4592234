package rma_test

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gobench/gobench/runtime/internal/expect"
	"github.com/gobench/gobench/runtime/internal/testjob"
	"github.com/gobench/gobench/runtime/mpi"
	"github.com/gobench/gobench/runtime/rma"
)

func TestExclusiveLocksExclude(t *testing.T) {
	const ranks, rounds = 4, 50
	everywhere(t, ranks, 1, func(f fixture[int64]) {
		count := make([]int64, 1)
		for range rounds {
			var epochs []rma.Epoch[int64]
			for target := range 3 {
				epochs = append(epochs, expect.Value(f.Lock(target, rma.Exclusive)))
			}
			for target, e := range epochs {
				expect.Value(e.Rget(count, target, f.base).Wait())
				count[0]++
				expect.OK(e.Put(count, target, f.base))
				expect.OK(e.Unlock())
			}
		}
		f.barrier()
		if f.world.Rank() < 3 {
			expect.Equal(f.local[0], ranks*rounds)
		}
	})
}

func TestAWriterGetsPastLoopingReaders(t *testing.T) {
	everywhere(t, 5, 1, func(f fixture[int64]) {
		seen := make([]int64, 1)
		if f.world.Rank() == 0 {
			time.Sleep(5 * time.Millisecond)
			e := expect.Value(f.Lock(1, rma.Exclusive))
			expect.OK(e.Put([]int64{1}, 1, f.base))
			expect.OK(e.Unlock())
			return
		}
		for seen[0] == 0 {
			e := expect.Value(f.Lock(1, rma.Shared))
			expect.OK(e.Get(seen, 1, f.base))
			runtime.Gosched() // so that the readers' epochs overlap
			expect.OK(e.Unlock())
		}
	})
}

func TestSharedLocksAreHeldTogether(t *testing.T) {
	everywhere(t, 3, 1, func(f fixture[int64]) {
		e := expect.Value(f.Lock(0, rma.Shared))
		expect.OK(e.Add(1, 0, f.base))
		f.barrier()
		expect.Equal(expect.Value(e.FetchOp(0, 0, f.base, mpi.NoOp)), 3)
		expect.OK(e.Unlock())
	})
}

// The target makes no call until the origin is through, so the job ends only if the origin needs none.
func TestPassiveTargetNeedsNoCall(t *testing.T) {
	for _, processors := range []int{1, 2} {
		previous := runtime.GOMAXPROCS(processors)
		var epochs atomic.Int64
		const n = 200
		everywhere(t, 2, n, func(f fixture[int64]) {
			before := epochs.Load()
			f.barrier()
			if f.world.Rank() == 1 {
				for epochs.Load() == before {
					continue
				}
				expect.Equal(f.local[n-1], 2*n+1)
				return
			}
			e := expect.Value(f.Lock(1, rma.Exclusive))
			expect.OK(e.Put(series(1, n), 1, f.base))
			expect.OK(e.Flush(1))
			expect.OK(e.Accumulate(series(1, n), 1, f.base, mpi.Sum))
			expect.Equal(expect.Value(e.CompareAndSwap(2*n, 2*n+1, 1, f.base+n-1)), 2*n)
			expect.OK(e.Unlock())
			epochs.Add(1)
		})
		runtime.GOMAXPROCS(previous)
	}
}

func TestStartBeforePost(t *testing.T) {
	everywhere(t, 2, 1, func(f fixture[int64]) {
		other := 1 - f.world.Rank()
		for round := range 3 {
			e := expect.Value(f.Start(f.group(other)))
			f.barrier()
			time.Sleep(time.Duration(f.world.Rank()) * time.Millisecond)
			f.local[0] = -1 // a put that did not wait for Post would be lost
			expect.OK(f.Post(f.group(other)))
			expect.OK(e.Put(series(round, 1), other, f.base))
			expect.OK(e.Complete())
			for !expect.Value(f.Test()) {
				continue
			}
			expect.Same(f.local, series(round, 1))
		}
	})
}

func TestTestWaitsForEveryOrigin(t *testing.T) {
	testjob.Default.Run(t, 3, func(world *mpi.Comm) error {
		f := open[int64](world, "allocate", 0)
		if world.Rank() == 0 {
			expect.OK(f.Post(f.group(1, 2)))
		}
		for turn := 1; turn <= 2; turn++ {
			if world.Rank() == turn {
				expect.OK(expect.Value(f.Start(f.group(0))).Complete())
			}
			f.barrier()
			if world.Rank() == 0 {
				expect.Equal(expect.Value(f.Test()), turn == 2)
			}
			f.barrier()
		}
		return f.Free()
	})
}

func TestEmptyEpochsGroupsAndWindows(t *testing.T) {
	everywhere(t, 3, 0, func(f fixture[int64]) {
		for range 3 {
			for _, mode := range modes {
				f.toRight(mode, func(rma.Epoch[int64], int) {})
				f.toRight(mode, func(e rma.Epoch[int64], target int) {
					expect.OK(e.Put(nil, target, f.base))
					expect.OK(e.Put([]int64{1}, mpi.NullRank, 0))
					expect.Equal(expect.Value(e.FetchOp(1, mpi.NullRank, 0, mpi.Sum)), 0)
					expect.Value(e.Rget(make([]int64, 1), mpi.NullRank, 0).Wait())
				})
			}
			expect.OK(f.Post(f.group()))
			expect.OK(expect.Value(f.Start(f.group())).Complete())
			expect.OK(f.Wait())
		}
	})
}

func TestSyncLetsAFlagThrough(t *testing.T) {
	testjob.Refused.Run(t, 2, func(world *mpi.Comm) error {
		f := open[int64](world, "create", 1)
		e := expect.Value(f.LockAll())
		if world.Rank() == 0 {
			expect.OK(e.Add(1, 1, 0))
		}
		for world.Rank() == 1 && expect.Value(e.FetchOp(0, 1, 0, mpi.NoOp)) == 0 {
			f.Sync()
		}
		expect.OK(e.Unlock())
		return f.Free()
	})
}

func TestFencesAmongManyHosts(t *testing.T) {
	for _, kind := range []string{"allocate", "create"} {
		testjob.Mixed.Run(t, 17, func(world *mpi.Comm) error {
			f := open[int64](world, kind, 1)
			left, _ := f.neighbours()
			for round := range 3 {
				f.toRight("fence", func(e rma.Epoch[int64], target int) { expect.OK(e.Put(series(world.Rank()+round, 1), target, 0)) })
				expect.Same(f.local, series(left+round, 1))
			}
			expect.Is(expect.Err(rma.AllocateShared[int64](world, 1)), mpi.ErrArgument)
			return f.Free()
		})
	}
}

// An origin may run far ahead of a target on another host, but not without bound.
func TestALongEpochAheadOfItsPost(t *testing.T) {
	const n = 1 << 20
	testjob.TCP.Run(t, 2, func(world *mpi.Comm) error {
		f := open[int64](world, "create", n*world.Rank())
		if world.Rank() == 0 {
			e := expect.Value(f.Start(f.group(1)))
			expect.OK(errors.Join(e.Put(series(1, n), 1, 0), e.Complete()))
			expect.OK(mpi.Send[byte](world, nil, 1, 0))
			return f.Free()
		}
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		expect.Is(expect.Err(mpi.Recv[byte](world.WithContext(ctx), nil, 0, 0)), context.DeadlineExceeded)
		expect.Equal(f.local[0], 0)
		expect.OK(errors.Join(f.Post(f.group(0)), f.Wait()))
		expect.Same(f.local, series(1, n))
		expect.Value(mpi.Recv[byte](world, nil, 0, 0))
		return f.Free()
	})
}

func TestLocksTakenInOneOrderOnTwoWindows(t *testing.T) {
	testjob.Each(t, 3, func(world *mpi.Comm) error {
		const rounds = 40
		a, b := open[int64](world, "create", 1), open[int64](world, "create", 1)
		for range rounds {
			first, second := expect.Value(a.Lock(0, rma.Exclusive)), expect.Value(b.Lock(0, rma.Exclusive))
			expect.OK(errors.Join(second.Add(1, 0, 0), first.Add(1, 0, 0), second.Unlock(), first.Unlock()))
		}
		if a.barrier(); world.Rank() == 0 {
			expect.Equal(a.local[0]+b.local[0], 2*3*rounds)
		}
		return errors.Join(a.Free(), b.Free())
	})
}

func TestAnEmptyEpochNeedsNoPost(t *testing.T) {
	everywhere(t, 2, 1, func(f fixture[int64]) {
		if f.world.Rank() == 0 {
			expect.OK(expect.Value(f.Start(f.group(1))).Complete())
			e := expect.Value(f.Lock(1, rma.Exclusive))
			expect.OK(errors.Join(e.Add(1, 1, f.base), e.Unlock()))
		}
		if f.barrier(); f.world.Rank() == 1 {
			expect.OK(errors.Join(f.Post(f.group(0)), f.Wait()))
			expect.Equal(f.local[0], 1)
		}
	})
}
