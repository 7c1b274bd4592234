package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/gobench/gobench/benches/tune"
	"github.com/gobench/gobench/runtime/launch"
)

const tuneHelp = `Usage: gobench tune [flags]

Races the collectives' algorithms and the protocols' thresholds on this machine,
which should be idle, and writes the winners as a profile that programs then
use. The file that it replaces is kept beside it. Ctrl-C leaves that file alone.

Flags:
%s
Examples:
  gobench tune
  gobench tune --only allreduce,bcast --np 8 --budget 30s --out my.profile
  gobench tune --hosts a,b,c --ppn 8
  gobench tune --check --from my.profile
`

// tuneCommand is "gobench tune".
func tuneCommand(args []string) (err error) {
	config := tune.Config{Stdout: os.Stdout, Stderr: os.Stderr}
	flags := pflag.NewFlagSet("gobench tune", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.DurationVar(&config.Budget, "budget", 2*time.Minute, "about how much `time` to take")
	flags.IntSliceVar(&config.Ranks, "np", nil, "a `list` of rank counts (default: some with a core each, and some that share cores)")
	flags.StringSlice("only", nil, "a `list` of what to tune, from "+strings.Join(tune.Tunable(), ", ")+" and "+tune.Thresholds)
	flags.StringVar(&config.From, "from", "", "the profile `file` to start from or to check, or none (default: the present one)")
	flags.StringVar(&config.Out, "out", "", "the `file` to write (default: this machine's profile, in your configuration folder)")
	check := flags.Bool("check", false, "write nothing; set the profile's choices against the best, on sizes and rank counts that tuning does not sample")
	placing := addLaunchFlags(flags)
	flags.Usage = func() { fmt.Printf(tuneHelp, flags.FlagUsagesWrapped(100)) }

	switch err := parseFlags(flags, args); {
	case err != nil:
		return err
	case flags.NArg() > 0:
		return fmt.Errorf("%q belongs to no flag; see gobench tune --help", flags.Arg(0))
	case launch.IsRank():
		return errors.New("tune starts its own ranks: run it without a launcher, and give the ranks with --np")
	case *check && flags.Changed("out"):
		return errors.New("--check writes nothing, so --out does not apply; name the profile to check with --from")
	}
	if config.Cluster, config.Bind, err = placing.parse(); err != nil {
		return err
	}
	config.Only = listOf(flags, "only")
	run := tune.Tune
	if *check {
		run = tune.Check
	}
	return interruptibly(func(ctx context.Context) error { return run(ctx, config) })
}
