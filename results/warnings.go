package results

import (
	"cmp"
	"fmt"
	"slices"
)

const (
	// disagreement is the ratio between two launches beyond which they saw different machines.
	disagreement = 1.5
	// notableShare is the share of points that must disagree before a run is flagged:
	// in a long sweep a few always meet an interruption.
	notableShare = 0.1
)

// Warnings says where launches disagree, in the hardware floors and in the curves.
func Warnings(measurements []Measurement) []string {
	var warnings []string
	if low, high := lineFloorRange(measurements); high > disagreement*low {
		warnings = append(warnings, fmt.Sprintf(
			"Launches disagree on the hardware floor: a cache line crossed in %s in one and %s in another. "+
				"The ranks' cores did not always share a cache, or the machine was busy.", FormatTime(low), FormatTime(high)))
	}
	records := Aggregate(measurements)
	if unsteady := unsteadyCopies(measurements); notable(unsteady, len(records)) {
		warnings = append(warnings, fmt.Sprintf(
			"Launches disagree on the hardware floor: a plain copy varied by more than %s at %d of %d points.",
			formatRatio(disagreement), unsteady, len(records)))
	}
	return append(warnings, Disagreement(records)...)
}

// Disagreement is the part of [Warnings] that records alone show: no sentence, or one.
func Disagreement(records []Record) []string {
	unsteady := filter(records, func(r Record) bool { return r.Spread > disagreement })
	if !notable(len(unsteady), len(records)) {
		return nil
	}
	worst := slices.MaxFunc(unsteady, func(a, b Record) int { return cmp.Compare(a.Spread, b.Spread) })
	return []string{fmt.Sprintf(
		"Launches disagree by more than %s at %d of %d points, most (%s) at %s. More launches or a quieter machine would help.",
		formatRatio(disagreement), len(unsteady), len(records), formatRatio(worst.Spread),
		describe(&worst, telling(filter(records, func(r Record) bool { return r.Bench == worst.Bench }))))}
}

func notable(count, of int) bool {
	return count > 0 && float64(count) >= notableShare*float64(of)
}

// lineFloorRange returns the extremes, over launches, of the cache-line floor.
func lineFloorRange(measurements []Measurement) (low, high float64) {
	var floors []float64
	for _, launch := range partition(measurements, func(m *Measurement) int { return m.Launch }) {
		if values := measured(launch, func(m *Measurement) float64 { return m.FloorLineUS }); len(values) > 0 {
			floors = append(floors, median(values))
		}
	}
	if len(floors) == 0 {
		return 0, 0
	}
	return slices.Min(floors), slices.Max(floors)
}

// unsteadyCopies counts the points whose copy floor differs between launches.
func unsteadyCopies(measurements []Measurement) (count int) {
	for _, launches := range byPoint(measurements) {
		floors := measured(launches, func(m *Measurement) float64 { return m.FloorCopyUS })
		if len(floors) > 0 && slices.Max(floors) > disagreement*slices.Min(floors) {
			count++
		}
	}
	return count
}

func measured(measurements []Measurement, floor func(*Measurement) float64) []float64 {
	var values []float64
	for i := range measurements {
		if value := floor(&measurements[i]); value > 0 {
			values = append(values, value)
		}
	}
	return values
}
