package rma_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gobench/gobench/runtime/internal/expect"
	"github.com/gobench/gobench/runtime/internal/testjob"
	"github.com/gobench/gobench/runtime/layout"
	"github.com/gobench/gobench/runtime/mpi"
	"github.com/gobench/gobench/runtime/rma"
)

func TestTransfersInEveryMode(t *testing.T) {
	const size = 9000
	for _, ranks := range []int{1, 3} {
		everywhere(t, ranks, size, func(f fixture[int64]) {
			left, _ := f.neighbours()
			for i, mode := range modes {
				for _, n := range []int{0, 1, 2, 4, 33, size / (1 + 4*min(i, 1))} {
					at := (size - n) / 2
					own, theirs := series(f.world.Rank()*size+i, n), series(left*size+i, n)
					want := make([]int64, size)
					clear(f.local)

					f.toRight(mode, func(e rma.Epoch[int64], target int) { expect.OK(e.Put(own, target, f.base+at)) })
					copy(want[at:], theirs)
					expect.Same(f.local, want)

					got := make([]int64, n)
					f.toRight(mode, func(e rma.Epoch[int64], target int) { expect.OK(e.Get(got, target, f.base+at)) })
					expect.Same(got, own)

					clear(got)
					f.toRight(mode, func(e rma.Epoch[int64], target int) {
						expect.OK(e.GetAccumulate(got, own, target, f.base+at, mpi.Sum))
						expect.OK(e.Accumulate(own, target, f.base+at, mpi.Sum))
					})
					for j := range want {
						want[j] *= 3
					}
					expect.Same(got, own)
					expect.Same(f.local, want)
				}
			}
		})
	}
}

// apply checks an operation by each call that takes one.
func apply[T comparable](world *mpi.Comm, op mpi.Op[T], before, operand, after T) {
	for _, kind := range []string{"allocate", "create"} {
		const n = 70
		f := open[T](world, kind, 2*n+2)
		for i := range f.local {
			f.local[i] = before
		}
		f.toRight("fence", func(e rma.Epoch[T], target int) {
			operands, old := slices.Repeat([]T{operand}, n), make([]T, n)
			expect.OK(e.Accumulate(operands, target, 0, op))
			expect.OK(e.Accumulate(operands[:1], target, n, op))
			expect.Equal(expect.Value(e.FetchOp(operand, target, n+1, op)), before)
			expect.Value(e.RgetAccumulate(old, operands, target, n+2, op).Wait())
			expect.Same(old, slices.Repeat([]T{before}, n))
		})
		expect.Same(f.local, slices.Repeat([]T{after}, 2*n+2))
		expect.OK(f.Free())
	}
}

func TestEveryOperation(t *testing.T) {
	type metres float64
	type point struct{ x, y, z float32 }
	testjob.Tiny.Run(t, 2, func(w *mpi.Comm) error {
		apply[int32](w, mpi.Sum, math.MaxInt32, 1, math.MinInt32)
		apply[int8](w, mpi.Sum, -5, 2, -3)
		apply[float32](w, mpi.Sum, 1.5, 2, 3.5)
		apply[metres](w, mpi.Sum, 1.5, 2, 3.5)
		apply[complex64](w, mpi.Sum, 1+2i, 3i, 1+5i)
		apply[complex128](w, mpi.Prod, 1+2i, 3i, -6+3i)
		apply[uint16](w, mpi.Prod, 7, 6, 42)
		apply[int](w, mpi.Min, 3, -4, -4)
		apply[uint32](w, mpi.Max, 3, 1<<31, 1<<31)
		apply[float64](w, mpi.Max, -1, -2, -1)
		apply[uint64](w, mpi.And, 12, 10, 8)
		apply[int32](w, mpi.Or, 12, 10, 14)
		apply[byte](w, mpi.Xor, 12, 10, 6)
		apply[int64](w, mpi.LogicalAnd, 12, 3, 1)
		apply(w, mpi.LogicalOr, false, true, true)
		apply[int32](w, mpi.LogicalXor, 12, 3, 0)
		type loc = mpi.Loc[float32]
		apply(w, mpi.MinLoc, loc{Value: 2, Index: 7}, loc{Value: 2, Index: 3}, loc{Value: 2, Index: 3})
		apply(w, mpi.MaxLoc, loc{Value: 2, Index: 7}, loc{Value: 1, Index: 3}, loc{Value: 2, Index: 7})
		apply[float32](w, mpi.Replace, 1, 2, 2)
		apply(w, mpi.Replace, point{1, 2, 3}, point{4, 5, 6}, point{4, 5, 6})
		apply[int64](w, mpi.NoOp, 1, 2, 1)
		return nil
	})
}

func swapOnce[T comparable](t *testing.T, a, b T) {
	everywhere(t, 2, 3, func(f fixture[T]) {
		var zero T
		f.toRight("lock", func(e rma.Epoch[T], target int) {
			expect.Equal(expect.Value(e.CompareAndSwap(a, b, target, f.base+1)), zero)
			expect.Equal(expect.Value(e.CompareAndSwap(zero, a, target, f.base+1)), zero)
			expect.Equal(expect.Value(e.CompareAndSwap(zero, b, target, f.base+1)), a)
		})
		expect.Same(f.local, []T{zero, a, zero})
	})
}

func TestCompareAndSwap(t *testing.T) {
	swapOnce[int64](t, -1, 2)
	swapOnce[int32](t, -1, 2)
	swapOnce[byte](t, 1, 2)
	swapOnce[complex128](t, 1i, 2)
}

func TestElementsLongerThanAFrame(t *testing.T) {
	type block [5000]int32
	everywhere(t, 2, 3, func(f fixture[block]) {
		src, got := make([]block, 2), make([]block, 2)
		src[0][4999], src[1][17] = 1, 2
		f.toRight("lock", func(e rma.Epoch[block], target int) {
			expect.OK(e.Put(src, target, f.base+1))
			expect.OK(e.Flush(target))
			expect.OK(e.Get(got, target, f.base+1))
			expect.Is(e.Accumulate(src, target, f.base, mpi.Replace), mpi.ErrType)
		})
		expect.Same(got, src)
	})
}

func TestRequestsAndLocalFlushes(t *testing.T) {
	const n = 300
	everywhere(t, 2, n, func(f fixture[int64]) {
		f.toRight("lock_all", func(e rma.Epoch[int64], target int) {
			buffer := series(1, n)
			expect.Value(e.Rput(buffer, target, f.base).Wait())
			expect.OK(e.FlushAll())
			expect.Value(e.Raccumulate(buffer, target, f.base, mpi.Replace).Wait())
			clear(buffer)
			expect.OK(e.Flush(target))
			requests := make([]mpi.Request, n)
			for i := range requests {
				requests[i] = e.Rget(buffer[i:i+1], target, f.base+i)
			}
			expect.OK(mpi.WaitAll(requests...))
			expect.Same(buffer, series(1, n))
			for _, flush := range []func() error{e.FlushLocalAll, func() error { return e.FlushLocal(target) }} {
				clear(buffer)
				expect.OK(e.GetAccumulate(buffer, nil, target, f.base, mpi.NoOp))
				expect.OK(flush())
				expect.Same(buffer, series(1, n))
			}
		})
	})
}

// someLayout returns a layout of n elements in at most 4n, and the offsets that it selects.
func someLayout(random *rand.Rand, n int) (*layout.Layout, []int) {
	var l *layout.Layout
	switch block := []int{1, 3, 60}[random.IntN(3)]; random.IntN(4) {
	case 0:
		return nil, nil
	case 1:
		l = layout.Strided(n/block, block, block+1+random.IntN(2), nil)
	case 2:
		offsets := random.Perm(2 * n / block)[:n/block]
		l = layout.Indexed(slices.Repeat([]int{1}, n/block), offsets, layout.Contiguous(block, nil))
	default:
		l = layout.Subarray([]int{n/block + 1, 2 * block}, []int{n / block, block}, []int{1, 1}, nil)
	}
	all := make([]int, l.Span())
	for i := range all {
		all[i] = i
	}
	offsets := make([]int, n)
	expect.Value(layout.Pack(offsets, all, l))
	return l, offsets
}

func TestLayoutsOnBothSides(t *testing.T) {
	const n, room = 240, 4*240 + 5
	everywhere(t, 2, room, func(f fixture[int64]) {
		random := rand.New(rand.NewPCG(1, 2))
		side := func(first int) (*layout.Layout, func(int) int, []int64) {
			l, offsets := someLayout(random, n)
			if l == nil {
				return nil, func(i int) int { return i }, series(first, n)
			}
			return l, func(i int) int { return offsets[i] }, series(first, 4*n)
		}
		for round := range 40 {
			from, srcAt, src := side(1000)
			into, targetAt, _ := side(0)
			result, dstAt, dst := side(5000)
			copy(f.local, series(-room, room))
			want, wantDst := slices.Clone(f.local), slices.Clone(dst)
			for i := range n {
				place := &want[5+targetAt(i)]
				if round%4 >= 2 {
					wantDst[dstAt(i)] = *place
				}
				*place = [...]int64{src[srcAt(i)], *place + src[srcAt(i)], *place + src[srcAt(i)], *place}[round%4]
			}
			f.toRight("fence", func(e rma.Epoch[int64], target int) {
				switch at := f.base + 5; round % 4 {
				case 0:
					expect.OK(e.Put(src, target, at, mpi.From(from), mpi.Into(into)))
				case 1:
					expect.OK(e.Accumulate(src, target, at, mpi.Sum, mpi.From(from), mpi.Into(into)))
				case 2:
					expect.OK(e.GetAccumulate(dst, src, target, at, mpi.Sum, mpi.From(from), mpi.Into(into), rma.Result(result)))
				default:
					expect.OK(e.Get(dst, target, at, mpi.From(into), mpi.Into(result)))
				}
			})
			expect.Same(f.local, want)
			expect.Same(dst, wantDst)
		}
	})
}

func TestSharedWindowWithEmptyParts(t *testing.T) {
	testjob.Default.Run(t, 4, func(world *mpi.Comm) error {
		lengths := []int{0, 3, 0, 2}
		win := expect.Value(rma.AllocateShared[int64](world, lengths[world.Rank()]))
		expect.Equal(win.Kind(), rma.KindShared)
		expect.Equal(win.Model(), rma.Unified)
		copy(win.Local(), series(10*world.Rank(), 3))
		expect.Value(win.Fence())
		for rank, n := range lengths {
			expect.Equal(win.Len(rank), n)
			expect.Same(expect.Value(win.Shared(rank)), series(10*rank, n))
		}
		expect.Same(expect.Value(win.All()), []int64{10, 11, 12, 30, 31})
		return win.Free()
	})
}

func TestWindowOnASubCommunicator(t *testing.T) {
	for _, kind := range kinds {
		testjob.Tiny.Run(t, 5, func(world *mpi.Comm) error {
			half := expect.Value(world.Split(world.Rank()%2, -world.Rank()))
			f := open[int64](half, kind, 1)
			left, _ := f.neighbours()
			for i, mode := range modes {
				f.toRight(mode, func(e rma.Epoch[int64], target int) { expect.OK(e.Put(series(half.Rank()+i, 1), target, f.base)) })
				expect.Same(f.local, series(left+i, 1))
			}
			return f.Free()
		})
	}
}

// Two ranks have a core each, so the target helps whenever it is quick enough.
func TestLongTransfersThatTheTargetShares(t *testing.T) {
	const n = 300_001
	for _, config := range []testjob.Config{testjob.Default, testjob.Flaky} {
		for _, kind := range []string{"allocate", "create", "dynamic"} {
			config.Run(t, 2, func(world *mpi.Comm) error {
				f := open[int64](world, kind, (n+2)*world.Rank())
				got, want := make([]int64, n), make([]int64, n+2)
				for round := range 3 {
					src := series(round, n)
					for _, transfer := range []func(rma.Epoch[int64]) error{
						func(e rma.Epoch[int64]) error { return e.Put(src, 1, f.base+1) },
						func(e rma.Epoch[int64]) error { return e.Accumulate(src, 1, f.base+1, mpi.Sum) },
						func(e rma.Epoch[int64]) error { return e.Get(got, 1, f.base+1) },
					} {
						if e := expect.Value(f.Fence()); world.Rank() == 0 {
							expect.OK(transfer(e))
						}
					}
					expect.Value(f.Fence())
					for i, x := range src {
						want[i+1] = 2 * x
					}
					if world.Rank() == 0 {
						expect.Same(got, want[1:n+1])
					} else {
						expect.Same(f.local, want)
					}
				}
				return f.Free()
			})
		}
	}
}
