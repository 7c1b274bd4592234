package harness_test

import (
	"context"
	"errors"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/results"
)

// trial is a suite that reports on the processes that run it.
var trial = &harness.Suite{
	Name:    "trial",
	Options: []harness.Option{{Flag: "place", Default: "here"}},
	Benches: []harness.Bench{
		{Name: "witness", Run: func(b *harness.B) {
			b.Pattern, b.Cache, b.Depth = os.Getenv("TRIAL"), b.Option("place"), os.Getpid()
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			harness.Buffer[byte](b, 8<<20) // enough to start a collection, were that allowed
			b.Isolated = true
			b.Measure(b.Idle)
			if runtime.ReadMemStats(&after); after.NumGC != before.NumGC || before.HeapAlloc >= 8<<20 {
				harness.Check(errors.New("the collector ran in a point, or not between points"))
			}
		}},
		{Name: "corrupt", Run: func(b *harness.B) {
			data, buf := harness.Data[byte](0), harness.Buffer[byte](b, b.Bytes)
			data.Expect(b, buf)
			b.Measure(func() {
				for b.Loop() {
					data.Fill(buf)
					buf[5] += byte(b.Rank)
				}
			})
		}},
	},
}

func deadline(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return ctx
}

func witnesses(ranks, count int) []results.Point {
	var points []results.Point
	for i := range count {
		points = append(points, results.Point{Suite: "trial", Bench: "witness", Ranks: ranks, Threads: i, Bytes: 64})
	}
	return points
}

func TestLaunchesAreFreshShuffledAndGetTheEnvironment(t *testing.T) {
	const each = 12
	measurements, err := harness.Catalog{trial}.Run(deadline(t), harness.Plan{
		Points: slices.Concat(witnesses(1, each), witnesses(2, 1)), Effort: harness.Quick, Env: []string{"TRIAL=set"},
	})
	if err != nil || len(measurements) != 2*(each+1) {
		t.Fatalf("%d measurements, %v", len(measurements), err)
	}
	processes, orders := map[int]bool{}, map[int]string{}
	for _, m := range measurements {
		processes[m.Depth] = true
		if m.Ranks == 1 {
			orders[m.Launch] += strconv.Itoa(m.Threads) + " "
		}
		if m.Pattern != "set" || m.Cache != "here" || m.Transport != "shm" || len(m.SamplesUS) != harness.Quick.Samples ||
			m.FloorCopyUS <= 0 || (m.FloorLineUS > 0) != (m.Ranks > 1) {
			t.Errorf("got %+v", m)
		}
	}
	if len(processes) != 4 || orders[1] == orders[2] {
		t.Errorf("first ranks %v; orders %v", processes, orders)
	}
}

func TestCancellingKeepsFinishedPointsAndCleansUp(t *testing.T) {
	ctx, cancel := context.WithCancel(deadline(t))
	defer cancel()
	prepared, cleaned := *trial, false
	prepared.Prepare = func(_ []results.Point, options map[string]string) (func() error, error) {
		options["place"] += "/scratch"
		return func() error { cleaned = true; return nil }, nil
	}
	measurements, err := harness.Catalog{&prepared}.Run(ctx, harness.Plan{
		Points: witnesses(1, 5000), Options: map[string]string{"place": "there"}, Watch: func(harness.Progress) { cancel() },
	})
	if !errors.Is(err, context.Canceled) || len(measurements) == 0 || len(measurements) >= 5000 || !cleaned {
		t.Fatalf("%d measurements, cleaned %v, %v", len(measurements), cleaned, err)
	}
	if got := measurements[0].Cache; got != "there/scratch" {
		t.Errorf("ranks saw the option %q", got)
	}
}

func TestACorruptedByteFailsTheRun(t *testing.T) {
	measurements, err := harness.Catalog{trial}.Run(deadline(t), harness.Plan{
		Points: []results.Point{{Suite: "trial", Bench: "corrupt", Ranks: 2, Bytes: 4096}},
	})
	for _, want := range []string{"rank 1", "trial corrupt, 4 KiB", "validation failed", "element 5 of 4096"} {
		if err == nil || !strings.Contains(err.Error(), want) || len(measurements) > 0 {
			t.Errorf("got %d measurements and %v, want only %q", len(measurements), err, want)
		}
	}
}
