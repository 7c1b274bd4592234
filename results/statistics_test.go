package results

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var putPoint = Point{Suite: "rma", Bench: "put", Sync: "lock", Ranks: 2, Bytes: 4096}

// launchesOf makes one measurement of putPoint for each list of samples.
func launchesOf(samples ...[]float64) []Measurement {
	var all []Measurement
	for i, s := range samples {
		all = append(all, Measurement{Point: putPoint, Launch: i + 1, SamplesUS: s, Volume: 4096, Extras: Extras{FloorLineUS: 0.05, FloorCopyUS: 0.04}})
	}
	return all
}

func TestAggregateTakesTheMedianOfMedians(t *testing.T) {
	got := Aggregate(launchesOf([]float64{1, 1, 1, 1, 900}, []float64{2}, nil, []float64{8, 4, 3}))
	want := Record{
		Point: putPoint, Extras: Extras{FloorLineUS: 0.05, FloorCopyUS: 0.04},
		MedianUS: 2, CILowUS: 1, CIHighUS: 4, Confidence: 75, MBPerS: 2048, Launches: 3, Spread: 4,
	}
	if !slices.Equal(got, []Record{want}) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if one := Aggregate(launchesOf([]float64{1, 2, 3}))[0]; one.CILowUS != 0 || one.CIHighUS != 0 || one.Confidence != 0 {
		t.Errorf("one launch has an interval: %+v", one)
	}
}

func TestIntervalCoversAsOftenAsItClaims(t *testing.T) {
	const trials = 4000
	random := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{2, 5, 9, 30} {
		covered, claimed := 0.0, 0.0
		for range trials {
			samples := make([][]float64, n)
			for i := range samples {
				samples[i] = []float64{random.ExpFloat64()} // skewed, with median ln 2
			}
			r := summarize(launchesOf(samples...))
			if claimed = r.Confidence; r.CILowUS <= math.Ln2 && math.Ln2 <= r.CIHighUS {
				covered += 100.0 / trials
			}
		}
		if math.Abs(covered-claimed) > 2 || (n > 5 && (claimed < 95 || claimed > 97)) {
			t.Errorf("%d launches: claims %.1f%%, covers %.1f%%", n, claimed, covered)
		}
	}
}

func TestWarningsNameWhatDisagrees(t *testing.T) {
	steady := func() []Measurement { return launchesOf([]float64{1}, []float64{1.2}) }
	if got := Warnings(steady()); len(got) != 0 {
		t.Errorf("steady launches: %q", got)
	}
	for want, disturb := range map[string]func(*Measurement){
		"50.0 ns in one and 170 ns": func(m *Measurement) { m.FloorLineUS = 0.17 },
		"a plain copy varied":       func(m *Measurement) { m.FloorCopyUS = 0.1 },
		"most (3.0x) at put":        func(m *Measurement) { m.SamplesUS[0] = 3 },
	} {
		launches := steady()
		disturb(&launches[1])
		if got := Warnings(launches); len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("got %q, want one warning with %q", got, want)
		}
	}
}

func TestUnits(t *testing.T) {
	got := []string{
		FormatBytes(0), FormatBytes(4097), FormatBytes(1 << 20), FormatBytes(400e6),
		FormatTime(0.0031), FormatTime(0.9996), FormatTime(2.5e6), FormatRate(12345),
	}
	if want := []string{"0 B", "4097 B", "1 MiB", "400 MB", "3.10 ns", "1.00 µs", "2.50 s", "12.3 GB/s"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
