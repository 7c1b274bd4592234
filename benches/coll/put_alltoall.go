package coll

import (
	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/rma"
)

var putAlltoall = harness.Bench{
	Name: "put_alltoall", Doc: "a put to every rank and one fence, against Alltoall",
	Axes: []harness.Axis{harness.Buffers}, Sizes: defaultSizes,
	Memory: func(p results.Point) float64 { return Collective{arrays: 2}.Memory(p) },
}.WithForms(
	harness.Form{Name: "put_fence", Run: transposeByPuts},
	harness.Form{Name: "alltoall", Run: transposeByAlltoall},
)

func transposeByPuts(b *harness.B) {
	src, incoming := transposing(b)
	win := harness.Must(rma.Allocate[byte](b.World, len(src)))
	b.Cleanup(win.Free)
	result[byte]{dst: win.Local(), blocks: incoming}.expect(b)
	n, ranks := b.Bytes, b.Ranks
	b.Measure(func() {
		epoch := harness.Must(win.Fence())
		for b.Loop() {
			// Each rank starts at its own block, so that no target has all origins at once.
			for i, to := 0, b.Rank; i < ranks; i, to = i+1, NextRank(to, ranks) {
				harness.Check(epoch.Put(src[to*n:(to+1)*n], to, b.Rank*n))
			}
			epoch = harness.Must(win.Fence())
		}
	})
}

func transposeByAlltoall(b *harness.B) {
	call := alltoall(b)
	b.Measure(func() {
		for b.Loop() {
			harness.Check(call.Run(0))
		}
	})
}
