//go:build !race

package mpi_test

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/gobench/gobench/runtime/internal/testjob"
	"github.com/gobench/gobench/runtime/layout"
	"github.com/gobench/gobench/runtime/machine"
	"github.com/gobench/gobench/runtime/mpi"
)

func TestSteadyCollectivesAllocateNothing(t *testing.T) {
	const ranks, steps = 3, 1000
	testjob.Default.Run(t, ranks, func(c *mpi.Comm) error {
		x, y := make([]float32, 3000), make([]float32, 3000)
		blocks := mpi.Blocks{Counts: []int{1, 2, 3}, Offsets: []int{9, 0, 4}}
		evens := layout.Strided(10, 1, 2, nil)
		persistent, err := mpi.ScanInit(c, x, y, mpi.Sum)
		var before, after runtime.MemStats
		for step := -steps; step < steps && err == nil; step++ {
			if step == 0 {
				runtime.ReadMemStats(&before)
			}
			root, n := (step+steps)%ranks, 1+step&1*999
			err = errors.Join(
				mpi.Barrier(c), mpi.Bcast(c, x[:n], root), mpi.Reduce(c, x[:n], y[:n], mpi.Sum, root),
				mpi.Allreduce(c, x[:n], x[:n], mpi.Max, mpi.Algorithm("rabenseifner")), mpi.Gather(c, x[:ranks*n], y[:n], root),
				mpi.Alltoall(c, x[:ranks*n], x[:ranks*n]), mpi.Allgatherv(c, x, blocks, y[:1+c.Rank()]),
				mpi.ReduceScatterv(c, x[:1+c.Rank()], y[:6], blocks.Counts, mpi.Sum),
				mpi.Allreduce(c, x, y, mpi.Sum, mpi.From(evens), mpi.Into(evens)),
				mpi.WaitAll(mpi.Ibcast(c, x[:n], root)), mpi.WaitAll(persistent.Start()),
			)
		}
		runtime.ReadMemStats(&after)
		// Pools still grow now and then. One allocation in any of the calls would make thousands.
		if count := after.Mallocs - before.Mallocs; count > steps/4 {
			return fmt.Errorf("%d allocations in %d steps", count, steps)
		}
		return err
	})
}

func TestACollectiveOfMoreThan2GiB(t *testing.T) {
	const length = 1<<31 + 4099
	if free, err := machine.AvailableMemory(); testing.Short() || err != nil || free < 3*length {
		t.Skip("needs 6 GiB of memory and a few seconds")
	}
	defer debug.FreeOSMemory()
	testjob.Default.Run(t, 2, func(c *mpi.Comm) error {
		data := make([]byte, length)
		marks := []int{0, 1<<31 - 1, 1 << 31, length - 1}
		for i, at := range marks {
			data[at] = byte(i + 1 + 10*c.Rank())
		}
		if err := mpi.Bcast(c, data, 0); err != nil {
			return err
		}
		for i, at := range marks {
			if data[at] != byte(i+1) {
				return fmt.Errorf("byte %d is %d", at, data[at])
			}
		}
		return nil
	})
}
