package rma

import (
	"fmt"

	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/runtime/mpi"
	"github.com/gobench/gobench/runtime/rma"
)

// sharedTable makes a table in rank 0's part of a shared window. In each step
// every rank adds 1 to the next entry, so that all go round the table together.
func sharedTable(b *harness.B) (*rma.Window[int64], []int64) {
	entries, ranks := 0, b.World.Size()
	if b.Rank == 0 {
		entries = b.Bytes / wordBytes
	}
	win := harness.Must(rma.AllocateShared[int64](b.World, entries))
	b.Cleanup(win.Free)
	b.Operations, b.Volume = ranks, 0
	harness.Verify(b, win.Local(), harness.Zero, func(steps int) error {
		for i, total := range win.Local() {
			if want := int64(ranks * ((steps + entries - 1 - i) / entries)); total != want {
				return fmt.Errorf("entry %d of the table is %d, not %d", i, total, want)
			}
		}
		return nil
	})
	return win, harness.Must(win.Shared(0))
}

// nextEntry wraps around without dividing, which would cost as much as an update.
func nextEntry(i int, table []int64) int {
	if i+1 == len(table) {
		return 0
	}
	return i + 1
}

func updateByLock(b *harness.B) {
	win, table := sharedTable(b)
	b.Measure(func() {
		for i := 0; b.Loop(); i = nextEntry(i, table) {
			epoch := harness.Must(win.Lock(0, rma.Exclusive))
			table[i]++
			harness.Check(epoch.Unlock())
		}
	})
}

func updateByAccumulate(b *harness.B) {
	win, table := sharedTable(b)
	one := []int64{1}
	b.Measure(func() {
		epoch := harness.Must(win.LockAll())
		for i := 0; b.Loop(); i = nextEntry(i, table) {
			harness.Check(epoch.Accumulate(one, 0, i, mpi.Sum))
			harness.Check(epoch.Flush(0))
		}
		harness.Check(epoch.Unlock())
	})
}

func updateByAtomic(b *harness.B) {
	win, table := sharedTable(b)
	b.Measure(func() {
		epoch := harness.Must(win.LockAll())
		for i := 0; b.Loop(); i = nextEntry(i, table) {
			harness.Check(epoch.Add(1, 0, i))
		}
		harness.Check(epoch.Unlock())
	})
}
