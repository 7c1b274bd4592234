package rma

import (
	"math"
	"testing"
)

func TestLockOrderSurvivesWrappingCounters(t *testing.T) {
	for _, start := range []uint64{0, math.MaxUint32 - 1, math.MaxUint64 - 1, math.MaxUint64 - 1<<32} {
		var l epochLock
		l.released.Store(start)
		queue := []LockMode{Shared, Shared, Exclusive, Exclusive, Shared, Shared, Exclusive}
		grantedWith := []int{2, 2, 3, 4, 6, 6, 7} // how many are in once those before the index have left
		tickets, requested := make([]uint64, len(queue)), start
		for i, mode := range queue {
			tickets[i] = requested
			requested += mode.weight()
		}
		for left := range queue {
			for i := left; i < len(queue); i++ {
				if got := l.granted(queue[i], tickets[i]); got != (i < grantedWith[left]) {
					t.Fatalf("from %#x, after %d releases, request %d: granted is %v", start, left, i, got)
				}
			}
			l.released.Add(queue[left].weight())
		}
	}
}
