// Package coll benchmarks the collectives under each of their algorithms, and
// sets them against one-sided ways to do the same jobs.
package coll

import (
	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/mpi"
)

// Collective is a collective operation that can be measured.
type Collective struct {
	Name string // as in [mpi.Collectives]
	// Prepare makes the buffers for the point's Bytes and Ranks.
	Prepare func(b *harness.B) Call

	doc     string
	element int // 0 if it moves no data
	// vectors and arrays count a rank's buffers: those of one block, and those with a block for each rank.
	vectors, arrays   int
	rooted, onRequest bool
}

// Collectives lists them all.
var Collectives = []Collective{
	{Name: "barrier", Prepare: barrier, doc: "all ranks meet"},
	{Name: "bcast", Prepare: bcast, doc: "the root's vector to all", element: 1, vectors: 1, rooted: true},
	{Name: "reduce", Prepare: reduce, doc: "a float32 sum to the root", element: floatBytes, vectors: 2, rooted: true},
	{Name: "allreduce", Prepare: allreduce, doc: "a float32 sum to all", element: floatBytes, vectors: 2},
	{Name: "reduce_scatter", Prepare: reduceScatter, doc: "a block of a float32 sum to each", element: floatBytes, vectors: 1, arrays: 1},
	{Name: "gather", Prepare: gather, doc: "a block from each to the root", element: 1, vectors: 1, arrays: 1, rooted: true},
	{Name: "scatter", Prepare: scatter, doc: "a block from the root to each", element: 1, vectors: 1, arrays: 1, rooted: true},
	{Name: "allgather", Prepare: allgather, doc: "a block from each to all", element: 1, vectors: 1, arrays: 1},
	{Name: "alltoall", Prepare: alltoall, doc: "a block from each to each", element: 1, arrays: 2},
	{Name: "scan", Prepare: scan, doc: "a float32 sum over the ranks up to each", element: floatBytes, vectors: 2, onRequest: true},
	{Name: "exscan", Prepare: exscan, doc: "a float32 sum over the ranks below each", element: floatBytes, vectors: 2, onRequest: true},
	{Name: "reduce_scatterv", Prepare: reduceScatterv, doc: "reduce_scatter with counts", element: floatBytes, vectors: 1, arrays: 1, onRequest: true},
	{Name: "gatherv", Prepare: gatherv, doc: "gather with counts", element: 1, vectors: 1, arrays: 1, rooted: true, onRequest: true},
	{Name: "scatterv", Prepare: scatterv, doc: "scatter with counts", element: 1, vectors: 1, arrays: 1, rooted: true, onRequest: true},
	{Name: "allgatherv", Prepare: allgatherv, doc: "allgather with counts", element: 1, vectors: 1, arrays: 1, onRequest: true},
	{Name: "alltoallv", Prepare: alltoallv, doc: "alltoall with counts", element: 1, arrays: 2, onRequest: true},
}

// HasSize reports whether the collective moves data.
func (c Collective) HasSize() bool { return c.element > 0 }

// Memory returns the bytes of buffers that all ranks of a point have together.
func (c Collective) Memory(p results.Point) float64 {
	return float64(p.Ranks) * float64(c.vectors+c.arrays*p.Ranks) * float64(p.Bytes)
}

// Suite is the suite "coll".
var Suite = &harness.Suite{Name: "coll", Doc: "collectives, under each of their algorithms", Benches: benches()}

var (
	defaultSizes = []int{8, 256, 4 << 10, 64 << 10, 1 << 20}

	formAxis = harness.Choice("form", "the way to do the benchmark's job",
		func(p *results.Point) *string { return &p.Form }, blocking, nonblocking, persistent)
	timingAxis = harness.Choice("timing", "calls back to back, or each alone after a barrier",
		func(p *results.Point) *string { return &p.Timing }, backToBack, isolated)
)

func benches() []harness.Bench {
	var calls, overlaps []harness.Bench
	for _, c := range Collectives {
		call := c.bench(formAxis, timingAxis)
		call.Name, call.Doc, call.Run, call.OnRequest = c.Name, c.doc, c.measure, c.onRequest
		calls = append(calls, call)

		overlap := c.bench()
		overlap.Name, overlap.Run, overlap.OnRequest = "i"+c.Name, c.measureOverlap, true
		overlap.Doc = "how much of a non-blocking " + c.Name + " computation hides"
		overlaps = append(overlaps, overlap)
	}
	return append(append(calls, distribute, putAlltoall), overlaps...)
}

func (c Collective) bench(axes ...harness.Axis) harness.Bench {
	bench := harness.Bench{
		Axes: append(axes, c.algoAxis(), harness.Buffers), Sizes: defaultSizes, Element: c.element, Memory: c.Memory,
		Skip: c.cannotServe,
	}
	if !c.HasSize() {
		bench.Sizes, bench.FixedSize = []int{0}, true
	}
	return bench
}

// cannotServe reports whether the point's algorithm is refused: on its transport, or else on all.
func (c Collective) cannotServe(p results.Point) bool {
	call := c.caseOf(p)
	for _, call.Transport = range []mpi.Transport{mpi.Shm, mpi.TCP, mpi.Mixed} {
		if p.Transport != "" && p.Transport != string(call.Transport) {
			continue
		}
		if _, err := new(mpi.Profile).Explain(call, p.Ranks, false, options(p)...); err == nil {
			return false
		}
	}
	return true
}

func (c Collective) algoAxis() harness.Axis {
	names := []string{results.Auto}
	for _, algorithm := range harness.Must(mpi.Algorithms(c.Name)) {
		names = append(names, algorithm.Name)
	}
	return harness.Axis{
		Flag: "algo", Usage: "a collective's algorithm; auto is what a program gets", Names: names, Default: names,
		Set: func(p *results.Point, name string) error {
			p.Algo, p.Auto = name, results.FlagOf(name == results.Auto)
			return nil
		},
	}
}
