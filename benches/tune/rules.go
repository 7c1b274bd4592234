package tune

import (
	"slices"

	"github.com/gobench/gobench/runtime/mpi"
)

// reach is how far, as a factor, a rank count's winners hold beyond the counts that were sampled.
const reach = 2

// rulesFrom turns standings, in ascending order of ranks and then of size, into rules.
// Where the default held there is no rule. Regimes are kept apart,
// and for each that a collective was raced on, its old rules go.
func rulesFrom(standings []standing, old []mpi.Rule) []mpi.Rule {
	var rules []mpi.Rule
	for _, collective := range groups(standings, func(s standing) string { return s.Collective }) {
		for _, alike := range groups(collective, regimeOf) {
			if !slices.ContainsFunc(alike, func(s standing) bool { return s.raced }) {
				continue
			}
			old = without(old, alike[0].Collective, regimeOf(alike[0]))
			rows := groups(alike, func(s standing) int { return s.Ranks })
			counts := make([]int, len(rows))
			for i, row := range rows {
				counts[i] = row[0].Ranks
			}
			for i, row := range rows {
				rules = appendRow(rules, row, rankBand(counts, i))
			}
		}
	}
	return append(rules, old...)
}

// regime is the conditions beyond which a measurement says nothing.
type regime struct {
	cores     mpi.Cores
	transport mpi.Transport
}

func regimeOf(s standing) regime { return regime{coresOf(s), s.Transport} }

func coresOf(s standing) mpi.Cores {
	if s.Crowded {
		return mpi.SharedCores
	}
	return mpi.OwnCores
}

// band returns the numbers that are nearer to sample i than to the others.
func band(samples []int, i int) (r mpi.Range) {
	if i > 0 {
		r.Min = midway(samples[i-1], samples[i]) + 1
	}
	if i+1 < len(samples) {
		r.Max = midway(samples[i], samples[i+1])
	}
	return r
}

func rankBand(counts []int, i int) mpi.Range {
	r := band(counts, i)
	if i == 0 || counts[i-1] == 2 {
		r.Min = counts[i]/reach + 1
	}
	switch {
	case counts[i] == 2: // most algorithms are alike there, so it says nothing of more
		r.Max = 2
	case r.Max == 0:
		r.Max = counts[i] * reach
	}
	return r
}

// appendRow adds the rules of one rank count, one for each run of sizes with the same winner.
func appendRow(rules []mpi.Rule, row []standing, ranks mpi.Range) []mpi.Rule {
	sizes := make([]int, len(row))
	for i, s := range row {
		sizes[i] = s.Bytes
	}
	var previous choice
	for i, s := range row {
		won, bytes := s.winner(), band(sizes, i)
		switch won {
		case s.finalists[0]:
			won = choice{}
		case previous:
			rules[len(rules)-1].Bytes.Max = bytes.Max
		default:
			rules = append(rules, mpi.Rule{
				Collective: s.Collective, Ranks: ranks, Bytes: bytes, Cores: coresOf(s), Transport: s.Transport,
				Algorithm: won.Algorithm, Segment: won.Segment, Radix: won.Radix,
			})
		}
		previous = won
	}
	return rules
}

// without returns the rules so narrowed that none covers the collective in a regime.
func without(rules []mpi.Rule, collective string, raced regime) []mpi.Rule {
	otherCores := mpi.OwnCores
	if raced.cores == mpi.OwnCores {
		otherCores = mpi.SharedCores
	}
	var kept []mpi.Rule
	for _, rule := range rules {
		if rule.Collective != collective || rule.Cores == otherCores || rule.Transport != "" && rule.Transport != raced.transport {
			kept = append(kept, rule)
			continue
		}
		for _, transport := range []mpi.Transport{mpi.Shm, mpi.TCP, mpi.Mixed} {
			if elsewhere := rule; rule.Transport == "" && transport != raced.transport {
				elsewhere.Transport = transport
				kept = append(kept, elsewhere)
			}
		}
		if rule.Cores == mpi.AnyCores {
			rule.Cores, rule.Transport = otherCores, raced.transport
			kept = append(kept, rule)
		}
	}
	return kept
}

// groups divides standings by a key, and keeps their order.
func groups[K comparable](standings []standing, key func(standing) K) [][]standing {
	var divided [][]standing
	places := map[K]int{}
	for _, s := range standings {
		if _, seen := places[key(s)]; !seen {
			places[key(s)], divided = len(divided), append(divided, nil)
		}
		divided[places[key(s)]] = append(divided[places[key(s)]], s)
	}
	return divided
}
