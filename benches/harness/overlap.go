package harness

import (
	"time"

	"github.com/montanaflynn/stats"

	"github.com/gobench/gobench/runtime/mpi"
)

// Compute keeps the core busy for d without communicating.
func Compute(d time.Duration) {
	for end := mpi.Now() + d; mpi.Now() < end; {
		continue
	}
}

// MeasureOverlap is Measure for a step that starts an operation, computes for as
// long as the operation takes alone, and then waits for it. It also reports how
// much of the operation the computation hid.
func (b *B) MeasureOverlap(start, wait func()) {
	b.Volume = 0
	alone := b.Time(func() {
		for b.Loop() {
			start()
			wait()
		}
	})
	computing := b.Time(func() {
		for b.Loop() {
			Compute(alone)
		}
	})
	b.Measure(func() {
		for b.Loop() {
			start()
			Compute(alone)
			wait()
		}
	})
	together := Must(stats.Median(b.samplesUS)) * float64(b.Operations)
	b.workings.AloneUS, b.workings.ComputingUS = Microseconds(alone), Microseconds(computing)
	b.OverlapPercent = new(overlapPercent(b.workings.AloneUS, b.workings.ComputingUS, together))
}

func overlapPercent(alone, computing, together float64) float64 {
	exposed := (together - computing) / alone
	return 100 * min(1, max(0, 1-exposed))
}
