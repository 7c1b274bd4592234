// Package twophase is collective file access. Ranks exchange their pieces with a few aggregators,
// each of which reads or writes long stretches of the file.
//
// The planner, in plan.go and cover.go, is pure: every rank gives it the same facts and gets the
// same answer.
package twophase

import (
	"cmp"
	"slices"

	"github.com/gobench/gobench/runtime/internal/store"
)

// The average piece lengths from which ranks do better each by itself.
const (
	localRead  = 2 << 10
	localWrite = 32 << 10
	remote     = 1 << 20
)

// Share is one rank's part in a collective call.
type Share struct {
	Bounds        store.Range
	Bytes, Pieces int
	Gain          store.Gain
	Write, Failed bool
}

// Interleaved reports whether the bounds of any two shares have a byte in common.
// It sorts the shares.
func Interleaved(shares []Share) bool {
	slices.SortFunc(shares, func(a, b Share) int { return cmp.Compare(a.Bounds.Start, b.Bounds.Start) })
	end := 0
	for _, s := range shares {
		if s.Bounds.Len() == 0 {
			continue
		}
		if s.Bounds.Start < end {
			return true
		}
		end = s.Bounds.End
	}
	return false
}

// Bounds returns the range that holds all the shares.
func Bounds(shares []Share) (all store.Range) {
	for _, s := range shares {
		all = all.Union(s.Bounds)
	}
	return all
}

// Pays reports whether two phases are faster than independent access. It may reorder the shares.
func Pays(shares []Share, local bool) bool {
	bytes, pieces, gain := 0, 0, store.Resident
	for _, s := range shares {
		if s.Bytes > 0 {
			bytes, pieces, gain = bytes+s.Bytes, pieces+s.Pieces, min(gain, s.Gain)
		}
	}
	long := remote
	switch span := Bounds(shares).Len(); {
	case gain == store.Resident:
		return false
	case gain == store.SparesCalls && bytes < span-span/16:
		return false // the gaps would leave an aggregator with a call for each piece
	case local && shares[0].Write:
		long = localWrite
	case local:
		long = localRead
	}
	return bytes/pieces < long && Interleaved(shares)
}

// Domains deals the file out to the aggregators in turn, in stripes of one buffer. A stripe is
// aligned, and has the same owner in every call. A round covers one stripe of each aggregator.
type Domains struct {
	Ranks, Buffer int
	Aggregators   []int // their ranks, from Spread
}

// Round returns the stripes of the round that begins with the one that holds a file offset.
func (d Domains) Round(offset int) store.Range {
	start := offset - offset%d.Buffer
	return store.Range{Start: start, End: start + len(d.Aggregators)*d.Buffer}
}

// Owner returns the rank that aggregates a file offset.
func (d Domains) Owner(offset int) int {
	return d.Aggregators[offset/d.Buffer%len(d.Aggregators)]
}
