package p2p

import (
	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/runtime/mpi"
	"github.com/gobench/gobench/runtime/rma"
)

// flopBytes keeps both vectors in the first-level cache.
const flopBytes = 4 << 10

// localBenches measure the work that the models set beside messages.
func localBenches() []harness.Bench {
	return []harness.Bench{
		{Name: "flop", Doc: "a floating-point operation, in y += a*x as Go compiles it", Run: alone(flop), Sizes: []int{flopBytes}, FixedSize: true},
		{Name: "local_call", Doc: "a collective on one rank: its fixed cost, and a copy", Run: alone(localCall), Sizes: latencySizes},
		{Name: "local_sum", Doc: "a float64 sum into the rank's own memory", Run: alone(localSum), Sizes: latencySizes, Element: wordBytes},
	}
}

// alone runs a bench on rank 0, with a communicator that holds only that rank.
func alone(run func(b *harness.B, self *mpi.Comm)) func(*harness.B) {
	return func(b *harness.B) {
		self := harness.Must(b.World.Split(b.Rank, 0))
		b.Cleanup(self.Free)
		if b.Rank == 0 {
			run(b, self)
		} else {
			b.Measure(b.Idle)
		}
	}
}

func flop(b *harness.B, _ *mpi.Comm) {
	n, data := b.Bytes/wordBytes, harness.Data[float64](0)
	x, y := data.Buffer(b, n), harness.Buffer[float64](b, n)
	data.ExpectTotal(b, y)
	b.Operations, b.Volume = 2*n, 0
	b.Measure(func() {
		for b.Loop() {
			addScaled(y, x, 1)
		}
	})
}

// addScaled is not inlined, or the compiler would drop the multiplication by one.
//
//go:noinline
func addScaled(y, x []float64, a float64) {
	for i := range y[:len(x)] {
		y[i] += a * x[i]
	}
}

func localCall(b *harness.B, self *mpi.Comm) {
	data, asPlan := harness.Data[byte](0), mpi.Algorithm("ring")
	src, dst := data.Buffer(b, b.Bytes), harness.Buffer[byte](b, b.Bytes)
	data.Expect(b, dst)
	b.Measure(func() {
		for b.Loop() {
			harness.Check(mpi.Allgather(self, dst, src, asPlan))
		}
	})
}

// localSum accumulates into a window of its own, which runs the kernel that reductions use.
func localSum(b *harness.B, self *mpi.Comm) {
	n, data := b.Bytes/wordBytes, harness.Data[float64](0)
	src, win := data.Buffer(b, n), harness.Must(rma.Allocate[float64](self, n))
	b.Cleanup(win.Free)
	data.ExpectTotal(b, win.Local())
	b.Measure(func() {
		epoch := harness.Must(win.LockAll())
		for b.Loop() {
			harness.Check(epoch.Accumulate(src, 0, 0, mpi.Sum))
		}
		harness.Check(epoch.Unlock())
	})
}
