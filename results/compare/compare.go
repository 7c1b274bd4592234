// Package compare tells a regression from noise, and from a change in the machine.
//
// The launch is the unit of evidence. Over a stretch of neighbouring sizes each launch
// gets one score, taken only against launches that saw a like cache-line floor, and the
// old scores are tested against the new.
package compare

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gobench/gobench/results"
)

// DefaultMinEffect is the smallest change worth a verdict, as a share of the time.
const DefaultMinEffect = 0.1

// Comparison is what became of an old run in a new one.
type Comparison struct {
	Changes     []Change
	Points      int      // that both runs have
	Unjudged    int      // those of them with too few launches
	Unmatched   [2]int   // the points that only the old run has, and only the new
	Environment []string // how the circumstances differ
	Floors      []string // the hardware floors that moved over the whole run
	Notes       []string
	MinEffect   float64
	Sensitivity float64 // the least ratio that would count along a typical curve; NaN if none can be judged
}

// Files compares two sources of the kinds that [results.LoadSources] reads.
func Files(oldPath, newPath string, minEffect float64) (Comparison, error) {
	var runs [2][]results.Measurement
	var facts [2][]fact
	var notes []string
	for side, path := range []string{oldPath, newPath} {
		sources, err := results.LoadSources(path)
		if err != nil {
			return Comparison{}, err
		}
		source := sources[0]
		if runs[side], err = source.Launches(); err != nil {
			return Comparison{}, err
		}
		if facts[side], err = circumstances(source); err != nil {
			return Comparison{}, err
		}
		notes = append(notes, source.Warnings...)
		if runs[side] == nil {
			runs[side] = fromSummaries(source.Records)
			if len(runs[side]) > len(source.Records) {
				notes = append(notes, path+" has medians and intervals but no launches. With the run's folder, smaller changes would show.")
			}
		}
	}
	c, err := Measurements(runs[0], runs[1], minEffect)
	if err != nil {
		return c, fmt.Errorf("%s and %s: %w", oldPath, newPath, err)
	}
	c.Environment, c.Notes = append(differences(facts[0], facts[1]), c.Environment...), notes
	return c, nil
}

// fromSummaries lets each record's median and the ends of its interval stand for launches.
// Up to eight launches, those are the middle one and the extremes.
func fromSummaries(records []results.Record) (run []results.Measurement) {
	for _, r := range records {
		times := []float64{r.MedianUS}
		if low, high := r.Interval(); r.Launches >= fewestLaunches && low > 0 && low < high {
			times = append(times, low, high)
		}
		for i, time := range times {
			run = append(run, results.Measurement{Point: r.Point, Extras: r.Extras, Launch: i + 1, SamplesUS: []float64{time}})
		}
	}
	return run
}

// Measurements compares the launches of two runs. Every measurement needs samples above zero.
func Measurements(before, after []results.Measurement, minEffect float64) (Comparison, error) {
	aligned := results.Align(before, after)
	if len(aligned.Curves) == 0 {
		return Comparison{}, errors.New("no point is in both; measure the same benchmarks, modes and sizes")
	}
	c := Comparison{Unmatched: aligned.Unmatched, Environment: aligned.Differences, MinEffect: minEffect}
	var whole evidence
	var sensitivities []float64
	for _, curve := range aligned.Curves {
		j := newJudge(curve, minEffect, falseAlarms/float64(len(aligned.Curves)))
		c.Changes = append(c.Changes, j.changes()...)
		if shift, ok := j.sensitivity(); ok {
			sensitivities = append(sensitivities, shift)
		}
		for _, p := range j.points {
			whole.cells = append(whole.cells, p.all)
			if c.Points++; min(len(p.all[0]), len(p.all[1])) < fewestLaunches {
				c.Unjudged++
			}
		}
	}
	c.Sensitivity = math.Exp(median(sensitivities))
	for _, floor := range []quantity{lineFloor, copyFloor} {
		if shift := whole.floorShift(floor); math.Abs(shift) >= math.Log1p(DefaultMinEffect) {
			c.Floors = append(c.Floors, floorNames[floor]+" "+percent(math.Exp(shift)))
		}
	}
	return c, nil
}

// With returns the changes that have the verdict.
func (c Comparison) With(verdict Verdict) []Change {
	return slices.DeleteFunc(slices.Clone(c.Changes), func(change Change) bool { return change.Verdict != verdict })
}
