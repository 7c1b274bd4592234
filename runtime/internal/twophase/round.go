package twophase

import (
	"slices"

	"github.com/gobench/gobench/runtime/internal/shape"
	"github.com/gobench/gobench/runtime/internal/store"
	"github.com/gobench/gobench/runtime/mpi"
)

// maxRuns bounds the description that a rank sends in one round. A round ends early where any
// rank would need more.
const maxRuns = 16 << 10

// finished is the next offset of a rank that has nothing left.
const finished = store.MaxOffset

// header is what a rank tells each other rank at the start of a round.
type header struct {
	runs, bytes int         // that it has in the other's stripe
	bounds      store.Range // of those
	next        int         // its first offset after this round
	failed      bool
}

// parcel is this rank's part of one stripe.
type parcel struct {
	store.Transfer
	owner  int
	runs   []shape.Run // from the start of the stripe
	packed []byte
}

// round is one stripe for each aggregator. Its slices are kept from call to call.
type round struct {
	parcels []parcel
	runs    []shape.Run
	in, out []header

	// The rest is about the stripe that this rank aggregates.
	base   int
	wanted store.Range // empty if no rank has a part in it
	image  []byte
	cover  cover
}

// plan takes the round that begins at a file offset out of the rest of the transfer, and tells
// the aggregators about it. It returns where the next one begins. If a rank has failed, this
// round is empty and the last.
func (x *Exchange) plan(r *round, rest *store.Transfer, offset int) (next int, err error) {
	stripes := x.domains.Round(offset)
	x.end[0] = describable(*rest, stripes.End)
	if err := mpi.Allreduce(x.comm, x.end, x.end, mpi.Min); err != nil {
		return 0, err
	}
	r.describe(rest.CutBelow(x.end[0]), x.domains)
	next = finished
	if rest.Len > 0 {
		next = rest.View.Offset(rest.At)
	}
	for rank := range r.out {
		r.out[rank].next, r.out[rank].failed = next, x.failure != nil
	}
	if err := mpi.Alltoall(x.comm, r.in, r.out); err != nil {
		return 0, err
	}
	r.wanted = store.Range{}
	if slices.ContainsFunc(r.in, func(h header) bool { return h.failed }) {
		r.dropParcels()
		return finished, nil
	}
	for _, h := range r.in {
		next, r.wanted = min(next, h.next), r.wanted.Union(h.bounds)
	}
	r.base = x.domains.Round(r.wanted.Start).Start
	return next, nil
}

// describable returns the offset, at most end, below which a transfer has no more than maxRuns runs.
func describable(t store.Transfer, end int) int {
	head, runs := t.CutBelow(end), 0
	head.Runs(0, func(r shape.Run) bool {
		if runs++; runs > maxRuns {
			end = r.Offset
		}
		return runs <= maxRuns
	})
	return end
}

// describe cuts this rank's part of the round into parcels.
func (r *round) describe(t store.Transfer, d Domains) {
	r.dropParcels()
	r.runs = r.runs[:0]
	clear(r.out)
	for t.Len > 0 {
		base, first := d.Round(t.View.Offset(t.At)).Start, len(r.runs)
		p := parcel{Transfer: t.CutBelow(base + d.Buffer), owner: d.Owner(base)}
		p.Runs(base, func(run shape.Run) bool {
			r.runs = append(r.runs, run)
			return true
		})
		p.runs = r.runs[first:]
		r.parcels = append(r.parcels, p)
		r.out[p.owner] = header{runs: len(p.runs), bytes: p.Len, bounds: p.Bounds()}
	}
}

// dropParcels also lets go of the caller's memory.
func (r *round) dropParcels() {
	clear(r.parcels)
	r.parcels = r.parcels[:0]
}

// access reads or writes this rank's stripe.
func (r *round) access(file *store.Store, write bool) error {
	if write {
		return file.MoveImage(r.image, r.base, r.cover.parts, true)
	}
	whole := func(yield func(store.Range) bool) {
		yield(store.Range{Start: r.wanted.Start - r.base, End: r.wanted.End - r.base})
	}
	return file.MoveImage(r.image, r.base, whole, false)
}
