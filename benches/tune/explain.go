package tune

import (
	"fmt"
	"io"

	"github.com/gobench/gobench/runtime/mpi"
)

// Question asks which algorithm a collective runs, at each rank count and size.
type Question struct {
	mpi.Case
	Ranks, Sizes []int
	Algorithm    string               // forced, unless it is "auto"
	Crowded      func(ranks int) bool // whether so many share cores
	Profile      string               // as [Load] takes it
}

// Answer writes the algorithm of each case, and the reason. A forced one that cannot apply is an error.
func (q Question) Answer(w io.Writer) error {
	profile, name, err := Load(q.Profile)
	if err != nil {
		return err
	}
	text := fmt.Appendf(nil, "With %s:\n", name)
	for _, ranks := range q.Ranks {
		for _, q.Bytes = range q.Sizes {
			chosen, err := profile.Explain(q.Case, ranks, q.Crowded(ranks), mpi.Algorithm(q.Algorithm))
			if err != nil {
				return err
			}
			text = fmt.Appendf(text, "%v runs %v\n  because %s.\n",
				cell{Collective: q.Collective, Ranks: ranks, Bytes: q.Bytes}, choice{chosen.Algorithm, chosen.Segment, chosen.Radix}, chosen.Reason)
		}
	}
	_, err = w.Write(text)
	return err
}
