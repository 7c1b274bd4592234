package model

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/simulate"
)

func near(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance*want }

// noisy samples a curve from 1 B to 16 MiB, densely enough to place a break within 5%.
func noisy(curve simulate.Curve, seed uint64) (samples []sample) {
	random := rand.New(rand.NewPCG(seed, 0))
	for bytes := 1; bytes <= 16<<20; bytes += max(1, bytes/40) {
		samples = append(samples, sample{bytes, curve.At(bytes) * (1 + 0.03*random.NormFloat64())})
	}
	return samples
}

func TestPlantedCurvesAreRecovered(t *testing.T) {
	for name, planted := range map[string]simulate.Curve{
		"one line": simulate.Line(1.5, 1e-4),
		"a jump":   {{Alpha: 0.2, Beta: 4e-4}, {From: 4096, Alpha: 3, Beta: 1e-4}},
		"two jumps": {
			{Alpha: 0.1, Beta: 1e-3}, {From: 500, Alpha: 1, Beta: 3e-4}, {From: 65536, Alpha: 30, Beta: 6e-5},
		},
	} {
		for seed := range uint64(20) {
			got := piecewise(noisy(planted, seed))
			if !slices.EqualFunc(got, planted, func(g, want simulate.Piece) bool {
				return near(g.Alpha, want.Alpha, 0.05) && near(g.Beta, want.Beta, 0.05) &&
					(want.From == 0 || near(float64(g.From), float64(want.From), 0.05))
			}) {
				t.Errorf("%s, seed %d: got %v, want %v", name, seed, got, planted)
			}
		}
	}
}

func sweep(bench string, curve simulate.Curve, sizes ...int) (records []results.Record) {
	for _, bytes := range sizes {
		p := results.Point{Suite: "p2p", Bench: bench, Ranks: 2, Transport: "shm", Buffers: "heap", Bytes: bytes}
		if !strings.HasPrefix(bench, "local") && bench != flopBench {
			p.Protocol = "auto"
		}
		records = append(records, results.Record{Point: p, MedianUS: curve.At(bytes), Extras: results.Extras{FloorLineUS: 0.05}})
	}
	return records
}

var sizes = []int{0, 8, 64, 512, 4 << 10, 32 << 10, 256 << 10, 1 << 20}

func TestBreakIsWhereLinesCross(t *testing.T) {
	bent := simulate.Curve{{Alpha: 1, Beta: 1e-3}, {From: 3000, Alpha: 3.7, Beta: 1e-4}}
	if got := Of(sweep(latencyBench, bent, sizes...))[0].Fits[0]; len(got.Curve) != 2 || got.Curve[1].From != 3000 || got.WorstError > 1e-6 {
		t.Errorf("got %v, off by %v", got.Curve, got.WorstError)
	}
}

func TestAnySweepGivesUsableCosts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for _, n := range []int{3, 4, 7, 30, 3 * mostSizes} {
		var records []results.Record
		for i := range n {
			records = append(records, sweep(latencyBench, simulate.Line(math.Exp(3*random.NormFloat64()), 0), i*i)...)
		}
		fit := Of(records)[0].Fits[0]
		for i, piece := range fit.Curve {
			if usable := piece.Alpha >= 0 && piece.Beta >= 0 && piece.Alpha+piece.Beta > 0; !usable || fit.Range(i) == "" {
				t.Errorf("%d sizes: piece %+v", n, piece)
			}
		}
	}
}

func fullRun() []results.Record {
	return slices.Concat(
		sweep(latencyBench, simulate.Line(1, 1e-3), sizes...), sweep(gapBench, simulate.Line(0.4, 5e-4), sizes...),
		sweep(swapBench, simulate.Line(2, 2e-3), sizes...), sweep(callBench, simulate.Line(0.25, 1e-4), sizes...),
		sweep(sumBench, simulate.Line(0.05, 2e-4), sizes...), sweep(flopBench, simulate.Line(0.001, 0), 4096),
		sweep(sendBench, simulate.Line(0.1, 0), 8), sweep(recvBench, simulate.Line(0.2, 0), 8))
}

func TestSentences(t *testing.T) {
	text := strings.Join(Sentences(fullRun()), "\n")
	for _, want := range []string{
		"1.00 µs + n / 1.00 GB/s (0 B to 1 MiB)", "1,000 for 0 B",
		"L = 700 ns, o = 100 ns to send and 200 ns to receive, g = 400 ns, G = 0.500 ns a byte",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
	if got := Sentences(sweep(latencyBench, simulate.Line(1, 0), 8, 64, 64)); got != nil {
		t.Errorf("two sizes gave %q", got)
	}
}

func TestSettingsAreFittedApart(t *testing.T) {
	forced := sweep(latencyBench, simulate.Line(9, 1e-3), sizes...)
	for i := range forced {
		forced[i].Protocol = "rendezvous"
	}
	models := Of(append(forced, fullRun()...))
	plain := Plainest(models)
	if len(models) != 2 || plain.Name != "auto protocol" || !near(plain.Machine().OneWay.At(0), 1, 1e-6) || !slices.Equal(plain.Missing(), []string{echoBench}) {
		t.Errorf("%d models; the plainest is %q and lacks %v", len(models), plain.Name, plain.Missing())
	}
}

func TestTrials(t *testing.T) {
	m := Of(fullRun())[0]
	measured := func(algo string, auto results.Flag) results.Record {
		return results.Record{MedianUS: 5, Extras: results.Extras{FloorLineUS: 0.17}, Point: results.Point{
			Suite: "coll", Bench: "allreduce", Form: "blocking", Algo: algo, Auto: auto, Ranks: 2, Bytes: 1000, Transport: "shm",
		}}
	}
	records := []results.Record{measured("shm", results.No), measured("ring", results.Yes), measured("recursive_doubling", results.No)}
	trials, err := Try(new(m.Machine()), records)
	const call, swap, sum = 0.25, 4, 0.2
	if err != nil || len(trials) != 1 || !near(trials[0].US, call+swap+sum, 1e-6) {
		t.Fatalf("got %+v, %v", trials, err)
	}
	var out strings.Builder
	if err := WriteTrials(&out, trials); err != nil || !strings.Contains(out.String(), "Median error: 11.0%") {
		t.Errorf("%v:\n%s", err, &out)
	}
	if got := m.Mismatches(records); len(got) != 1 || !strings.Contains(got[0], "machine changed") {
		t.Errorf("a moved floor gave %q", got)
	}
	if got := m.Mismatches(fullRun()); got != nil {
		t.Errorf("the same floor gave %q", got)
	}
}
