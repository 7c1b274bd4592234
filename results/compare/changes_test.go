package compare

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gobench/gobench/results"
)

// machine makes up runs. Its cores move between sharing a cache and not, which
// triples small transfers; a launch has its own luck on each curve; and some
// points meet an interruption.
type machine struct {
	curves, sizes, launches int
	farShare                float64 // of the time in which no cache is shared
	slowdown                func(curve, size int) float64
}

var usual = machine{curves: 20, sizes: 12, launches: 5, farShare: 0.5}

func (m machine) run(random *rand.Rand) (run []results.Measurement) {
	jitter := func(deviation float64) float64 { return math.Exp(deviation * random.NormFloat64()) }
	drift, far := jitter(0.01), random.Float64() < m.farShare
	for launch := 1; launch <= m.launches; launch++ {
		luck, shared := make([]float64, m.curves), jitter(0.015)
		for curve := range luck {
			luck[curve] = drift * shared * jitter(0.025)
		}
		for _, at := range random.Perm(m.curves * m.sizes) {
			curve, size := at/m.sizes, at%m.sizes
			time, line := float64(1+size)*luck[curve]*jitter(0.04), 0.045*jitter(0.08)
			if far {
				time *= 3 - 2*float64(size)/float64(m.sizes)
			}
			if random.IntN(40) == 0 { // between the point and its floor
				far = random.Float64() < m.farShare
			}
			if far {
				line *= 3.8
			}
			if random.IntN(30) == 0 {
				time *= 1 + random.Float64()
			}
			if m.slowdown != nil {
				time *= m.slowdown(curve, size)
			}
			run = append(run, results.Measurement{
				Point:  results.Point{Suite: "p2p", Bench: fmt.Sprint("bench", curve), Ranks: 2, Bytes: 8 << size},
				Extras: results.Extras{FloorLineUS: line, FloorCopyUS: float64(1+size) * drift * jitter(0.03)},
				Launch: launch, SamplesUS: []float64{time},
			})
		}
	}
	return run
}

// slowed multiplies the times of the first curve, over a range of sizes.
func (m machine) slowed(factor float64, from, to int) machine {
	m.slowdown = func(curve, size int) float64 {
		if curve == 0 && size >= from && size <= to {
			return factor
		}
		return 1
	}
	return m
}

func trials(t *testing.T, count int, before, after machine) (all []Comparison) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	for range count {
		c, err := Measurements(before.run(random), after.run(random), DefaultMinEffect)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, c)
	}
	return all
}

func countWith(all []Comparison, verdict Verdict) (count int) {
	for _, c := range all {
		if len(c.With(verdict)) > 0 {
			count++
		}
	}
	return count
}

func TestABuildSeldomRegressesAgainstItself(t *testing.T) {
	for _, m := range []machine{usual, {curves: 1, sizes: 1, launches: 5, farShare: 0.5}, {curves: 4, sizes: 6, launches: 3, farShare: 0.3}} {
		if alarms := countWith(trials(t, 40, m, m), Regression); alarms > 2 {
			t.Errorf("%+v: %d false alarms in 40", m, alarms)
		}
	}
}

func TestTwoSpeedsThatNoFloorShowsAreNoise(t *testing.T) {
	m, coin := machine{curves: 8, sizes: 12, launches: 5}, rand.New(rand.NewPCG(3, 4))
	m.slowdown = func(int, int) float64 { return float64(1 + coin.IntN(2)) }
	all := trials(t, 40, m, m)
	if alarms := countWith(all, Regression); alarms > 2 {
		t.Errorf("%d false alarms in 40", alarms)
	}
	if !strings.Contains(all[0].String(), "The launches scatter") {
		t.Error(all[0])
	}
}

func TestASlowdownOfAQuarterIsCaughtAndMeasured(t *testing.T) {
	for _, sizes := range [][2]int{{0, 11}, {6, 11}} {
		caught, covered := 0, 0
		for _, c := range trials(t, 20, usual, usual.slowed(1.25, sizes[0], sizes[1])) {
			if found := c.With(Regression); len(found) > 0 && found[0].Curve == "p2p bench0" {
				if caught++; found[0].Low < 1.25 && 1.25 < found[0].High {
					covered++
				}
			}
		}
		t.Logf("sizes %v: caught %d of 20, and %d intervals hold the truth", sizes, caught, covered)
		if caught < 12 || covered < caught*3/4 {
			t.Fail()
		}
	}
}

func TestNeighbouringSizesBecomeOneChange(t *testing.T) {
	steady := machine{curves: 3, sizes: 12, launches: 9}
	for factor, verdict := range map[float64]Verdict{2: Regression, 0.5: Improvement} {
		for _, sizes := range [][2]int{{3, 7}, {5, 5}} {
			c := trials(t, 1, steady, steady.slowed(factor, sizes[0], sizes[1]))[0]
			if len(c.Changes) != 1 || c.Changes[0].Verdict != verdict || c.Changes[0].FromBytes != 8<<sizes[0] || c.Changes[0].ToBytes != 8<<sizes[1] {
				t.Errorf("%gx at sizes %v:\n%s", factor, sizes, c)
			}
		}
	}
}

func TestASmallChangeIsIgnoredHoweverCertain(t *testing.T) {
	m := machine{curves: 1, sizes: 8, launches: 60}
	if c := trials(t, 1, m, m.slowed(1.04, 0, 7))[0]; len(c.Changes) > 0 || strings.Contains(c.String(), "scatter") {
		t.Error(c)
	}
}

func TestAMovedFloorBlamesTheMachine(t *testing.T) {
	near := machine{curves: 4, sizes: 6, launches: 5}
	far := near
	far.farShare = 1
	all := trials(t, 10, near, far)
	if countWith(all, Regression) > 0 || countWith(all, MachineChanged) < 10 ||
		!strings.Contains(all[0].String(), "The machine changed between the runs: cache-line floor +2") {
		t.Error(all[0])
	}
}

func TestOneLaunchCannotBeJudged(t *testing.T) {
	m := machine{curves: 1, sizes: 4, launches: 1}
	c := trials(t, 1, m, m.slowed(3, 0, 3))[0]
	if len(c.Changes) != 1 || c.Changes[0].Verdict != Unjudged || !strings.Contains(c.String(), "Cannot judge noise at 4 of 4 points") {
		t.Error(c)
	}
}
