package mapping

import (
	"cmp"
	"slices"
)

const (
	sweepEffort = 20_000_000 // the sweeps times the size of the graph
	maxSweeps   = 4
	partners    = 4          // the busiest neighbours with which a host trades ranks
	swapEffort  = 20_000_000 // the edges that one sweep of swaps may look at
)

// improve lowers a placement's cost, in place.
func (s *search) improve(hostOf []int) []int {
	g := s.traffic.graph
	for range min(maxSweeps, max(1, sweepEffort/g.size())) {
		if s.Cost != nil {
			s.swapHosts(hostOf)
		}
		ranksOf := members(hostOf, len(s.Slots))
		improved, tried := false, map[[2]int]bool{}
		for a, edges := range g.contract(ranksOf, hostOf) {
			price := func(e edge) float64 { return float64(e.bytes) * s.cost(a, int(e.to)) }
			slices.SortStableFunc(edges, func(x, y edge) int { return cmp.Compare(price(y), price(x)) })
			for _, e := range edges[:min(len(edges), partners)] {
				if pair := [2]int{min(a, int(e.to)), max(a, int(e.to))}; !tried[pair] {
					tried[pair] = true
					improved = s.trade(pair, hostOf, ranksOf) || improved
				}
			}
		}
		if !improved {
			break
		}
	}
	return hostOf
}

// trade refines the cut between two hosts, and reports whether a rank moved.
func (s *search) trade(pair [2]int, hostOf []int, ranksOf [][]int) bool {
	a, b := pair[0], pair[1]
	ranks := slices.Concat(ranksOf[a], ranksOf[b])
	if len(ranks) == 0 {
		return false
	}
	task := newBisection(s.traffic.graph.induced(ranks), [2]int{s.Slots[a], s.Slots[b]})
	if s.Cost != nil {
		for v, rank := range ranks {
			for _, e := range s.traffic.graph[rank] {
				if third := hostOf[e.to]; third != a && third != b {
					task.pull[v] += float64(e.bytes) * (s.cost(a, third) - s.cost(b, third)) / s.cost(a, b)
				}
			}
		}
	}
	before := slices.Concat(make([]int, len(ranksOf[a])), slices.Repeat([]int{1}, len(ranksOf[b])))
	after := task.refine(slices.Clone(before)).side
	for side, vertices := range members(after, 2) {
		ranksOf[pair[side]] = pick(ranks, vertices)
		for _, v := range vertices {
			hostOf[ranks[v]] = pair[side]
		}
	}
	return !slices.Equal(before, after)
}

// swapHosts lets two hosts exchange all their ranks wherever that puts the
// traffic on cheaper links. One of the two may be empty.
func (s *search) swapHosts(hostOf []int) {
	groups := members(hostOf, len(s.Slots))
	between := s.traffic.graph.contract(groups, hostOf)
	at := sequence(len(groups)) // each group's host
	saving := func(group, other int) (saved float64) {
		for _, e := range between[group] {
			if int(e.to) != other {
				saved += float64(e.bytes) * (s.cost(at[group], at[e.to]) - s.cost(at[other], at[e.to]))
			}
		}
		return saved
	}
	for effort, swapped := 0, true; swapped && effort < swapEffort; {
		swapped = false
		for _, x := range s.random.Perm(len(groups)) {
			for y := 0; y < x && effort < swapEffort; y++ {
				effort += 1 + len(between[x]) + len(between[y])
				fits := len(groups[x]) <= s.Slots[at[y]] && len(groups[y]) <= s.Slots[at[x]]
				if fits && saving(x, y)+saving(y, x) > 0 {
					at[x], at[y], swapped = at[y], at[x], true
				}
			}
		}
	}
	for rank, group := range hostOf {
		hostOf[rank] = at[group]
	}
}
