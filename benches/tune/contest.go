package tune

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/gobench/gobench/runtime/mpi"
)

const (
	// finals is the number of fresh launches that a winner must hold up in.
	finals = 3
	// searchShare is the part of the time for finding the finalists, and
	// cutoffShare the part after which cells are left out.
	searchShare, cutoffShare = 0.5, 0.7
)

// standing is what is known of a cell after its races.
type standing struct {
	cell
	raced     bool     // false if time ran out
	finalists []choice // the seeds first
	// costs has each finalist's cost in each final, as a multiple of the first one's.
	// The search that picked them has no part in it, since that favours the lucky.
	costs [][]float64
}

func (s standing) winner() choice { return s.finalists[winner(s.costs)] }

// cost returns a finalist's time as a multiple of the first one's.
func (s standing) cost(c choice) float64 { return median(s.costs[slices.Index(s.finalists, c)]) }

// contest races all choices in cells of one rank count. What the profiles choose is seeded into the finals.
func contest(start launcher, cells []cell, profiles []*mpi.Profile, limits thresholds, allowed time.Duration) ([]standing, error) {
	end := time.Now().Add(allowed)
	standings := make([]standing, len(cells))
	// If time runs out, the cells that are left are spread evenly.
	turns := rand.New(rand.NewPCG(1, uint64(cells[0].Ranks))).Perm(len(cells))
	search := order{Time: fraction(allowed, searchShare), Cutoff: max(1, fraction(allowed, cutoffShare))}
	for _, i := range turns {
		seeds, err := seedsOf(cells[i], profiles)
		if err != nil {
			return nil, err
		}
		standings[i] = standing{cell: cells[i], finalists: seeds, costs: [][]float64{{1}}}
		search.Heats = append(search.Heats, heat{cells[i], cells[i].entrants(seeds)})
	}
	found, err := start(cells[0].Ranks, limits, search)
	if err != nil {
		return nil, err
	}

	var final order
	var open []*standing
	for turn, costs := range found {
		s := &standings[turns[turn]]
		if s.raced = costs != nil; !s.raced {
			s.finalists = s.finalists[:1]
			continue
		}
		seeded := len(s.finalists)
		for _, e := range finalists(costs, seeded)[seeded:] {
			s.finalists = append(s.finalists, search.Heats[turn].Entrants[e])
		}
		if len(s.finalists) > 1 {
			s.costs = make([][]float64, len(s.finalists))
			open, final.Heats = append(open, s), append(final.Heats, heat{s.cell, s.finalists})
		}
	}
	for left := finals; left > 0 && len(open) > 0; left-- {
		final.Time = time.Until(end) / time.Duration(left)
		found, err := start(cells[0].Ranks, limits, final)
		if err != nil {
			return nil, err
		}
		for i, s := range open {
			for e, cost := range found[i] {
				s.costs[e] = append(s.costs[e], cost)
			}
		}
	}
	return standings, nil
}

func seedsOf(c cell, profiles []*mpi.Profile) ([]choice, error) {
	var seeds []choice
	for _, profile := range profiles {
		seed, err := c.under(profile)
		if err != nil {
			return nil, err
		}
		seeds = append(seeds, seed)
	}
	return slices.Compact(seeds), nil
}

func fraction(d time.Duration, share float64) time.Duration { return time.Duration(float64(d) * share) }
