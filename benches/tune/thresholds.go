package tune

import (
	"math"
	"time"

	"github.com/gobench/gobench/benches/harness"
)

// thresholds are a profile's, in bytes. The zero value is the defaults.
type thresholds struct{ eager, singleCopy int }

const (
	// Programs come to rely on short sends that do not wait, so the eager limit stays above leastEager.
	leastEager = 4 << 10
	// Eager messages that nobody has asked for take memory, so it stays below mostEager.
	mostEager = 1 << 20
	never     = 1 << 30
	// thresholdLaunches counts two protocols, and then the defaults and their challenger.
	thresholdLaunches = 4 * finals
)

// transferSizes has one size between each two powers of two that a threshold can be.
var transferSizes = harness.Doubling(leastEager*3/2, 3*mostEager)

// tuneThresholds returns the best thresholds and their gain over the defaults.
//
// The single-copy threshold holds for a whole launch, and launches differ in speed.
// So every launch also times eager messages, in turns, and only ratios to those are compared.
func tuneThresholds(start launcher, allowed time.Duration) (best thresholds, gain float64, err error) {
	work := order{Time: allowed / thresholdLaunches}
	for _, size := range transferSizes {
		work.Heats = append(work.Heats, heat{Cell: cell{Ranks: 2, Bytes: size}})
	}
	// compare returns the costs of two settings, by launch and size.
	compare := func(settings ...thresholds) (costs [2][][]float64, err error) {
		for launch := range 2 * finals {
			found, err := start(2, settings[launch%2], work)
			if err != nil {
				return costs, err
			}
			costs[launch%2] = append(costs[launch%2], column(found, 1))
		}
		return costs, nil
	}

	protocols, err := compare(thresholds{leastEager, never}, thresholds{leastEager, 1})
	if err != nil {
		return best, 0, err
	}
	challenger := cheapestThresholds(medians(protocols[0]), medians(protocols[1]))
	final, err := compare(thresholds{}, challenger)
	if err != nil {
		return best, 0, err
	}
	var gains []float64
	for launch := range finals {
		gains = append(gains, geomean(ratios(final[0][launch], final[1][launch])))
	}
	if !confirmed(gains) {
		return thresholds{}, 1, nil
	}
	return challenger, median(gains), nil
}

// cheapestThresholds takes the cost of each of transferSizes with two copies and
// with one, as multiples of an eager message's.
func cheapestThresholds(twoCopies, oneCopy []float64) (best thresholds) {
	least := math.Inf(1)
	for _, eager := range harness.Doubling(leastEager, mostEager) {
		for _, singleCopy := range append(harness.Doubling(eager, 2*mostEager), never) {
			cost := 1.0
			for i, size := range transferSizes {
				switch {
				case size >= singleCopy:
					cost *= oneCopy[i]
				case size > eager:
					cost *= twoCopies[i]
				}
			}
			if cost < least {
				best, least = thresholds{eager, singleCopy}, cost
			}
		}
	}
	return best
}

func column(rows [][]float64, i int) []float64 {
	values := make([]float64, len(rows))
	for r, row := range rows {
		values[r] = row[i]
	}
	return values
}

// medians returns the median of each column.
func medians(rows [][]float64) []float64 {
	values := make([]float64, len(rows[0]))
	for i := range values {
		values[i] = median(column(rows, i))
	}
	return values
}
