package compare

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/aclements/go-moremath/stats"

	"github.com/gobench/gobench/results"
)

// Times are logarithms throughout, so that a difference is a ratio.
const (
	// fewestLaunches on each side let a rank test reach rankLevel.
	fewestLaunches = 3
	// stateWidth is the widest ratio between cache-line floors of one state of the machine.
	stateWidth = 1.6
	// A launch counts as no further beyond its run's median than clipDeviations typical
	// deviations or leastClip, whichever is more.
	clipDeviations = 4
	leastClip      = 0.1
	// resolution keeps launches that agree to the last digit from claiming certainty.
	resolution = 1e-3
)

// quantity is one of the things that a launch records at a point.
type quantity int

const (
	elapsed quantity = iota
	lineFloor
	copyFloor
	quantities
)

// reading is one launch at one point. A floor that was not measured is -Inf.
type reading struct {
	launch int
	values [quantities]float64
}

// cell holds the old and the new readings that may be set against each other.
type cell [2][]reading

// point is one size of a curve.
type point struct {
	bytes  int
	all    cell
	states []cell // the readings of each state of the machine that both runs met
}

func newPoint(aligned results.AlignedPoint) point {
	p := point{bytes: aligned.Bytes}
	for side, run := range aligned.Runs {
		for _, m := range run {
			p.all[side] = append(p.all[side], reading{m.Launch, [quantities]float64{
				math.Log(median(m.SamplesUS)), math.Log(m.FloorLineUS), math.Log(m.FloorCopyUS)}})
		}
	}
	// A lone reading would be its own median, and so seem free of noise.
	p.states = slices.DeleteFunc(p.all.byState(), func(c cell) bool { return min(len(c[0]), len(c[1])) < 2 })
	return p
}

// byState cuts the cell at the widest gaps between its cache-line floors, until each part is narrow.
func (c cell) byState() []cell {
	floors := valuesOf(slices.Concat(c[0], c[1]), lineFloor)
	slices.Sort(floors)
	if len(floors) < len(c[0])+len(c[1]) || floors[len(floors)-1]-floors[0] <= math.Log(stateWidth) {
		return []cell{c}
	}
	cut := 1
	for i := 2; i < len(floors); i++ {
		if floors[i]-floors[i-1] > floors[cut]-floors[cut-1] {
			cut = i
		}
	}
	var near, far cell
	for side, run := range c {
		for _, r := range run {
			if r.values[lineFloor] < floors[cut] {
				near[side] = append(near[side], r)
			} else {
				far[side] = append(far[side], r)
			}
		}
	}
	return append(near.byState(), far.byState()...)
}

// valuesOf leaves out what was not measured.
func valuesOf(run []reading, q quantity) (values []float64) {
	for _, r := range run {
		if !math.IsInf(r.values[q], 0) {
			values = append(values, r.values[q])
		}
	}
	return values
}

// median returns NaN for no values.
func median(values []float64) float64 { return stats.Sample{Xs: values}.Quantile(0.5) }

// scores gives each launch one number: how far it typically lies from the middle of
// the cells. The points of a launch share its luck, so only launches count as evidence.
func scores(cells []cell, q quantity) (each [2][]float64) {
	offsets := [2]map[int][]float64{{}, {}}
	for _, c := range cells {
		middle := (median(valuesOf(c[0], q)) + median(valuesOf(c[1], q))) / 2
		for side, run := range c {
			for _, r := range run {
				if offset := r.values[q] - middle; !math.IsNaN(offset) && !math.IsInf(offset, 0) {
					offsets[side][r.launch] = append(offsets[side][r.launch], offset)
				}
			}
		}
	}
	for side, launches := range offsets {
		for _, launch := range slices.Sorted(maps.Keys(launches)) {
			each[side] = append(each[side], median(launches[launch]))
		}
	}
	return each
}

// evidence is what the launches say about a stretch of sizes.
type evidence struct {
	cells    []cell
	alike    bool         // whether each cell is of one state of the machine
	launches [2][]float64 // their scores
	shift    float64      // new minus old
	noise    float64      // the standard error of shift
}

// weigh compares like states of the machine where enough launches met them, and else all readings.
func weigh(stretch []point) evidence {
	var e evidence
	for _, p := range stretch {
		e.cells = append(e.cells, p.states...)
	}
	e.launches = scores(e.cells, elapsed)
	if e.alike = e.testable(); !e.alike {
		e.cells = nil
		for _, p := range stretch {
			e.cells = append(e.cells, p.all)
		}
		e.launches = scores(e.cells, elapsed)
	}
	kept, variance := clipped(e.launches), 0.0
	for _, run := range kept {
		variance += stats.Variance(run) / float64(len(run))
	}
	e.shift, e.noise = stats.Mean(kept[1])-stats.Mean(kept[0]), max(resolution, math.Sqrt(variance))
	return e
}

// clipped reins in the launches that lie far out on the side away from the other run: they
// support a change, yet would hide it in noise. One that strays towards the other run counts in full.
func clipped(launches [2][]float64) (kept [2][]float64) {
	middles := [2]float64{median(launches[0]), median(launches[1])}
	var deviations []float64
	for side, run := range launches {
		for _, score := range run {
			deviations = append(deviations, math.Abs(score-middles[side]))
		}
	}
	// Not their median: of a few launches, the middle ones deviate by nothing.
	reach := max(leastClip, clipDeviations*stats.Sample{Xs: deviations}.Quantile(0.7))
	for side, run := range launches {
		for _, score := range run {
			if middles[side] > middles[1-side] {
				score = min(score, middles[side]+reach)
			} else {
				score = max(score, middles[side]-reach)
			}
			kept[side] = append(kept[side], score)
		}
	}
	return kept
}

func (e evidence) fewerLaunches() int { return min(len(e.launches[0]), len(e.launches[1])) }

func (e evidence) testable() bool { return e.fewerLaunches() >= fewestLaunches }

// direction is 1 for slower and -1 for faster.
func (e evidence) direction() float64 { return math.Copysign(1, e.shift) }

func (e evidence) student() stats.TDist { return stats.TDist{V: float64(2 * (e.fewerLaunches() - 1))} }

// rankChance is how often launches would be ordered this clearly by luck alone.
func (e evidence) rankChance() float64 {
	low, high := e.launches[0], e.launches[1]
	if e.shift < 0 {
		low, high = high, low
	}
	test, err := stats.MannWhitneyUTest(low, high, stats.LocationLess)
	if err != nil { // all launches are equal
		return 1
	}
	return test.P
}

// chanceBeyond is how often noise would carry a true shift of margin this far.
func (e evidence) chanceBeyond(margin float64) float64 {
	return e.student().CDF((margin - math.Abs(e.shift)) / e.noise)
}

// reach is how far noise carries the shift, one way, with the given chance.
func (e evidence) reach(chance float64) float64 { return e.noise * stats.InvCDF(e.student())(1-chance) }

// floorShift is how far a floor moved under the same readings, or 0 if either run lacks it.
func (e evidence) floorShift(floor quantity) float64 {
	launches := scores(e.cells, floor)
	if launches[0] == nil {
		return 0
	}
	return median(launches[1]) - median(launches[0])
}

// movedFloor returns a floor that went the way of the times, and at least half as far.
func (e evidence) movedFloor() (floor quantity, moved bool) {
	along := func(floor quantity) float64 { return e.direction() * e.floorShift(floor) }
	floor = slices.MaxFunc([]quantity{lineFloor, copyFloor}, func(a, b quantity) int { return cmp.Compare(along(a), along(b)) })
	return floor, along(floor) >= math.Abs(e.shift)/2
}
