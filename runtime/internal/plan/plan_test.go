package plan

import (
	"slices"
	"strings"
	"testing"
)

const mostRanks = 33

// eachPlan leaves out the neighbourhood collectives, which need a topology.
func eachPlan(visit func(a *Algorithm)) {
	for c := range NeighborAllgather {
		for _, a := range c.Algorithms() {
			if a.IsPlan() {
				visit(&a)
			}
		}
	}
}

// scenarios yields the calls of one size to check an algorithm in. Segments,
// radixes and commutativity take turns rather than multiply.
func scenarios(a *Algorithm, size int, yield func(scenario)) {
	c := a.Collective
	roots := 1
	if c == Bcast || c == Reduce || (Gather <= c && c <= Scatterv) {
		roots = size
	}
	counts := []int{0, 1, 3}
	if a.Segmented() {
		counts = []int{0, 1, size - 1, size, 2*size + 3}
	}
	turn := size
	for root := range roots {
		for _, count := range counts {
			for _, inPlace := range []uint64{0, ^uint64(0), 0xaaaaaaaaaaaaaaaa} {
				turn++
				if roots > 9 && (turn+turn/3+root)%3 != 0 {
					continue // where there are many roots, they share these cases out
				}
				s := scenario{collective: c, size: size, root: root, count: count, inPlace: inPlace, radix: turn % 7}
				s.commutative = a.commutative || turn%4 == 0
				yield(s)
				if a.Segmented() && count > 1 {
					s.segment = count/(2+turn%3) + turn%2
					yield(s)
				}
			}
		}
	}
}

func TestEveryPlanIsRight(t *testing.T) {
	eachPlan(func(a *Algorithm) {
		if a.twoLevel {
			return // checked on host layouts
		}
		t.Run(a.Collective.String()+"/"+a.Name, func(t *testing.T) {
			t.Parallel()
			for size := 1; size <= mostRanks; size++ {
				scenarios(a, size, func(s scenario) {
					if err := s.verify(a); err != nil {
						t.Fatalf("%+v: %v", s, err)
					}
				})
			}
		})
	})
}

func TestRestrictedAlgorithmsReallyReorder(t *testing.T) {
	eachPlan(func(a *Algorithm) {
		s := scenario{collective: a.Collective, size: 8, count: 8, hosts: cyclic(8, 3)}
		if refused, wrong := a.Obstacle(false, true, Mixed) != "", s.verify(a) != nil; refused != wrong {
			t.Errorf("%v %s without commutativity: refused %v, wrong %v", a.Collective, a.Name, refused, wrong)
		}
	})
}

func TestCheckerFindsFaults(t *testing.T) {
	// A right Allreduce for two ranks, with a fault put in.
	exchange := func(b *builder, from, into Ref) {
		b.send(1-b.Rank, from, b.Count)
		b.recvReduce(1-b.Rank, into, from, b.Count)
		b.endRound()
	}
	incoming := Ref{Area: Incoming}
	mineFirst := func(b *builder) {
		b.send(1-b.Rank, b.src, b.Count)
		b.recvCombine(1-b.Rank, b.dst, b.src, incoming, b.Count)
	}
	for _, fault := range []struct {
		want        string
		commutative bool
		build       func(b *builder)
	}{
		{"wrong result", false, func(b *builder) { b.copy(b.dst, b.src, b.Count) }},
		{"wrong operand order", false, mineFirst},
		{"association differs", true, mineFirst},
		{"deadlock", false, func(b *builder) {
			b.send(1-b.Rank, b.src, b.Count)
			b.endRound()
			b.recvReduce(1-b.Rank, b.dst, b.src, b.Count)
		}},
		{"reads what", false, func(b *builder) {
			b.copy(b.dst, b.src, b.Count)
			b.endRound()
			exchange(b, b.dst, b.dst)
		}},
		{"write the same", false, func(b *builder) { b.copy(b.dst, b.src, 1); exchange(b, b.src, b.dst) }},
		{"read-only", false, func(b *builder) { exchange(b, b.src, b.dst); b.copy(b.src, b.dst, 1) }},
		{"unwritten", false, func(b *builder) { exchange(b, b.dst, b.scratch(b.Count)) }},
		{"out of bounds", false, func(b *builder) { exchange(b, b.src, b.dst.at(1)) }},
		{"bad operands", false, func(b *builder) { b.reduce(b.dst, b.src, b.src, b.Count) }},
		{"mismatch", false, func(b *builder) { b.Count -= b.Rank; exchange(b, b.src, b.dst) }},
		{"two reducing", false, func(b *builder) { b.recvReduce(1, b.scratch(1), b.src, 1); exchange(b, b.src, b.dst) }},
		{"no such peer", false, func(b *builder) { b.signal(2) }},
	} {
		s := scenario{collective: Allreduce, size: 2, count: 3, commutative: fault.commutative}
		err := s.verify(&Algorithm{Collective: Allreduce, build: fault.build})
		if err == nil || !strings.Contains(err.Error(), fault.want) {
			t.Errorf("got %v, want %q", err, fault.want)
		}
	}
	oneHop := &Algorithm{build: func(b *builder) { b.signal(b.ahead(1)); b.await(b.behind(1)) }}
	if err := (&scenario{collective: Barrier, size: 5}).verify(oneHop); err == nil || !strings.Contains(err.Error(), "left early") {
		t.Errorf("a barrier of one hop: got %v", err)
	}
}

func TestNeighborhoods(t *testing.T) {
	// slots[r][i] is the block of its ith source that rank r must get.
	for name, graph := range map[string]struct {
		cartesian                    bool
		sources, destinations, slots [][]int
	}{
		"periodic 1":   {true, [][]int{{0, 0}}, nil, [][]int{{1, 0}}},
		"periodic 1x1": {true, [][]int{{0, 0, 0, 0}}, nil, [][]int{{1, 0, 3, 2}}},
		"periodic 2x1": {true, [][]int{{1, 1, 0, 0}, {0, 0, 1, 1}}, nil, [][]int{{1, 0, 3, 2}, {1, 0, 3, 2}}},
		"open 3":       {true, [][]int{{-1, 1}, {0, 2}, {1, -1}}, nil, [][]int{{1, 0}, {1, 0}, {1, 0}}},
		"repeated edges": {
			false, [][]int{{1}, {0, 1, 0}, {}}, [][]int{{1, -1, 1}, {1, 0}, {}}, [][]int{{1}, {0, 0, 2}, {}},
		},
	} {
		if graph.destinations == nil {
			graph.destinations = graph.sources
		}
		for c := NeighborAllgather; c < Collectives; c++ {
			const count = 2
			world := make([]process, len(graph.sources))
			for rank := range world {
				near := Neighbors{graph.sources[rank], graph.destinations[rank], graph.cartesian}
				call := Call{Rank: rank, Size: len(world), Count: count, Send: Equal(count), Recv: Equal(count), Neighbors: near}
				dst := make([]cell, count*len(near.Sources))
				for i, from := range near.Sources {
					first := 0
					if c >= NeighborAlltoall {
						first = count * graph.slots[rank][i]
					}
					if from >= 0 {
						expect(blockOf(dst, call.Recv, i), 1<<from, first)
					}
				}
				world[rank] = newProcess(&c.Algorithms()[0], &call, inputs(rank, count*len(near.Destinations)), dst)
			}
			if err := check(world, false); err != nil {
				t.Errorf("%v, %s: %v", c, name, err)
			}
		}
	}
}

func TestRebuildingAllocatesNothing(t *testing.T) {
	eachPlan(func(a *Algorithm) {
		s := scenario{collective: a.Collective, size: 13, root: 2, count: 40, segment: 7, inPlace: 1 << 2, hosts: cyclic(13, 3)}
		call, _, _ := s.setUp(2)
		var p Plan
		if n := testing.AllocsPerRun(1, func() { p.Build(a, &call) }); n != 0 {
			t.Errorf("%v %s: %v allocations", a.Collective, a.Name, n)
		}
	})
}

func TestHugeVectorsGiveShortPlans(t *testing.T) {
	const count = 1<<40 + 1
	chain, _ := Bcast.Find("chain")
	var p Plan
	p.Build(chain, &Call{Rank: 1, Size: 2, Count: count, Segment: 1})
	received := 0
	for _, s := range p.Steps {
		received += s.Count
	}
	if len(p.Steps) > MaxSegments || received != count {
		t.Errorf("%d steps receive %d elements", len(p.Steps), received)
	}
}

func TestTwoRanksReduceWithoutCopiesOrScratch(t *testing.T) {
	for _, c := range []Collective{Reduce, Allreduce, ReduceScatter} {
		for _, a := range c.Algorithms() {
			if !a.IsPlan() || a.twoLevel {
				continue
			}
			call, _, _ := (&scenario{collective: c, size: 2, count: 10, commutative: true}).setUp(0)
			var p Plan
			p.Build(&a, &call)
			if p.Scratch > 0 || slices.ContainsFunc(p.Steps, func(s Step) bool { return s.Kind == Copy }) {
				t.Errorf("%v %s: %d elements of scratch, steps %+v", c, a.Name, p.Scratch, p.Steps)
			}
		}
	}
}
