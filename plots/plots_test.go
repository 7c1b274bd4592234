package plots

import (
	"bytes"
	"encoding/xml"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gobench/gobench/results"
)

// render writes the figures, checks that each file decodes, and returns the texts of each SVG by name.
func render(t *testing.T, records []results.Record) map[string][]string {
	t.Helper()
	dir := t.TempDir()
	paths, err := Write(dir, records)
	if err != nil {
		t.Fatal(err)
	}
	texts := map[string][]string{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil || filepath.Dir(path) != dir {
			t.Fatalf("%s: %v", path, err)
		}
		if name, isSVG := strings.CutSuffix(filepath.Base(path), ".svg"); isSVG {
			var svg struct {
				Texts []string `xml:"g>text"`
			}
			err = xml.Unmarshal(data, &svg)
			texts[name] = svg.Texts
		} else {
			_, err = png.Decode(bytes.NewReader(data))
		}
		if err != nil || bytes.Contains(data, []byte("NaN,")) {
			t.Errorf("%s is damaged: %v", path, err)
		}
	}
	return texts
}

func wantFigures(t *testing.T, got, want map[string][]string) {
	t.Helper()
	if len(got) != len(want) {
		t.Errorf("got %d figures, want %d: %q", len(got), len(want), got)
	}
	for name, texts := range want {
		for _, text := range texts {
			if !slices.Contains(got[name], text) {
				t.Errorf("%s lacks %q: %q", name, text, got[name])
			}
		}
	}
}

func TestEachKindOfFigure(t *testing.T) {
	wantFigures(t, render(t, append(rmaRecords("allocate"), collRecords(2, 8)...)), map[string][]string{
		"rma-put-latency":          {"0 B", "8 B", "1 KiB", "1 MiB", "100 ns", "pscw", "floor: one core's plain copy"},
		"rma-put-bandwidth":        {"10 GB/s", "allocate window, heap buffers, shm transport, 2 ranks, 1 op per epoch"},
		"rma-fop-latency":          {"fence", "floor: cache line between cores"},
		"coll-allreduce-latency":   {"auto", "ring", "2 ranks", "8 ranks"},
		"coll-allreduce-bandwidth": {"auto"},
		"coll-allreduce-winner":    {"recursive_doubling", "auto chose a clearly slower one"},
	})
}

func TestOddRecordsMakeSafeFigures(t *testing.T) {
	wantFigures(t, render(t, []results.Record{
		{Point: results.Point{Suite: "..", Bench: "../<a>"}, MedianUS: 1e-9},
		{Point: results.Point{Suite: "..", Bench: "/A", Bytes: 0}, MedianUS: 1},
		{Point: results.Point{Suite: "..", Bench: "/A", Bytes: 3}, MedianUS: 1e15, Extras: results.Extras{OverlapPercent: new(0.0), P99US: 2}},
	}), map[string][]string{
		"a-latency":   {".. ../<a>: latency"},
		"a-latency-2": {"0 B", "3 B"},
		"a-p99":       {"2 µs"},
		"a-overlap":   {"100%"},
	})
}

func TestNotesExplainBeatenFloorsAndWarnOfNoise(t *testing.T) {
	notes := func(us, spread float64) (text string) {
		figures, err := plan([]results.Record{{MedianUS: us, Launches: 5, Confidence: 93.75, Spread: spread, Extras: results.Extras{FloorLineUS: 1}}})
		if err != nil {
			t.Fatal(err)
		}
		for _, line := range figures[0].notes() {
			text += line.text + " "
		}
		return text
	}
	if got := notes(2, 1.1); got != "Medians of 5 launches. Bars are 93.8% confidence intervals. " {
		t.Errorf("a steady result above the floor: %q", got)
	}
	if got := notes(0.5, 3); !strings.Contains(got, beatenLineFloor) || !strings.Contains(got, "Warning: Launches disagree") {
		t.Errorf("a noisy result below the floor: %q", got)
	}
}

func TestAModeKeepsItsColour(t *testing.T) {
	colourOfFence := func(records []results.Record) any {
		charts := results.Charts(records)
		return newPalette(charts).ofMode(modeKey{charts[0].Across, "fence"}).colour
	}
	all := rmaRecords("allocate", "create")
	fewer := slices.DeleteFunc(slices.Clone(all), func(r results.Record) bool { return r.Sync == "lock" })
	if a, b := colourOfFence(all), colourOfFence(fewer); a != b || a == any(colours[0]) {
		t.Errorf("fence is %v, then %v", a, b)
	}
}

func TestTooManyCurvesAreRefused(t *testing.T) {
	var records []results.Record
	for i := range maxSeriesInPanel + 1 {
		records = append(records, results.Record{Point: results.Point{Algo: strconv.Itoa(i)}, MedianUS: 1})
	}
	if _, err := Write(t.TempDir(), records); err == nil || !strings.Contains(err.Error(), "the limit is") {
		t.Errorf("got %v", err)
	}
}
