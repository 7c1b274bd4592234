package main

import (
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/gobench/gobench/results/compare"
)

const compareHelp = `Usage: gobench compare [--min-effect PERCENT] OLD NEW

Says which benchmarks became slower or faster, by how much, and how the two
environments differ. OLD and NEW are run folders, their CSV files, or the output
of OSU, Intel MPI Benchmarks or pmbw. It takes 3 launches a side to judge noise.

The exit status is 1 for a regression, 2 for an error, and else 0.

Example:
  gobench --suite rma --out before
  gobench --suite rma --out after
  gobench compare before after

Flags:
`

// compareFailure keeps a regression and an error apart, for scripts.
type compareFailure struct {
	error
	status int
}

func (f compareFailure) ExitStatus() int { return f.status }

func compareCommand(args []string) error {
	regressed, err := printComparison(args)
	switch {
	case err != nil && !errors.Is(err, pflag.ErrHelp):
		return compareFailure{err, 2}
	case regressed:
		return compareFailure{errors.New("the new run has a regression"), 1}
	}
	return nil
}

func printComparison(args []string) (regressed bool, err error) {
	flags := pflag.NewFlagSet("gobench compare", pflag.ContinueOnError)
	minEffect := flags.Float64("min-effect", 100*compare.DefaultMinEffect, "ignore changes of less than `PERCENT`")
	flags.Usage = func() { fmt.Print(compareHelp, flags.FlagUsages()) }
	if err := flags.Parse(args); err != nil {
		return false, err
	}
	if flags.NArg() != 2 {
		return false, errors.New("compare needs two runs, the old and the new; see gobench compare --help")
	}
	if valid := *minEffect >= 1 && *minEffect <= 1000; !valid {
		return false, fmt.Errorf("--min-effect is a percentage from 1 to 1000, not %g", *minEffect)
	}
	comparison, err := compare.Files(flags.Arg(0), flags.Arg(1), *minEffect/100)
	if err != nil {
		return false, err
	}
	_, err = fmt.Print(comparison)
	return len(comparison.With(compare.Regression)) > 0, err
}
