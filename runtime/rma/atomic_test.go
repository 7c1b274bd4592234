package rma_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/gobench/gobench/runtime/internal/expect"
	"github.com/gobench/gobench/runtime/mpi"
	"github.com/gobench/gobench/runtime/rma"
)

// mixUpdates has every rank, the target too, add 1 to the same elements in every way there is.
func mixUpdates[T int64 | float64 | float32](t *testing.T) {
	const ranks, n, rounds, hot = 3, 100, 300, 37
	everywhere(t, ranks, n, func(f fixture[T]) {
		e := expect.Value(f.LockAll())
		ones := slices.Repeat([]T{1}, n)
		fetched := make([]T, rounds)
		var workers sync.WaitGroup
		workers.Go(func() {
			for range rounds {
				expect.OK(e.Add(1, 0, f.base+hot))
			}
		})
		for i := range rounds {
			expect.OK(e.Accumulate(ones, 0, f.base, mpi.Sum))
			fetched[i] = expect.Value(e.FetchOp(1, 0, f.base+hot, mpi.Sum))
		}
		workers.Wait()
		expect.OK(e.Unlock())
		all := make([]T, ranks*rounds)
		expect.OK(mpi.Allgather(f.world, all, fetched))
		slices.Sort(all)
		expect.Equal(len(slices.Compact(all)), ranks*rounds)
		if f.world.Rank() == 0 {
			want := slices.Repeat([]T{ranks * rounds}, n)
			want[hot] *= 3
			expect.Same(f.local, want)
		}
	})
}

func TestMixedUpdatesGiveTheExactTotal(t *testing.T) {
	t.Run("int64", mixUpdates[int64])
	t.Run("float64", mixUpdates[float64])
	t.Run("float32", mixUpdates[float32])
}

func TestWideElementsAreNeverTorn(t *testing.T) {
	type wide [12]int64
	everywhere(t, 3, 5, func(f fixture[wide]) {
		e := expect.Value(f.LockAll())
		src, old := make([]wide, 5), make([]wide, 5)
		for round := range 100 {
			for i := range src {
				src[i] = wide(slices.Repeat([]int64{int64(round*3 + f.world.Rank())}, 12))
			}
			expect.Value(e.RgetAccumulate(old, src, 0, f.base, mpi.Replace).Wait())
			for _, element := range old {
				expect.Equal(slices.Min(element[:]), slices.Max(element[:]))
			}
		}
		expect.OK(e.Unlock())
	})
}

func TestUpdatesOfDifferentSizesApplyInOrder(t *testing.T) {
	const n = 3000
	everywhere(t, 2, n, func(f fixture[int64]) {
		f.toRight("lock", func(e rma.Epoch[int64], target int) {
			for round := range int64(10) {
				expect.OK(e.Accumulate(slices.Repeat([]int64{round}, n), target, f.base, mpi.Replace))
				expect.OK(e.Accumulate([]int64{3}, target, f.base+n-1, mpi.Prod))
				expect.OK(e.Accumulate(slices.Repeat([]int64{1}, 50), target, f.base+n-50, mpi.Sum))
				expect.Equal(expect.Value(e.FetchOp(0, target, f.base+n-1, mpi.NoOp)), 3*round+1)
			}
		})
	})
}

func TestCompareAndSwapElectsOneRankEachTime(t *testing.T) {
	const ranks, n = 4, 200
	everywhere(t, ranks, n, func(f fixture[int32]) {
		e := expect.Value(f.LockAll())
		won := make([]int, n)
		for i := range won {
			if expect.Value(e.CompareAndSwap(0, int32(f.world.Rank()+1), 1, f.base+i)) == 0 {
				won[i] = 1
			}
		}
		expect.OK(e.Unlock())
		expect.OK(mpi.Allreduce(f.world, won, won, mpi.Sum))
		if i := slices.IndexFunc(won, func(winners int) bool { return winners != 1 }); i >= 0 {
			panic(fmt.Sprintf("element %d had %d winners", i, won[i]))
		}
	})
}
