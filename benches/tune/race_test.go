package tune

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// restless is a machine that now and then changes speed threefold, or stalls.
type restless struct {
	*rand.Rand
	slow bool
}

func newRestless(seed int) *restless { return &restless{Rand: rand.New(rand.NewPCG(uint64(seed), 0))} }

func (m *restless) time(cost float64) float64 {
	if m.IntN(40) == 0 {
		m.slow = !m.slow
	}
	if m.slow {
		cost *= 3
	}
	if m.IntN(30) == 0 {
		cost *= 5
	}
	return cost * math.Exp(0.04*m.NormFloat64())
}

// race also returns how many samples each entrant got.
func (m *restless) race(planted []float64) (costs []float64, samples []int) {
	samples = make([]int, len(planted))
	return race(len(planted), func(e int) float64 {
		samples[e]++
		return m.time(planted[e])
	}, func() bool { return true }), samples
}

const trials = 200

func TestRaceFindsThePlantedWinnerAndDropsLosersEarly(t *testing.T) {
	planted := []float64{1, 4, 1.1, 0.7, 9, 0.85, 2}
	right, onLosers := 0, 0
	for seed := range trials {
		costs, samples := newRestless(seed).race(planted)
		if slices.Min(costs) == costs[3] && math.Abs(costs[3]-0.7) < 0.07 {
			right++
		}
		onLosers += samples[1] + samples[4] + samples[6]
	}
	if right < trials*95/100 {
		t.Errorf("the winner and its cost were right in %d of %d races", right, trials)
	}
	if each := float64(onLosers) / 3 / trials; each > 3 {
		t.Errorf("clear losers got %.1f samples each", each)
	}
}

func TestRaceOutOfTimeStillTakesTwoRounds(t *testing.T) {
	samples := 0
	costs := race(2, func(e int) float64 { samples++; return float64(2 - e) }, func() bool { return false })
	if samples != 4 || !slices.Equal(costs, []float64{1, 0.5}) {
		t.Errorf("%d samples gave %v", samples, costs)
	}
}

func TestFinalists(t *testing.T) {
	for _, c := range []struct {
		costs  []float64
		seeded int
		want   []int
	}{
		{[]float64{1, 0.9, 0.5, 2, 0.7}, 1, []int{0, 2, 4}},
		{[]float64{1, 30, 0.99, 0.8}, 2, []int{0, 1, 3}},
		{[]float64{1, 1, 1.3}, 1, []int{0}},
	} {
		if got := finalists(c.costs, c.seeded); !slices.Equal(got, c.want) {
			t.Errorf("%v: got %v, want %v", c.costs, got, c.want)
		}
	}
}

func TestWinnerNeedsALeadThatHoldsUp(t *testing.T) {
	for _, c := range []struct {
		name          string
		second, third []float64
		want          int
	}{
		{"a small lead", []float64{0.97, 0.97, 0.97}, []float64{2, 2, 2}, 0},
		{"one lucky launch", []float64{0.1, 1, 1}, []float64{2, 2, 2}, 0},
		{"a lead that one launch reverses", []float64{0.9, 0.9, 1.1}, []float64{2, 2, 2}, 0},
		{"a wide lead and one odd launch", []float64{0.5, 0.5, 1.1}, []float64{2, 2, 2}, 1},
		{"challengers that tie", []float64{0.8, 0.8, 0.8}, []float64{0.79, 0.79, 0.79}, 1},
		{"a better second challenger", []float64{0.8, 0.8, 0.8}, []float64{0.7, 0.7, 0.7}, 2},
	} {
		if got := winner([][]float64{{1, 1, 1}, c.second, c.third}); got != c.want {
			t.Errorf("%s: got %d, want %d", c.name, got, c.want)
		}
	}
}
