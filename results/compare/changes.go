package compare

import (
	"math"
	"slices"

	"github.com/gobench/gobench/results"
)

const (
	// rankLevel is what the rank test must reach. Three launches a side just can.
	rankLevel = 0.0501
	// falseAlarms is the chance of a false regression that all the tests of a comparison share.
	falseAlarms = 0.05
	// suspicion is the level, for one test alone, at which a change is worth a second look.
	suspicion = 0.005
)

// Verdict says what to make of a change. A later one outranks an earlier.
type Verdict int

// The verdicts.
const (
	unchanged      Verdict = iota
	Unjudged               // too few launches to tell it from noise
	Unconfirmed            // noise could do this somewhere among so many points
	MachineChanged         // a hardware floor moved with it
	Improvement
	Regression
)

// Change is a stretch of neighbouring sizes that moved together.
type Change struct {
	Curve              string
	FromBytes, ToBytes int
	Verdict            Verdict
	Ratio              float64 // the new time over the old
	Low, High          float64 // its 95% interval; zero with too few launches
	Floor              string  // with MachineChanged, the floor that moved
	FloorRatio         float64
}

var floorNames = map[quantity]string{lineFloor: "cache-line floor", copyFloor: "copy floor"}

// finding is the verdict on one size.
type finding struct {
	verdict   Verdict
	direction float64
}

// judge finds the changes in one curve.
type judge struct {
	name      string
	points    []point
	minEffect float64 // as a logarithm
	level     float64 // the curve's share of falseAlarms
}

func newJudge(curve results.AlignedCurve, minEffect, level float64) judge {
	j := judge{name: curve.Name, minEffect: math.Log1p(minEffect), level: level}
	for _, p := range curve.Points {
		j.points = append(j.points, newPoint(p))
	}
	return j
}

func (j judge) changes() (changes []Change) {
	findings := j.scan()
	for from, to := 0, 0; from < len(findings); from = to {
		for to < len(findings) && findings[to] == findings[from] {
			to++
		}
		if change, ok := j.merge(j.points[from:to], findings[from]); ok {
			changes = append(changes, change)
		}
	}
	return changes
}

func (j judge) widths() []int {
	widths := []int{len(j.points)}
	for width := len(j.points); width > 1; {
		width = (width + 1) / 2
		widths = append(widths, width)
	}
	return widths
}

// sensitivity is the least shift of the whole curve that would count, if it can be judged.
func (j judge) sensitivity() (shift float64, ok bool) {
	e := weigh(j.points)
	if !e.testable() {
		return 0, false
	}
	return max(j.minEffect, j.minEffect/2+e.reach(j.level/float64(len(j.widths())))), true
}

// scan tests the whole curve, then overlapping halves, quarters and so on down to single
// sizes. Each width gets an equal share of the level, which its stretches divide again.
func (j judge) scan() []finding {
	widths := j.widths()
	findings, curveAlike := make([]finding, len(j.points)), weigh(j.points).alike
	for _, width := range widths {
		var starts []int
		for from := 0; from+width < len(j.points); from += (width + 1) / 2 {
			starts = append(starts, from)
		}
		starts = append(starts, len(j.points)-width)
		for at, e := range j.weighAll(starts, width) {
			found := finding{j.verdict(e, j.level/float64(len(widths)*len(starts))), e.direction()}
			if found.verdict == MachineChanged && curveAlike && !e.alike {
				continue // a few sizes met different states by luck; wider stretches judge them
			}
			for i := starts[at]; i < starts[at]+width; i++ {
				if found.verdict > findings[i].verdict {
					findings[i] = found
				}
			}
		}
	}
	return findings
}

// weighAll weighs stretches of one width. A few launches can agree by luck,
// so none is taken to be quieter than is typical of them all.
func (j judge) weighAll(starts []int, width int) []evidence {
	all := make([]evidence, len(starts))
	var noises []float64
	for i, from := range starts {
		if all[i] = weigh(j.points[from : from+width]); all[i].testable() {
			noises = append(noises, all[i].noise)
		}
	}
	typical := median(noises)
	for i := range all {
		if all[i].noise < typical {
			all[i].noise = typical
		}
	}
	return all
}

// verdict asks the rank test first. But ranks alone cannot single out one stretch among
// hundreds (five launches a side stop at 1 in 252), so the size of the shift must too.
func (j judge) verdict(e evidence, level float64) Verdict {
	switch {
	case math.Abs(e.shift) < j.minEffect:
		return unchanged
	case !e.testable():
		return Unjudged
	case e.rankChance() > rankLevel:
		return unchanged
	}
	// Runs drift apart by a little that their launches do not show.
	chance := e.chanceBeyond(j.minEffect / 2)
	_, floorMoved := e.movedFloor()
	switch {
	case chance > max(level, suspicion):
		return unchanged
	case floorMoved:
		return MachineChanged
	case chance > level:
		return Unconfirmed
	case e.shift > 0:
		return Regression
	}
	return Improvement
}

// merge makes one change of a stretch, without the sizes at its ends that took no part.
func (j judge) merge(stretch []point, found finding) (Change, bool) {
	if found.verdict == unchanged {
		return Change{}, false
	}
	moved := func(p point) bool { return found.direction*weigh([]point{p}).shift >= j.minEffect }
	first := slices.IndexFunc(stretch, moved)
	if first < 0 {
		return Change{}, false
	}
	for stretch = stretch[first:]; !moved(stretch[len(stretch)-1]); {
		stretch = stretch[:len(stretch)-1]
	}
	e := weigh(stretch)
	c := Change{Curve: j.name, FromBytes: stretch[0].bytes, ToBytes: stretch[len(stretch)-1].bytes, Verdict: found.verdict, Ratio: math.Exp(e.shift)}
	if e.testable() {
		reach := e.reach(0.025)
		c.Low, c.High = math.Exp(e.shift-reach), math.Exp(e.shift+reach)
	}
	if floor, moved := e.movedFloor(); moved && c.Verdict == MachineChanged {
		c.Floor, c.FloorRatio = floorNames[floor], math.Exp(e.floorShift(floor))
	}
	// What is left beside a stronger finding may be too small to mention.
	return c, found.direction*e.shift >= j.minEffect
}
