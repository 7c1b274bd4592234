package mem

import (
	"fmt"

	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/results"
)

const wordBytes = 8

// scan is a bandwidth benchmark: a kernel, and the arrays that it uses.
type scan struct {
	kernel  func(kernels) kernel
	sources int // x, or x and y
	// stores returns what dst must hold afterwards. It is nil if there is no dst.
	stores func(x, y harness.Pattern[float64]) harness.Pattern[float64]
}

func storesScalar(_, _ harness.Pattern[float64]) harness.Pattern[float64] {
	value := make(harness.Pattern[float64], 512) // long enough to compare quickly
	for i := range value {
		value[i] = scalar
	}
	return value
}

func storesX(x, _ harness.Pattern[float64]) harness.Pattern[float64] { return x }

func storesTriad(x, y harness.Pattern[float64]) harness.Pattern[float64] {
	sum := make(harness.Pattern[float64], len(x))
	triadGo(&operands{dst: sum, x: x, y: y, factor: scalar, passes: 1})
	return sum
}

func (s scan) arrays() int {
	if s.stores == nil {
		return s.sources
	}
	return s.sources + 1
}

// lines shares a point's bytes among its threads and their arrays.
func lines(p results.Point, arrays int) int { return p.Bytes / p.Threads / arrays / lineBytes }

func (s scan) run(b *harness.B, t *team) {
	words := lines(b.Point, s.arrays()) * lineBytes / wordBytes
	b.Volume = b.Threads * s.arrays() * words * wordBytes
	array := func(used bool) []float64 {
		if !used {
			return nil
		}
		return untouched[float64](b, words)
	}
	work := make([]*operands, b.Threads)
	for i := range work {
		work[i] = &untouched[operands](b, 1)[0] // no line is shared between threads
		*work[i] = operands{dst: array(s.stores != nil), x: array(s.sources > 0), y: array(s.sources > 1), factor: scalar}
	}
	x, y := harness.Data[float64](0), harness.Data[float64](1)
	t.run(func(thread int) {
		o := work[thread]
		touch(o.dst)
		touch(o.x)
		touch(o.y)
		x.Fill(o.x)
		y.Fill(o.y)
	})
	if s.stores == nil {
		expectSums(b, work)
	} else {
		expectStores(b, t, work, s.stores(x, y))
	}
	pass := s.kernel(byWidth[b.Width])
	t.measure(b, func(thread, steps int) {
		work[thread].passes = steps
		pass(work[thread])
	})
}

// expectStores has each thread poison its own dst, and check it.
func expectStores(b *harness.B, t *team, work []*operands, want harness.Pattern[float64]) {
	harness.Verify(b, work[0].dst,
		func([]float64) { t.run(func(thread int) { harness.Poison(work[thread].dst) }) },
		func(int) error { return t.errorsOf(func(thread int) error { return want.Compare(work[thread].dst) }) })
}

// expectSums says that every step adds up every word of x, which is alike in all threads.
func expectSums(b *harness.B, work []*operands) {
	reset := func([]float64) {
		for _, o := range work {
			clear(o.lanes[:])
		}
	}
	harness.Verify(b, work[0].x, reset, func(steps int) error {
		once := operands{x: work[0].x, passes: 1}
		readGo(&once)
		for thread, o := range work {
			if want := once.total() * uint64(steps); o.total() != want {
				return fmt.Errorf("the words that thread %d read add up to %#x, not %#x", thread, o.total(), want)
			}
		}
		return nil
	})
}
