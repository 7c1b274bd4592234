package plan

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

// placed returns the hosts of size ranks, numbered in order of first appearance.
func placed(size int, hostOf func(rank int) int) *Hosts {
	var seen []int
	hosts := make([]int, size)
	for rank := range hosts {
		host := hostOf(rank)
		if !slices.Contains(seen, host) {
			seen = append(seen, host)
		}
		hosts[rank] = slices.Index(seen, host)
	}
	return NewHosts(hosts)
}

func cyclic(size, hosts int) *Hosts { return placed(size, func(rank int) int { return rank % hosts }) }

// hostLayouts returns every way to put up to 5 ranks on hosts, and for more ranks a block, a
// cyclic and an uneven one.
func hostLayouts(size int) []*Hosts {
	if size > 5 {
		random, hosts := rand.New(rand.NewPCG(uint64(size), 6)), 2+size%7
		return []*Hosts{
			placed(size, func(rank int) int { return rank * hosts / size }), cyclic(size, hosts),
			placed(size, func(int) int { return random.IntN(1 + random.IntN(hosts+2)) }),
		}
	}
	if size == 1 {
		return []*Hosts{NewHosts([]int{0})}
	}
	var layouts []*Hosts
	for _, fewer := range hostLayouts(size - 1) {
		for host := range fewer.count() + 1 {
			layouts = append(layouts, NewHosts(append(slices.Clone(fewer.of), host)))
		}
	}
	return layouts
}

// traffic is what passes between hosts.
type traffic struct{ messages, elements int }

func (s *scenario) traffic(a *Algorithm) (t traffic) {
	var p Plan
	for rank := range s.size {
		call, _, _ := s.setUp(rank)
		p.Build(a, &call)
		for _, step := range p.Steps {
			if step.Kind == Send && s.hosts.of[rank] != s.hosts.of[step.Peer] {
				t.messages++
				t.elements += step.Count
			}
		}
	}
	return t
}

// mostTraffic is what a two-level algorithm may send between hosts. The messages depend on the
// number of hosts alone, and where data only moves, the elements are the least possible.
func (s *scenario) mostTraffic(a *Algorithm) traffic {
	h, p, n := s.hosts.count(), s.size, s.count
	lg := bits.Len(uint(h - 1))
	switch a.Collective.String() + " " + a.Name {
	case "barrier two_level":
		return traffic{h * lg, 0}
	case "bcast two_level", "reduce two_level":
		return traffic{h - 1, (h - 1) * n}
	case "bcast two_level_scatter_allgather":
		return traffic{h * (h - 1), (h - 1) * n}
	case "reduce two_level_rabenseifner":
		return traffic{h*lg + h - 1, (h-1)*n + lg*n}
	case "allreduce two_level":
		return traffic{h * lg, h * lg * n}
	case "allreduce two_level_rabenseifner":
		return traffic{2 * h * lg, 2 * (h - 1) * n}
	case "gather two_level", "scatter two_level":
		return traffic{h - 1, (p - s.hosts.places(s.hosts.of[s.root]).len()) * n}
	case "allgather two_level":
		return traffic{2 * h * lg, (h - 1) * p * n}
	case "reduce_scatter two_level":
		return traffic{h * lg, h * p * n}
	case "reduce_scatter two_level_pairwise":
		return traffic{h * (h - 1), (h - 1) * p * n}
	case "alltoall two_level":
		pairs := 0
		for _, host := range s.hosts.of {
			pairs += p - s.hosts.places(host).len()
		}
		return traffic{h * (h - 1), pairs * n}
	}
	return traffic{}
}

func TestTwoLevelPlansAreRightAndSpareTheNetwork(t *testing.T) {
	eachPlan(func(a *Algorithm) {
		if !a.twoLevel {
			return
		}
		t.Run(a.Collective.String()+"/"+a.Name, func(t *testing.T) {
			t.Parallel()
			for _, size := range []int{1, 2, 3, 4, 5, 7, 8, 10, 13, 16, 18, 26} {
				for _, hosts := range hostLayouts(size) {
					scenarios(a, size, func(s scenario) {
						s.hosts = hosts
						if err := s.verify(a); err != nil {
							t.Fatalf("%+v on hosts %v: %v", s, hosts.of, err)
						}
						if s.segment > 0 {
							return
						}
						if got, most := s.traffic(a), s.mostTraffic(a); got.messages > most.messages || got.elements > most.elements {
							t.Fatalf("%+v on hosts %v: %+v pass between hosts, want at most %+v", s, hosts.of, got, most)
						}
					})
				}
			}
		})
	})
}

func TestTrafficCountsWhatCrossesHosts(t *testing.T) {
	s := scenario{collective: Bcast, size: 8, count: 5, hosts: cyclic(8, 2)}
	for name, want := range map[string]traffic{"binomial": {4, 20}, "two_level": {1, 5}} {
		if a, _ := Bcast.Find(name); s.traffic(a) != want {
			t.Errorf("%s: got %+v, want %+v", name, s.traffic(a), want)
		}
	}
}
