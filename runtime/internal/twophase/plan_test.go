package twophase

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gobench/gobench/runtime/internal/shape"
	"github.com/gobench/gobench/runtime/internal/store"
)

func sharesOf(offsets, lengths []int) (shares []Share) {
	for i, offset := range offsets {
		shares = append(shares, Share{Bounds: store.Range{Start: offset, End: offset + lengths[i]}})
	}
	return shares
}

func TestInterleavedOnKnownTraps(t *testing.T) {
	for _, c := range []struct {
		offsets, lengths []int
		want             bool
	}{
		{[]int{0, 1, 2, 3}, []int{1024, 0, 4, 0}, true},
		{[]int{1, 1, 1, 1}, []int{1, 1, 1, 1}, true},
		{[]int{0, 1, 2, 3}, []int{4, 0, 0, 0}, false},
		{[]int{30, 20, 10, 0}, []int{10, 10, 10, 10}, false},
	} {
		if got := Interleaved(sharesOf(c.offsets, c.lengths)); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestInterleavedAgainstBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		var offsets, lengths []int
		var users [50]int
		for range 1 + random.IntN(6) {
			offset, length := random.IntN(40), random.IntN(8)
			offsets, lengths = append(offsets, offset), append(lengths, length)
			for i := range length {
				users[offset+i]++
			}
		}
		if got := Interleaved(sharesOf(offsets, lengths)); got != (slices.Max(users[:]) > 1) {
			t.Fatalf("offsets %v, lengths %v: got %v", offsets, lengths, got)
		}
	}
}

func TestPays(t *testing.T) {
	const bytes = 8 << 20
	for name, c := range map[string]struct {
		piece, shift, span int
		gain               store.Gain
		local, want        bool
	}{
		"short pieces":             {64, 64, 2 * bytes, store.SparesCalls, true, true},
		"resident":                 {64, 64, 2 * bytes, store.Resident, true, false},
		"gaps":                     {64, 64, 3 * bytes, store.SparesCalls, true, false},
		"apart":                    {64, 2 * bytes, 2 * bytes, store.NoGain, true, false},
		"long pieces":              {256 << 10, 256 << 10, 2 * bytes, store.NoGain, true, false},
		"long pieces on a network": {256 << 10, 256 << 10, 2 * bytes, store.NoGain, false, true},
	} {
		shares := sharesOf([]int{0, c.shift}, []int{c.span, c.span})
		for i := range shares {
			shares[i].Bytes, shares[i].Pieces, shares[i].Gain, shares[i].Write = bytes, bytes/c.piece, c.gain, true
		}
		if got := Pays(shares, c.local); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestARoundGivesEachAggregatorOneAlignedStripe(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 1000 {
		ranks, offset := 1+random.IntN(9), random.IntN(500)
		d := Domains{ranks, 1 + random.IntN(20), Spread(make([]int, ranks), 1+random.IntN(ranks))}
		round, stripes := d.Round(offset), map[int]store.Range{}
		for at := round.Start; at < round.End; at++ {
			stripes[d.Owner(at)] = stripes[d.Owner(at)].Union(store.Range{Start: at, End: at + 1})
		}
		for owner, s := range stripes {
			if owner >= ranks || s.Start%d.Buffer != 0 || s.Len() != d.Buffer || len(stripes) != len(d.Aggregators) {
				t.Fatalf("%+v at %d: %v", d, offset, stripes)
			}
		}
	}
}

func TestCoverAgainstBruteForce(t *testing.T) {
	const size = 1024
	random := rand.New(rand.NewPCG(3, 3))
	var c cover
	for range 5000 {
		c.reset(size)
		var want, got [size]bool
		var runs []shape.Run
		for range random.IntN(8) {
			stride := []int{8, 8, 12, 200}[random.IntN(4)]
			r := shape.Run{Offset: random.IntN(20), Len: 1 + random.IntN(stride), Stride: stride}
			r.Count = 1 + random.IntN((size-r.Offset-r.Len)/stride+1)
			for i := range r.Count * r.Len {
				want[r.Offset+i/r.Len*stride+i%r.Len] = true
			}
			c.add(r)
			runs = append(runs, r)
		}
		end := -1
		for part := range c.parts {
			if part.Start <= end {
				t.Fatalf("%v: %v touches the part before it", runs, part)
			}
			for end = part.Start; end < part.End; end++ {
				got[end] = true
			}
		}
		if got != want {
			t.Fatalf("wrong cover of %v", runs)
		}
	}
}
