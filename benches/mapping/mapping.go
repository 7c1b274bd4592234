// Package mapping places ranks on hosts so that little traffic crosses the network.
//
// It cuts the graph of the traffic in two again and again, each time by
// multilevel partitioning, and then improves the result between pairs of hosts.
// Its effort depends on the size of the input and never on the clock, so the same
// input always gives the same placement.
package mapping

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

const (
	searchEffort = 400_000 // the trials times the size of the graph and of the costs
	maxTrials    = 24
)

// Cluster is where ranks can go.
type Cluster struct {
	Slots []int // for each host
	// Cost is the price of a byte between two different hosts. It is symmetric
	// and above zero. With nil, every price is 1.
	Cost [][]float64
}

func (c Cluster) cost(a, b int) float64 {
	switch {
	case a == b:
		return 0
	case c.Cost == nil:
		return 1
	}
	return c.Cost[a][b]
}

func (c Cluster) room(hosts []int) (slots int) {
	for _, host := range hosts {
		slots += c.Slots[host]
	}
	return slots
}

// Cost returns the price of the traffic between hosts, given each rank's host.
func (t *Traffic) Cost(c Cluster, hostOf []int) (cost float64) {
	for rank, edges := range t.graph {
		for _, e := range edges {
			cost += float64(e.bytes) * c.cost(hostOf[rank], hostOf[e.to])
		}
	}
	return cost / 2
}

// Place returns each rank's host. The cluster must have a slot for every rank.
// The result costs no more than any of the known placements.
func (t *Traffic) Place(c Cluster, known ...[]int) []int {
	s := search{Cluster: c, traffic: t, random: rand.New(rand.NewPCG(1, 1))}
	for _, hostOf := range known {
		s.consider(hostOf)
	}
	trials := min(maxTrials, searchEffort/(t.graph.size()+len(c.Cost)*len(c.Cost)/8))
	if len(known) > 0 && trials > 0 {
		s.consider(s.improve(slices.Clone(s.best)))
	}
	for trial := range max(1, trials) {
		s.consider(s.improve(s.partition(trial)))
	}
	return s.best
}

type search struct {
	Cluster
	traffic  *Traffic
	random   *rand.Rand
	best     []int
	bestCost float64
}

func (s *search) consider(hostOf []int) {
	if cost := s.traffic.Cost(s.Cluster, hostOf); s.best == nil || cost < s.bestCost {
		s.best, s.bestCost = hostOf, cost
	}
}

// partition makes a first placement. Trials differ in chance and in their use of
// spare slots: few full hosts suit a mesh, and more hosts keep tight groups whole.
func (s *search) partition(trial int) []int {
	ranks := s.traffic.Ranks()
	hosts := sequence(len(s.Slots))
	slices.SortStableFunc(hosts, func(a, b int) int { return cmp.Compare(s.Slots[b], s.Slots[a]) })
	used := 0
	for room := 0; room < ranks; used++ {
		room += s.Slots[hosts[used]]
	}
	d := division{search: s, hostOf: make([]int, ranks), byFactor: trial%2 == 0, evenly: trial%3 == 1}
	if most := min(len(hosts), 2*used); trial == 1 {
		used = most
	} else if trial%3 != 0 {
		used += s.random.IntN(most - used + 1)
	}
	d.divide(s.traffic.graph, sequence(ranks), hosts[:used])
	return d.hostOf
}

// division is one recursive bisection of the ranks and the hosts together.
type division struct {
	*search
	hostOf   []int
	byFactor bool // nine hosts part as three and six, which suits a grid, and not as four and five
	evenly   bool // both sides get their share of the spare slots
}

// divide places ranks, whose traffic among themselves is g.
func (d division) divide(g graph, ranks, hosts []int) {
	if len(hosts) == 1 || len(ranks) == 0 {
		for _, rank := range ranks {
			d.hostOf[rank] = hosts[0]
		}
		return
	}
	halves := d.halve(hosts)
	room := [2]int{d.room(halves[0]), d.room(halves[1])}
	if total := room[0] + room[1]; d.evenly {
		room[0] = room[0] * len(ranks) / total
		room[1] = len(ranks) - room[0]
	}
	for side, vertices := range members(newBisection(g, room).solve(d.random).side, 2) {
		d.divide(g.induced(vertices), pick(ranks, vertices), halves[side])
	}
}

// halve parts the hosts where the links between them are dearest.
func (d division) halve(hosts []int) [][]int {
	factor := 2
	for d.byFactor && len(hosts)%factor != 0 {
		factor++
	}
	first := len(hosts) / factor * (factor / 2)
	if d.Cost == nil {
		return [][]int{hosts[:first], hosts[first:]}
	}
	closeness := make(graph, len(hosts))
	for i, a := range hosts {
		for j, b := range hosts[:i] {
			closeness.add(i, j, 1/d.cost(a, b))
		}
	}
	sides := members(newBisection(closeness, [2]int{first, len(hosts) - first}).solve(d.random).side, 2)
	return [][]int{pick(hosts, sides[0]), pick(hosts, sides[1])}
}

func pick(from, indices []int) []int {
	picked := make([]int, len(indices))
	for i, index := range indices {
		picked[i] = from[index]
	}
	return picked
}
