package tune

import (
	"io"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/runtime/mpi"
)

// planted launches nothing: it races the costs of a model on a restless machine.
func planted(cost func(cell, choice) float64, transfer func(thresholds, int) float64) launcher {
	machine := newRestless(1)
	return func(_ int, limits thresholds, work order) (found [][]float64, _ error) {
		for _, h := range work.Heats {
			var model []float64
			if h.Cell.Collective == "" {
				model = []float64{1, transfer(limits, h.Cell.Bytes)}
			}
			for _, entrant := range h.Entrants {
				model = append(model, cost(h.Cell, entrant))
			}
			costs, _ := machine.race(model)
			found = append(found, costs)
		}
		return found, nil
	}
}

// crossing has a winner for short vectors and one for long ones, which differs when cores are shared.
func crossing(c cell, chosen choice) float64 {
	long := "ring"
	if c.Crowded {
		long = "reduce_bcast"
	}
	bytes := float64(c.Bytes)
	switch chosen.Algorithm {
	case "recursive_doubling":
		return 1000*float64(c.Ranks) + 2*bytes
	case long:
		return 5000*float64(c.Ranks) + bytes
	}
	return 9000*float64(c.Ranks) + 3*bytes
}

func quiet(only string, ranks ...int) Config {
	return Config{Budget: time.Minute, Only: []string{only}, Ranks: ranks, Stdout: io.Discard, Stderr: io.Discard}
}

func badProfile() *mpi.Profile {
	return &mpi.Profile{Rules: []mpi.Rule{
		{Collective: "allreduce", Algorithm: "rabenseifner", Segment: 64},
		{Collective: "bcast", Algorithm: "chain"},
	}}
}

func TestRulesHoldBetweenTheSamples(t *testing.T) {
	for name, old := range map[string]*mpi.Profile{"defaults": {}, "a bad table": badProfile()} {
		var standings []standing
		for _, ranks := range tuningRanks(8) {
			var cells []cell
			for _, size := range tuningSizes {
				cells = append(cells, cell{"allreduce", ranks, size, ranks > 8, mpi.Shm})
			}
			row, err := contest(planted(crossing, nil), cells, []*mpi.Profile{{}, old}, thresholds{}, time.Minute)
			if err != nil {
				t.Fatal(err)
			}
			standings = append(standings, row...)
		}
		tuned := &mpi.Profile{Rules: rulesFrom(standings, old.Rules)}
		var losses []float64
		for ranks := 2; ranks <= 40; ranks++ {
			for _, size := range append([]int{0, 1 << 30}, checkingSizes...) {
				c := cell{"allreduce", ranks, size, ranks > 8, mpi.Shm}
				auto, err := c.under(tuned)
				if err != nil {
					t.Fatal(err)
				}
				best := math.Inf(1)
				for _, entrant := range c.entrants(nil) {
					best = min(best, crossing(c, entrant))
				}
				losses = append(losses, crossing(c, auto)/best)
			}
		}
		if geomean(losses) > 1.03 || slices.Max(losses) > 1.5 {
			t.Errorf("from %s: the loss is %.3f, and %.2f at worst, with %v", name, geomean(losses), slices.Max(losses), tuned.Rules)
		}
	}
}

func TestTiesKeepTheDefaultAndOtherRulesStay(t *testing.T) {
	crowd := usableCores() + 2
	found, err := quiet("allreduce", crowd).tune(planted(func(cell, choice) float64 { return 1 }, nil), badProfile())
	if err != nil {
		t.Fatal(err)
	}
	tuned := found.profile()
	for c, want := range map[cell]*mpi.Profile{
		{Collective: "allreduce", Ranks: crowd, Bytes: 1000, Crowded: true}: {},
		{Collective: "allreduce", Ranks: 2, Bytes: 1000}:                    badProfile(),
		{Collective: "bcast", Ranks: 8, Bytes: 1000, Crowded: true}:         badProfile(),
	} {
		if got, want := harness.Must(c.under(tuned)), harness.Must(c.under(want)); got != want {
			t.Errorf("%v runs %v, not %v", c, got, want)
		}
	}
	if i := slices.IndexFunc(found.standings, func(s standing) bool { return s.winner() != s.finalists[0] }); i >= 0 {
		t.Errorf("%v left the default on a tie", found.standings[i].cell)
	}
}

func TestCheckFailsABadProfileAndPassesATunedOne(t *testing.T) {
	config, start := quiet("allreduce", 2), planted(crossing, nil)
	if err := config.check(start, badProfile()); err == nil {
		t.Error("the bad profile passed")
	}
	found, err := config.tune(start, badProfile())
	if err != nil {
		t.Fatal(err)
	}
	if err := config.check(start, found.profile()); err != nil {
		t.Error(err)
	}
}

func TestThresholdsFindThePlantedCrossings(t *testing.T) {
	best := thresholds{16 << 10, 128 << 10}
	for _, defaults := range []thresholds{{1 << 20, never}, best} {
		transfer := func(limits thresholds, size int) float64 {
			if limits == (thresholds{}) {
				limits = defaults
			}
			switch {
			case size <= limits.eager:
				return 1
			case size >= limits.singleCopy && size >= best.singleCopy:
				return 0.4
			case size >= limits.singleCopy || size <= best.eager:
				return 1.5
			}
			return 0.7
		}
		want := best
		if defaults == best {
			want = thresholds{}
		}
		if got, _, err := tuneThresholds(planted(nil, transfer), time.Minute); got != want || err != nil {
			t.Errorf("with defaults %v: got %v, %v; want %v", defaults, got, err, want)
		}
	}
}

func TestChecksAreOffTheGrid(t *testing.T) {
	for _, size := range checkingSizes {
		if slices.Contains(tuningSizes, size) {
			t.Errorf("size %d is sampled", size)
		}
	}
	for cores := 1; cores <= 300; cores++ {
		tuned := tuningRanks(cores)
		if !slices.IsSorted(tuned) || len(slices.Compact(slices.Clone(tuned))) < len(tuned) || tuned[0] != 2 {
			t.Errorf("%d cores: tuning takes %v", cores, tuned)
		}
		checked := checkingRanks(cores)[1:]
		if len(checked) == 0 || slices.ContainsFunc(checked, func(n int) bool { return slices.Contains(tuned, n) }) {
			t.Errorf("%d cores: tuning takes %v, and the check %v", cores, tuned, checked)
		}
	}
}
