//go:build !race

package rma_test

import (
	"testing"

	"github.com/gobench/gobench/runtime/internal/expect"
	"github.com/gobench/gobench/runtime/internal/testjob"
	"github.com/gobench/gobench/runtime/layout"
	"github.com/gobench/gobench/runtime/mpi"
	"github.com/gobench/gobench/runtime/rma"
)

func TestTransfersAndEpochsAllocateNothing(t *testing.T) {
	const n = 400
	everywhere(t, 2, n, func(f fixture[float64]) {
		other := 1 - f.world.Rank()
		peer, everyOther := f.group(other), layout.Strided(n/2, 1, 2, nil)
		src, dst := make([]float64, n), make([]float64, n)
		transfers := func(e rma.Epoch[float64]) {
			expect.OK(e.Put(src, other, f.base))
			expect.OK(e.Put(src[:n/2], other, f.base, mpi.Into(everyOther)))
			expect.OK(e.Flush(other))
			expect.OK(e.Get(dst, other, f.base))
			expect.OK(e.FlushLocal(other))
			expect.OK(e.Accumulate(src, other, f.base, mpi.Max))
			expect.OK(e.Accumulate(src[:1], other, f.base, mpi.Min))
			expect.Value(e.RgetAccumulate(dst, src, other, f.base, mpi.Sum).Wait())
			expect.Value(e.FetchOp(1, other, f.base, mpi.Sum))
			expect.Value(e.CompareAndSwap(1, 2, other, f.base))
			expect.OK(e.Add(1, other, f.base))
		}
		testjob.ExpectNoAllocations(t, f.world, func() {
			transfers(expect.Value(f.Fence()))
			expect.Value(f.Fence())
			expect.OK(f.Post(peer))
			e := expect.Value(f.Start(peer))
			transfers(e)
			expect.OK(e.Complete())
			expect.OK(f.Wait())
			e = expect.Value(f.Lock(other, rma.Exclusive))
			transfers(e)
			expect.OK(e.Unlock())
			e = expect.Value(f.LockAll())
			transfers(e)
			expect.OK(e.Unlock())
		})
	})
}
