// Package rma is the suite of one-sided benchmarks: what a transfer costs under
// each way of synchronizing and on each kind of window.
package rma

import (
	"strconv"

	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/results"
)

const (
	wordBytes = 8
	// streamOps is how many operations the bandwidth benchmarks do for each synchronization.
	streamOps = 64
	maxOps    = 1 << 20
)

var (
	syncAxis = harness.Choice("sync", "how an operation is completed", func(p *results.Point) *string { return &p.Sync },
		"lock", "flush", "fence", "pscw", "flush_local", "lock_all").Defaulting("lock", "flush", "fence", "pscw")
	windowAxis = harness.Choice("window", "the kind of window", func(p *results.Point) *string { return &p.Window },
		"allocate", "create", "shared", "dynamic")
	opsAxis = harness.Count("ops-per-epoch", "operations for each synchronization",
		func(p *results.Point) *int { return &p.OpsPerEpoch }, maxOps)
	busyAxis = harness.Axis{
		Flag: "busy-target", Usage: "the target computes instead of waiting in the library",
		Names: []string{string(results.No), string(results.Yes)}, Default: []string{string(results.No)}, Bare: string(results.Yes),
		Set: func(p *results.Point, value string) error {
			p.BusyTarget = results.Flag(value)
			return nil
		},
	}

	singleAxes = []harness.Axis{syncAxis, windowAxis, opsAxis, busyAxis, harness.Buffers}
	streamAxes = []harness.Axis{syncAxis, windowAxis, busyAxis, harness.Buffers}
	twoWayAxes = []harness.Axis{syncAxis, windowAxis, harness.Buffers}
	pieceAxes  = []harness.Axis{syncAxis.Defaulting("flush"), windowAxis, busyAxis, harness.Buffers}

	singleSizes = []int{8, 64, 256, 1 << 10, 4 << 10, 16 << 10, 64 << 10, 256 << 10, 1 << 20}
	streamSizes = []int{8, 128, 1 << 10, 16 << 10, 128 << 10}
	pieceSizes  = []int{64, 1 << 10, 64 << 10}
	oneWord     = []int{wordBytes}
)

// Suite is the one-sided benchmarks.
var Suite = &harness.Suite{
	Name: "rma",
	Doc:  "one-sided transfers, by sync mode and window kind",
	Benches: []harness.Bench{
		single("put", "rank 0 writes to rank 1", put, singleSizes, 1),
		single("get", "rank 0 reads from rank 1", get, singleSizes, 1),
		single("acc", "rank 0 adds float64s to those of rank 1", accumulate, singleSizes, wordBytes),
		onRequest(single("get_acc", "acc that also fetches the old values", getAccumulate, singleSizes, wordBytes)),
		atomicWord("fop", "fetch and add of one int64", fetchAndAdd),
		atomicWord("cas", "compare and swap of one int64; every swap succeeds", compareAndSwap),
		stream("put_bw", "puts", putStream, streamAxes),
		stream("get_bw", "gets", getStream, streamAxes),
		onRequest(stream("put_bibw", "puts each way", putBothWays, twoWayAxes)),
		harness.Bench{
			Name: "put_strided", Doc: "every second float64, in one put with a layout or in a put for each",
			Axes: pieceAxes, Sizes: pieceSizes, Element: wordBytes, MinRanks: 2, Shares: shares,
			Memory: func(p results.Point) float64 { return 4 * float64(p.Bytes) },
		}.WithForms(
			harness.Form{Name: "layout", Run: putLayout},
			harness.Form{Name: "pieces", Run: putPieces}),
		harness.Bench{
			Name: "shared_update", Doc: "all ranks add into one shared table of 8 bytes or more",
			Sizes: []int{wordBytes, 4 << 10}, Element: wordBytes, Skip: func(p results.Point) bool { return p.Bytes == 0 },
			Shares: func(results.Point) bool { return true },
		}.WithForms(
			harness.Form{Name: "lock", Run: updateByLock},
			harness.Form{Name: "accumulate", Run: updateByAccumulate},
			harness.Form{Name: "atomic", Run: updateByAtomic}),
	},
}

// shares tells the points that need shared memory. A busy target of a passive
// epoch watches a shared word, since it must stay out of the library.
func shares(p results.Point) bool {
	return p.Window == "shared" || p.BusyTarget == results.Yes && p.Sync != "fence" && p.Sync != "pscw"
}

func single(name, doc string, run func(*harness.B), sizes []int, element int) harness.Bench {
	return harness.Bench{Name: name, Doc: doc, Run: run, Axes: singleAxes, Sizes: sizes, Element: element, MinRanks: 2, Shares: shares,
		Memory: func(p results.Point) float64 { return 3 * float64(p.OpsPerEpoch) * float64(p.Bytes) }}
}

func atomicWord(name, doc string, run func(*harness.B)) harness.Bench {
	bench := single(name, doc, run, oneWord, wordBytes)
	bench.FixedSize = true
	return bench
}

func stream(name, what string, run func(*harness.B), axes []harness.Axis) harness.Bench {
	return harness.Bench{Name: name, Doc: strconv.Itoa(streamOps) + " " + what + " for each synchronization",
		Run: run, Axes: axes, Sizes: streamSizes, MinRanks: 2, Shares: shares,
		Memory: func(p results.Point) float64 { return 4 * streamOps * float64(p.Bytes) }}
}

func onRequest(bench harness.Bench) harness.Bench {
	bench.OnRequest = true
	return bench
}
