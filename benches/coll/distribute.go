package coll

import (
	"fmt"

	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/mpi"
	"github.com/gobench/gobench/runtime/rma"
)

const (
	owner     = 0
	wordBytes = 8
	lineWords = 8
)

var distribute = harness.Bench{
	Name: "distribute", Doc: "rank 0 rewrites a large array, and all others read it",
	Axes: []harness.Axis{harness.Buffers}, Sizes: []int{1 << 20, 4 << 20, 16 << 20}, Element: wordBytes, MinRanks: 2, Slow: true,
	Shares: func(p results.Point) bool { return p.Form == "shared_window" },
	Memory: func(p results.Point) float64 {
		if p.Form == "shared_window" {
			return float64(p.Bytes)
		}
		return float64(p.Ranks) * float64(p.Bytes)
	},
}.WithForms(
	harness.Form{Name: "bcast", Run: distributeByBcast},
	harness.Form{Name: "get_fence", Run: distributeByFence},
	harness.Form{Name: "get_pscw", Run: distributeByPSCW},
	harness.Form{Name: "get_lock", Run: distributeByLock},
	harness.Form{Name: "shared_window", Run: distributeByWindow},
)

// array is one rank's view of the data. In round r, element i is r+i. Every form
// pays for the writing and the reading, since a shared window does nothing else.
type array struct {
	words []int64
	owned bool
	round int64
	total int64 // of all that was read, so that a single stale round shows
}

// newArray takes the words to use, and those of them that are this rank's to poison.
func newArray(b *harness.B, words, local []int64) *array {
	a := &array{words: words, owned: b.Rank == owner}
	harness.Verify(b, local, func([]int64) {
		harness.Check(mpi.Barrier(b.World)) // others may still be checking shared words
		a.round, a.total = 0, 0
		harness.Poison(local)
	}, a.verify)
	return a
}

func privateArray(b *harness.B) *array {
	words := harness.Buffer[int64](b, b.Bytes/wordBytes)
	return newArray(b, words, words)
}

// write begins a round.
func (a *array) write() {
	if !a.owned {
		return
	}
	a.round++
	words, round := a.words, a.round
	for i := range words {
		words[i] = round + int64(i)
	}
}

// read touches every cache line.
func (a *array) read() {
	if a.owned {
		return
	}
	words, total := a.words, a.total
	for i := 0; i < len(words); i += lineWords {
		total += words[i] - int64(i)
	}
	a.total = total
}

func (a *array) verify(steps int) error {
	for i, got := range a.words {
		if got != int64(steps+i) {
			return fmt.Errorf("element %d is %d, not %d", i, got, steps+i)
		}
	}
	lines := (len(a.words) + lineWords - 1) / lineWords
	if want := int64(lines * (steps * (steps + 1) / 2)); !a.owned && a.total != want {
		return fmt.Errorf("the rounds that were read add up to %d, not %d", a.total, want)
	}
	return nil
}

// exposedArray returns the array, and a window over the owner's copy.
func exposedArray(b *harness.B) (*array, *rma.Window[int64]) {
	a := privateArray(b)
	var exposed []int64
	if a.owned {
		exposed = a.words
	}
	win := harness.Must(rma.Create(b.World, exposed))
	b.Cleanup(win.Free)
	return a, win
}

// measure times rounds in which deliver brings the array to the readers.
func (a *array) measure(b *harness.B, deliver func()) {
	b.Measure(func() {
		for b.Loop() {
			a.write()
			deliver()
			a.read()
		}
	})
}

func distributeByBcast(b *harness.B) {
	a := privateArray(b)
	a.measure(b, func() { harness.Check(mpi.Bcast(b.World, a.words, owner)) })
}

func distributeByFence(b *harness.B) {
	a, win := exposedArray(b)
	a.measure(b, func() {
		epoch := harness.Must(win.Fence())
		if !a.owned {
			harness.Check(epoch.Get(a.words, owner, 0))
		}
		harness.Must(win.Fence())
	})
}

func distributeByPSCW(b *harness.B) {
	a, win := exposedArray(b)
	owners, readers := harness.Must(b.World.Group().Include(owner)), harness.Must(b.World.Group().Exclude(owner))
	a.measure(b, func() {
		if a.owned {
			harness.Check(win.Post(readers))
			harness.Check(win.Wait())
			return
		}
		epoch := harness.Must(win.Start(owners))
		harness.Check(epoch.Get(a.words, owner, 0))
		harness.Check(epoch.Complete())
	})
}

// distributeByLock needs barriers, as a lock says nothing about whose turn it is.
func distributeByLock(b *harness.B) {
	a, win := exposedArray(b)
	a.measure(b, func() {
		harness.Check(mpi.Barrier(b.World))
		if !a.owned {
			epoch := harness.Must(win.Lock(owner, rma.Shared))
			harness.Check(epoch.Get(a.words, owner, 0))
			harness.Check(epoch.Unlock())
		}
		harness.Check(mpi.Barrier(b.World))
	})
}

func distributeByWindow(b *harness.B) {
	words := 0
	if b.Rank == owner {
		words = b.Bytes / wordBytes
	}
	win := harness.Must(rma.AllocateShared[int64](b.World, words))
	b.Cleanup(win.Free)
	a := newArray(b, harness.Must(win.Shared(owner)), win.Local())
	b.Measure(func() {
		for b.Loop() {
			a.write()
			harness.Must(win.Fence())
			a.read()
			harness.Must(win.Fence())
		}
	})
}
