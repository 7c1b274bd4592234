package mapping

import (
	"math/rand/v2"
	"slices"
)

const (
	coarsestVertices = 24
	firstCuts        = 4 // tried on the coarsest graph
)

// bisection is the task of cutting a graph in two as cheaply as the room on each side allows.
type bisection struct {
	graph  graph
	weight []int     // ranks in each vertex
	pull   []float64 // what each vertex saves by lying on side 1, apart from its edges
	room   [2]int
}

func newBisection(g graph, room [2]int) bisection {
	return bisection{g, slices.Repeat([]int{1}, len(g)), make([]float64, len(g)), room}
}

// solve is the multilevel scheme of Hendrickson and Leland: merge vertices along
// heavy edges, cut the small graph that results, and refine the cut on the way back.
func (b bisection) solve(random *rand.Rand) *cut {
	if len(b.graph) > coarsestVertices {
		coarse, pairOf := b.coarsen(random)
		coarseSide := coarse.solve(random).side
		side := make([]int, len(b.graph))
		for v, pair := range pairOf {
			side[v] = coarseSide[pair]
		}
		return b.refine(side)
	}
	var best *cut
	for attempt := range firstCuts {
		// Refinement grows one side from this seed until the other fits.
		side := slices.Repeat([]int{attempt % 2}, len(b.graph))
		side[random.IntN(len(side))] ^= 1
		if c := b.refine(side); best == nil || c.score().beats(best.score()) {
			best = c
		}
	}
	return best
}

// coarsen merges each vertex with the free neighbour to which it is tied most strongly.
func (b bisection) coarsen(random *rand.Rand) (coarse bisection, pairOf []int) {
	pairOf = slices.Repeat([]int{outside}, len(b.graph))
	var pairs [][]int
	merge := func(vertices ...int) {
		weight, pull := 0, 0.0
		for _, v := range vertices {
			pairOf[v], weight, pull = len(pairs), weight+b.weight[v], pull+b.pull[v]
		}
		pairs, coarse.weight, coarse.pull = append(pairs, vertices), append(coarse.weight, weight), append(coarse.pull, pull)
	}
	var lonely []int
	for _, v := range random.Perm(len(b.graph)) {
		if pairOf[v] != outside {
			continue
		}
		mate, strongest := outside, float32(0)
		for _, e := range b.graph[v] {
			if tie := e.bytes / float32(b.weight[e.to]); tie > strongest && pairOf[e.to] == outside {
				mate, strongest = int(e.to), tie
			}
		}
		if mate == outside {
			lonely = append(lonely, v)
		} else {
			merge(v, mate)
		}
	}
	// The leaves of a star, and silent ranks, find no mates; the graph has to shrink all the same.
	together := 1
	if len(lonely) > len(b.graph)*2/3 {
		together = 2
	}
	for vertices := range slices.Chunk(lonely, together) {
		merge(vertices...)
	}
	coarse.graph, coarse.room = b.graph.contract(pairs, pairOf), b.room
	return coarse, pairOf
}
