package mem

import (
	"math/rand/v2"

	"github.com/gobench/gobench/benches/harness"
)

// node is one cache line of a ring.
type node struct {
	next  *node
	place int64 // how many loads lead here from the start
	_     [lineBytes - 2*wordBytes]byte
}

// link joins all nodes into one ring, in an order that no prefetcher can guess,
// and returns its start. It writes them in that order, which leaves the caches
// as a lap would.
func link(nodes []node, seed int) *node {
	order := rand.New(rand.NewPCG(uint64(seed), 0)).Perm(len(nodes))
	for place, at := range order {
		nodes[at].next, nodes[at].place = &nodes[order[(place+1)%len(order)]], int64(place)
	}
	return &nodes[order[0]]
}

func follow(at *node, loads int) *node {
	for range loads {
		at = at.next
	}
	return at
}

// chase has each thread walk a ring of its own. A step is one load, and each batch
// goes on from where the last ended.
func chase(b *harness.B, t *team) {
	b.Volume = 0
	length := lines(b.Point, 1)
	rings := make([][]node, b.Threads)
	for i := range rings {
		rings[i] = untouched[node](b, length)
	}
	starts, walkers, places := make([]*node, b.Threads), make([]*node, b.Threads), make([]int64, b.Threads)
	t.run(func(thread int) {
		touch(rings[thread])
		starts[thread] = link(rings[thread], thread)
	})
	restart := func(places []int64) {
		harness.Poison(places)
		copy(walkers, starts)
	}
	harness.Verify(b, places, restart, func(steps int) error {
		return harness.Pattern[int64]{int64(steps % length)}.Compare(places)
	})
	t.measure(b, func(thread, steps int) {
		at := follow(walkers[thread], steps)
		walkers[thread], places[thread] = at, at.place
	})
}
