package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/gobench/gobench/benches/links"
	"github.com/gobench/gobench/runtime/launch"
)

const linksHelp = `Usage: gobench links [flags]

Measures latency and bandwidth between every pair of hosts, and writes a CSV file
and a heat map. It names slow hosts and slow links, and then exits with status 3.

Flags:
%s
Examples:
  gobench links --hosts a,b,c,d --out net
  srun --mpi=pmi2 -N 16 --ntasks-per-node 1 gobench links
`

// linksCommand is "gobench links".
func linksCommand(args []string) error {
	rank := 0
	if launch.IsRank() {
		var err error
		if rank, _, err = launch.Identity(); err != nil {
			return err
		}
	}
	config, err := parseLinks(args, rank == 0)
	switch {
	case errors.Is(err, pflag.ErrHelp), err != nil && rank != 0: // rank 0 names the same fault
		return nil
	case err != nil:
		return err
	case launch.IsRank():
		return config.RunAsRank()
	}
	return interruptibly(config.Launch)
}

func parseLinks(args []string, printsHelp bool) (config links.Config, err error) {
	config.Stdout, config.Stderr = os.Stdout, os.Stderr
	flags := pflag.NewFlagSet("gobench links", pflag.ContinueOnError)
	flags.SortFlags = false
	launching := addLaunchFlags(flags)
	flags.Float64Var(&config.Factor, "factor", 2, "a link is slow if it is this `many` times worse than a healthy one")
	flags.StringVar(&config.Out, "out", "", "the `folder` for the files (default: a new one under results/)")
	unused := []string{"ppn", "map", "transport", "local"}
	flags.VisitAll(func(f *pflag.Flag) { f.Hidden = slices.Contains(unused, f.Name) })
	flags.Usage = func() {
		if printsHelp {
			fmt.Printf(linksHelp, flags.FlagUsagesWrapped(100))
		}
	}

	err = parseFlags(flags, args)
	idle, placing := slices.IndexFunc(unused, flags.Changed), slices.IndexFunc(placingFlags, flags.Changed)
	switch {
	case err != nil:
		return config, err
	case flags.NArg() > 0:
		return config, fmt.Errorf("%q belongs to no flag; see gobench links --help", flags.Arg(0))
	case idle >= 0:
		return config, fmt.Errorf("--%s does not apply: links uses one rank on each host", unused[idle])
	case placing >= 0 && launch.IsRank():
		return config, fmt.Errorf("--%s: the launcher has already placed the ranks; leave it out", placingFlags[placing])
	case !(config.Factor > 1 && config.Factor <= 1e6):
		return config, errors.New("--factor must be above 1, and at most a million")
	}
	config.Cluster, config.Bind, err = launching.parse()
	return config, err
}
