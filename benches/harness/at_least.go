package harness

import (
	"strconv"

	"github.com/gobench/gobench/results"
)

// The options that any bench obeys.
const (
	leastWarmup = "least-warmup"
	leastTimed  = "least-timed"
)

// AtLeast returns the options of a [Plan] in which each point runs at least so
// many steps before its samples, and so many in them.
func AtLeast(warmup, timed int) map[string]string {
	return map[string]string{leastWarmup: strconv.Itoa(warmup), leastTimed: strconv.Itoa(timed)}
}

// leastSteps is the shortest batch that obeys [AtLeast]. Calibration only lengthens it.
func (b *B) leastSteps() int {
	batchFor := func(option string, batches int) int {
		steps, _ := strconv.Atoi(b.Option(option)) // unset is zero
		turns := (steps + batches*b.Multiple - 1) / (batches * b.Multiple)
		return turns * b.Multiple
	}
	return max(b.Multiple, batchFor(leastWarmup, 1+confirmations), batchFor(leastTimed, b.samples))
}

// Find returns the bench that measures a point.
func (c Catalog) Find(p results.Point) (*Bench, error) { return c.find(p) }
