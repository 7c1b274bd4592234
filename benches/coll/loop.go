package coll

import (
	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/mpi"
)

// The forms of a call, and the ways to time it.
const (
	blocking    = "blocking"
	nonblocking = "nonblocking"
	persistent  = "persistent"

	backToBack = "loop"
	isolated   = "isolated"
)

// NextRank moves on by one rank round the ring, without dividing.
func NextRank(rank, ranks int) int {
	if rank+1 == ranks {
		return 0
	}
	return rank + 1
}

// options returns what a program would pass to get the point's algorithm: for auto, nothing.
func options(p results.Point) []mpi.Option {
	if p.Auto == results.Yes {
		return nil
	}
	return []mpi.Option{mpi.Algorithm(p.Algo)}
}

func (c Collective) caseOf(p results.Point) mpi.Case {
	return mpi.Case{Collective: c.Name, Bytes: p.Bytes, NonBlocking: p.Form != blocking}
}

// begin makes the point's call, and records the algorithm that it runs.
func (c Collective) begin(b *harness.B) (Call, []mpi.Option) {
	opts := options(b.Point)
	b.Algo = harness.Must(b.World.Explain(c.caseOf(b.Point), opts...)).Algorithm
	b.Multiple, b.Isolated = b.Ranks, b.Timing == isolated
	return c.Prepare(b), opts
}

// verifyEachRoot checks single calls. In a loop, the next call would hide one that did nothing.
func verifyEachRoot(b *harness.B, call Call, step func(root int, opts ...mpi.Option) error, opts []mpi.Option) {
	for root := range b.Ranks {
		harness.Check(call.Verify(root, func() error { return step(root, opts...) }))
	}
}

func (c Collective) measure(b *harness.B) {
	call, opts := c.begin(b)
	step, ranks := call.Run, b.Ranks
	switch b.Form {
	case nonblocking:
		step = call.startAndWait
	case persistent:
		operations := make([]*mpi.Persistent, ranks)
		for root := range operations {
			if root == 0 || c.rooted {
				operations[root] = harness.Must(call.init(root, opts...))
			} else {
				operations[root] = operations[0]
			}
		}
		step = func(root int, _ ...mpi.Option) error { return wait(operations[root].Start()) }
	}
	verifyEachRoot(b, call, step, opts)
	b.Measure(func() {
		for root := 0; b.Loop(); root = NextRank(root, ranks) {
			harness.Check(step(root, opts...))
		}
	})
}

func (c Collective) measureOverlap(b *harness.B) {
	call, opts := c.begin(b)
	verifyEachRoot(b, call, call.startAndWait, opts)
	var request mpi.Request
	root := 0 // a batch is whole turns of the root, so every pass starts here
	b.MeasureOverlap(func() { request = call.start(root, opts...) }, func() {
		harness.Check(wait(request))
		root = NextRank(root, b.Ranks)
	})
}

func (c Call) startAndWait(root int, opts ...mpi.Option) error { return wait(c.start(root, opts...)) }

func wait(request mpi.Request) error {
	_, err := request.Wait()
	return err
}
