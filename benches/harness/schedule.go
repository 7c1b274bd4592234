package harness

import "time"

const (
	// minBatch is long enough that a preemption shows in the sample.
	minBatch = 2 * time.Millisecond
	// aimedBatch leaves a margin, so that calibration seldom falls just short.
	aimedBatch = minBatch * 6 / 5
	// maxGrowth bounds a guess made from a batch too short to time well.
	maxGrowth = 100
	// confirmations is how many batches in a row must reach minBatch: one stall cannot end the calibration.
	confirmations = 2
)

// schedule decides the batches of one pass over a loop: a warm-up, calibration,
// then the samples. It sees only the slowest rank's times, which all ranks
// share, so that all of them run the same batches.
type schedule struct {
	steps       int // in the next batch
	multiple    int
	cold        bool
	unconfirmed int
	wanted      int
	samples     []time.Duration
}

func calibrated(multiple, samples int) schedule {
	return schedule{steps: multiple, multiple: multiple, cold: true, unconfirmed: confirmations, wanted: samples}
}

func (s *schedule) sampling() bool { return !s.cold && s.unconfirmed == 0 }

func (s *schedule) done() bool { return len(s.samples) == s.wanted }

// record takes the time of the batch that has just run.
func (s *schedule) record(elapsed time.Duration) {
	switch {
	case s.sampling():
		s.samples = append(s.samples, elapsed)
	case s.cold:
		s.cold = false
	case elapsed >= minBatch:
		s.unconfirmed--
	default:
		growth := min(maxGrowth, float64(aimedBatch)/float64(max(1, elapsed)))
		s.steps = (int(float64(s.steps)*growth)/s.multiple + 1) * s.multiple
		s.unconfirmed = confirmations
	}
}

// microseconds returns each sample as the time of one operation.
func (s *schedule) microseconds(operations int) []float64 {
	times := make([]float64, len(s.samples))
	for i, batch := range s.samples {
		times[i] = Microseconds(batch) / float64(s.steps) / float64(operations)
	}
	return times
}

// Microseconds converts a duration to the unit of results, keeping fractions.
func Microseconds(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }
