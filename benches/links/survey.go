// Package links measures the network between every pair of hosts, and finds the
// hosts and the links that are slow.
package links

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gobench/gobench/results"
)

// Speed is what was measured between two hosts.
type Speed struct {
	LatencyUS float64 // half a round trip
	MBPerS    float64 // of the slower direction
}

// String gives both figures with their units.
func (s Speed) String() string {
	return results.FormatTime(s.LatencyUS) + ", " + results.FormatRate(s.MBPerS)
}

// Pair holds the numbers of two hosts, the lower first.
type Pair [2]int

// Link is the connection between two hosts.
type Link struct {
	Pair
	Speed
}

// Survey holds a link for each pair of hosts.
type Survey struct {
	Hosts []string
	Links []Link
	// Healthy is the speed that links are held against, and Factor says how many
	// times worse than that, in either figure, is slow.
	Healthy Speed
	Factor  float64
}

const (
	retries = 3
	// Beyond so many suspects for each host, measuring each alone would take too long.
	aloneForEachHost = 4
)

// take measures all pairs, and then gives each slow one more chances. Noise only
// ever slows a measurement, so the best one counts. The pairs of a round are
// measured at the same time.
func take(hosts []string, factor float64, measure func(round []Pair) ([]Speed, error)) (*Survey, error) {
	s := &Survey{Hosts: hosts, Factor: factor}
	best := map[Pair]Speed{}
	rounds := tournament(len(hosts))
	for attempt := 0; attempt <= retries; attempt++ {
		for _, round := range rounds {
			speeds, err := measure(round)
			if err != nil {
				return nil, err
			}
			for i, now := range speeds {
				before := cmp.Or(best[round[i]], now)
				best[round[i]] = Speed{min(before.LatencyUS, now.LatencyUS), max(before.MBPerS, now.MBPerS)}
			}
		}
		if s.Links = linksOf(best); attempt == 0 {
			s.Healthy = healthy(s.Links)
		}
		rounds = suspects(rounds, aloneForEachHost*len(hosts), func(p Pair) bool { return s.isSlow(best[p]) })
	}
	return s, nil
}

// tournament schedules every pair once, in as many rounds as there are hosts or
// one fewer, by the circle method. No host plays twice in a round.
func tournament(hosts int) [][]Pair {
	circle := hosts - 1 + hosts%2 // the host of this number, if there is one, stands in the middle
	rounds := make([][]Pair, circle)
	for r := range rounds {
		if circle < hosts {
			rounds[r] = append(rounds[r], Pair{r, circle})
		}
		for step := 1; step <= circle/2; step++ {
			a, b := (r+step)%circle, (r-step+circle)%circle
			rounds[r] = append(rounds[r], Pair{min(a, b), max(a, b)})
		}
	}
	return rounds
}

// suspects keeps the slow pairs of the rounds, and gives each a round of its own if they are few.
func suspects(rounds [][]Pair, few int, slow func(Pair) bool) (kept [][]Pair) {
	for _, round := range rounds {
		if round = slices.DeleteFunc(slices.Clone(round), func(p Pair) bool { return !slow(p) }); len(round) > 0 {
			kept = append(kept, round)
		}
	}
	if all := slices.Concat(kept...); len(all) <= few {
		return slices.Collect(slices.Chunk(all, 1))
	}
	return kept
}

func linksOf(speeds map[Pair]Speed) (links []Link) {
	for pair, speed := range speeds {
		links = append(links, Link{pair, speed})
	}
	slices.SortFunc(links, func(a, b Link) int { return slices.Compare(a.Pair[:], b.Pair[:]) })
	return links
}

// healthy returns the figures that the best eighth of the links reach. The median
// would not do: one slow host of three or four spoils half of the links.
func healthy(links []Link) Speed {
	latencies, rates := make([]float64, len(links)), make([]float64, len(links))
	for i, l := range links {
		latencies[i], rates[i] = l.LatencyUS, l.MBPerS
	}
	slices.Sort(latencies)
	slices.Sort(rates)
	return Speed{latencies[len(links)/8], rates[len(links)-1-len(links)/8]}
}

func (s *Survey) isSlow(speed Speed) bool {
	return speed.LatencyUS > s.Healthy.LatencyUS*s.Factor || speed.MBPerS*s.Factor < s.Healthy.MBPerS
}

// Diagnosis names what is slow.
type Diagnosis struct {
	Hosts []int  // slow to at least three quarters of the others
	Links []Link // slow, although neither of their hosts is
}

// Diagnose tells slow hosts from slow links.
func (s *Survey) Diagnose() (d Diagnosis) {
	slowLinks := make([]int, len(s.Hosts))
	for _, l := range s.Links {
		if s.isSlow(l.Speed) {
			slowLinks[l.Pair[0]]++
			slowLinks[l.Pair[1]]++
			d.Links = append(d.Links, l)
		}
	}
	slowHost := func(host int) bool { return 4*slowLinks[host] >= 3*(len(s.Hosts)-1) }
	for host := range s.Hosts {
		if slowHost(host) {
			d.Hosts = append(d.Hosts, host)
		}
	}
	d.Links = slices.DeleteFunc(d.Links, func(l Link) bool { return slowHost(l.Pair[0]) || slowHost(l.Pair[1]) })
	return d
}

// findings has a sentence for each slow host and each slow link.
func (s *Survey) findings() (lines []string) {
	d := s.Diagnose()
	for _, host := range d.Hosts {
		own := slices.DeleteFunc(slices.Clone(s.Links), func(l Link) bool { return !slices.Contains(l.Pair[:], host) || !s.isSlow(l.Speed) })
		lines = append(lines, fmt.Sprintf("slow host %s: %v, on %d of its %d links", s.Hosts[host], healthy(own), len(own), len(s.Hosts)-1))
	}
	for _, l := range d.Links {
		lines = append(lines, fmt.Sprintf("slow link between %s and %s: %v", s.Hosts[l.Pair[0]], s.Hosts[l.Pair[1]], l.Speed))
	}
	return lines
}
