package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gobench/gobench/runtime/mpi"
)

const (
	// acceptableLoss is how much slower than the best a profile's choices may be, in geometric mean.
	acceptableLoss = 1.10
	// worstShown is how many of the largest losses a check lists.
	worstShown = 5
)

// Check sets a profile's choices against the best ones, on sizes and rank counts
// that tuning does not sample. It fails if they are more than 10% slower in geometric mean.
func Check(ctx context.Context, c Config) error {
	if err := c.validate(); err != nil {
		return err
	}
	if len(c.collectives()) == 0 {
		return errors.New("--check compares algorithms, so --only must name a collective")
	}
	profile, name, err := Load(c.From)
	if err != nil {
		return err
	}
	fmt.Fprintf(c.Stdout, "Checking %s.\n", name)
	start := c.processes(ctx)
	return c.check(start, profile)
}

func (c Config) check(start launcher, profile *mpi.Profile) error {
	standings, err := c.contests(start, c.rankCounts(checkingRanks), checkingSizes,
		[]*mpi.Profile{profile}, thresholdsOf(profile), time.Now().Add(c.Budget))
	if err != nil {
		return err
	}
	if err := writeTable(c.Stdout, "Time of auto over the best choice", standings, standing.loss); err != nil {
		return err
	}
	worst := slices.SortedFunc(slices.Values(standings), func(a, b standing) int { return cmp.Compare(b.loss(), a.loss()) })
	for _, s := range worst[:min(len(worst), worstShown)] {
		if s.loss() > acceptableLoss {
			fmt.Fprintf(c.Stdout, "%.2fx for %v: %v against %v\n", s.loss(), s.cell, s.finalists[0], s.fastest())
		}
	}
	loss := meanOf(standings, standing.loss)
	fmt.Fprintf(c.Stdout, "Auto takes %.2fx the time of the best choice, in geometric mean.\n", loss)
	if loss > acceptableLoss {
		return fmt.Errorf("that is more than %.2fx: run gobench tune on an idle machine", acceptableLoss)
	}
	return nil
}

// fastest is the finalist with the least cost, however small its lead.
func (s standing) fastest() choice {
	return slices.MinFunc(s.finalists, func(a, b choice) int { return cmp.Compare(s.cost(a), s.cost(b)) })
}

func (s standing) loss() float64 { return 1 / s.cost(s.fastest()) }
