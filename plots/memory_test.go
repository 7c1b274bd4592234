package plots

import (
	"slices"
	"testing"

	"github.com/gobench/gobench/results"
)

func TestMemoryFiguresShowSpeedUpAndCaches(t *testing.T) {
	var records []results.Record
	for _, threads := range []int{1, 4} {
		for _, size := range []int{1 << 10, 1 << 20} {
			records = append(records, results.Record{
				Point:  results.Point{Suite: "mem", Bench: "read", Threads: threads, Bytes: size},
				Extras: results.Extras{CacheBytes: [3]int{32 << 10, 512 << 10, 32 << 20}}, MedianUS: 1, MBPerS: float64(size * (threads + 1)),
			})
		}
	}
	chart := &results.Charts(records)[0]
	if got, ok := speedUp(chart)[0].of(&records[3]); !ok || got.value != 2.5 {
		t.Errorf("the speed-up is %v, want 2.5", got.value)
	}
	if got := speedUp(&results.Charts(records[:2])[0]); got != nil {
		t.Error("one thread alone got a speed-up")
	}
	got, want := cacheMarks(chart, newSweep(chart.X, records)), []cacheMark{{1, 32 << 10}, {2, 512 << 10}}
	if !slices.Equal(got, want) {
		t.Errorf("the marks are %v, want %v", got, want)
	}
}

func TestAllPairsMakeOneFigureAndOneTable(t *testing.T) {
	const cpus = 130
	var records []results.Record
	for a := range cpus {
		for b := range a {
			records = append(records, results.Record{
				Point: results.Point{Suite: "mem", Bench: "core_to_core", CPUs: results.CPUPair(a, b)}, MedianUS: float64(a + b),
			})
		}
	}
	if figures, err := plan(records); err != nil || len(figures) != 1 || len(figures[0].panels) != 1 {
		t.Errorf("got %d figures and %v, want one map", len(figures), err)
	}
	tables, want := results.Tables(records), []string{"0", "1.00 µs to CPU 1 ", "65.0 µs to CPU 65 ", "129 µs to CPU 129 "}
	if len(tables) != 1 || len(tables[0].Rows) != 1+cpus || !slices.Equal(tables[0].Rows[1], want) {
		t.Errorf("got %d tables, beginning %q", len(tables), tables[0].Rows[1])
	}
}
