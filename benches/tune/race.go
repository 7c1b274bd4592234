package tune

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/montanaflynn/stats"
)

const (
	// One sample can be a stall, so no entrant is judged on fewer than fewestRounds.
	fewestRounds = 2
	mostRounds   = 40

	// tieRatio is a lead too small to leave the default for.
	tieRatio = 1.05
	// clearRatio is a lead that one launch to the contrary does not undo.
	clearRatio = 1.25
	// nearRatio is a lead that earns a place in the final.
	nearRatio = 1.02
	// challengers is how many go on to the final, since noise may have swapped the first two.
	challengers = 2
)

// race returns the cost of each entrant as a multiple of entrant 0's.
//
// A round takes one sample of every entrant that is still in, and only samples
// of one round are ever compared, so the machine may change speed between
// rounds. Losers drop out as the evidence grows. All ranks run the same race,
// provided that sample and hasTime give them the same answers.
func race(entrants int, sample func(entrant int) float64, hasTime func() bool) []float64 {
	random := rand.New(rand.NewPCG(1, uint64(entrants)))
	times := make([][]float64, entrants)
	running := random.Perm(entrants)
	leader := 0
	for round := 1; round <= fewestRounds || round <= mostRounds && hasTime(); round++ {
		random.Shuffle(len(running), func(i, j int) { running[i], running[j] = running[j], running[i] })
		for _, e := range running {
			times[e] = append(times[e], sample(e))
		}
		leader = leaderOf(times, running)
		// Entrant 0 runs on even when it is beaten: it is the unit of cost.
		running = slices.DeleteFunc(running, func(e int) bool { return e != 0 && beaten(times[e], times[leader]) })
		if len(running) == 1 || len(running) == 2 && round > 2*fewestRounds && beaten(times[0], times[leader]) {
			break
		}
	}
	costs := make([]float64, entrants)
	unit := median(ratios(times[0], times[leader]))
	for e := range costs {
		costs[e] = median(ratios(times[e], times[leader])) / unit
	}
	return costs
}

// leaderOf returns the running entrant whose worst showing against another is the best.
func leaderOf(times [][]float64, running []int) int {
	leader, least := 0, math.Inf(1)
	for _, e := range running {
		worst := 0.0
		for _, rival := range running {
			worst = max(worst, median(ratios(times[e], times[rival])))
		}
		if worst < least {
			leader, least = e, worst
		}
	}
	return leader
}

// beaten reports whether three rounds in four were lost, by a margin that shrinks as rounds add up.
func beaten(times, leader []float64) bool {
	rounds := len(times)
	if rounds < fewestRounds {
		return false
	}
	lost := ratios(times, leader)
	slices.Sort(lost)
	return lost[(rounds-1)/4] > nearRatio+2/float64(rounds*rounds)
}

// ratios divides each of a by its counterpart in b, which may be longer.
func ratios(a, b []float64) []float64 {
	quotients := make([]float64, len(a))
	for i := range a {
		quotients[i] = a[i] / b[i]
	}
	return quotients
}

func median(values []float64) float64 {
	m, _ := stats.Median(values) // NaN without values
	return m
}

// geomean is 1 without values. It sums logarithms, as a product of many ratios can overflow.
func geomean(values []float64) float64 {
	mean := 0.0
	for _, v := range values {
		mean += math.Log(v) / float64(len(values))
	}
	return math.Exp(mean)
}

// finalists returns the first seeded entrants, and the best of the others that
// beat entrant 0. All keep their order.
func finalists(costs []float64, seeded int) []int {
	var final []int
	for e, cost := range costs {
		ahead := 0
		for _, other := range costs[seeded:] {
			if other < cost {
				ahead++
			}
		}
		if e < seeded || ahead < challengers && cost*nearRatio < 1 {
			final = append(final, e)
		}
	}
	return final
}

// winner takes each entrant's cost in each launch. An earlier entrant keeps its place on a tie.
func winner(costs [][]float64) int {
	holder := 0
	for e := range costs {
		if confirmed(ratios(costs[holder], costs[e])) {
			holder = e
		}
	}
	return holder
}

// confirmed judges a challenger by its gain in each launch.
func confirmed(gains []float64) bool {
	return median(gains) > tieRatio && slices.Min(gains) > 1 || min(median(gains), geomean(gains)) > clearRatio
}
