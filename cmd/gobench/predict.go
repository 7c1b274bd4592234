package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/results/model"
	"github.com/gobench/gobench/runtime/simulate"
)

const predictHelp = `Usage: gobench predict COLLECTIVE... MACHINE [--np LIST] [--sizes LIST]
       gobench predict MACHINE --against RUN

Predicts the time of each algorithm of a collective, by running the runtime's own
plans through a LogGP simulator. It starts no ranks. The algorithm shm is not a
plan, and is not predicted.

MACHINE is --from with a p2p run, or else --latency, --bandwidth and the flags after them.

Flags:
%s
Examples:
  gobench predict allreduce --from results/p2p --np 64,4096 --sizes 8,1MiB
  gobench predict bcast --latency 1.2us --overhead 200ns --gap 300ns --bandwidth 12GB --np 1024
  gobench predict --from results/p2p --against results/coll
`

// predictCommand is "gobench predict".
func predictCommand(args []string) error {
	flags := pflag.NewFlagSet("gobench predict", pflag.ContinueOnError)
	flags.SortFlags = false
	ranks := flags.IntSlice("np", []int{64}, fmt.Sprintf("a `list` of rank counts, up to %d", simulate.MaxRanks))
	sizes := flags.StringSlice("sizes", []string{"8", "64KiB"}, "a `list` of sizes in bytes, or a doubling range such as 1:4MiB")
	against := flags.String("against", "", "set predictions beside the measurements of this coll `run`, and give their error")
	described := addMachineFlags(flags)
	flags.Usage = func() { fmt.Printf(predictHelp, flags.FlagUsagesWrapped(100)) }

	switch err := parseFlags(flags, args); {
	case err != nil:
		return err
	case *against != "" && (flags.NArg() > 0 || flags.Changed("np") || flags.Changed("sizes")):
		return errors.New("--against takes the collectives, ranks and sizes from its run; leave them out")
	case *against == "" && flags.NArg() == 0:
		return errors.New("name a collective, such as allreduce; see gobench predict --help")
	case len(*sizes) == 0:
		return errors.New("--sizes is empty")
	}
	machine, err := described.parse()
	if err != nil {
		return err
	}
	if *against != "" {
		return predictAgainst(machine, *against)
	}
	calls, err := callsOf(machine, flags.Args(), *ranks, *sizes)
	if err != nil {
		return err
	}
	machine.announce()
	return model.WriteRankings(os.Stdout, &machine.Machine, calls)
}

// callsOf lists the calls to predict, and refuses a bad one before any is simulated.
func callsOf(machine describedMachine, collectives []string, rankCounts []int, sizeList []string) (calls []simulate.Call, err error) {
	sizes, err := harness.ParseSizes(sizeList)
	if err != nil {
		return nil, fmt.Errorf("--sizes: %w", err)
	}
	for name := range strings.SplitSeq(strings.ToLower(strings.Join(collectives, ",")), ",") {
		for _, ranks := range rankCounts {
			for _, size := range sizes {
				if name == "barrier" {
					size = 0
				}
				call := simulate.Call{Collective: name, Ranks: ranks, Bytes: size}
				if _, err := machine.Algorithms(call); err != nil {
					return nil, err
				}
				calls = append(calls, call)
			}
		}
	}
	return slices.Compact(calls), nil
}

func predictAgainst(machine describedMachine, path string) error {
	records, err := results.Load(path)
	if err != nil {
		return err
	}
	trials, err := model.Try(&machine.Machine, records)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if machine.fitted != nil {
		machine.warnings = append(machine.warnings, machine.fitted.Mismatches(records)...)
	}
	machine.announce()
	return model.WriteTrials(os.Stdout, trials)
}
