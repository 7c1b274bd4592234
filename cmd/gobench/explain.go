package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/benches/tune"
	"github.com/gobench/gobench/runtime/mpi"
)

const explainHelp = `Usage: gobench explain COLLECTIVE [flags]

Says which algorithm a call runs on this machine, and why. It starts no ranks.

Flags:
%s
Examples:
  gobench explain allreduce --np 8 --sizes 64KiB
  gobench explain allreduce --algo ring --noncommutative
  gobench explain bcast --np 64 --transport mixed
`

// explainCommand is "gobench explain".
func explainCommand(args []string) (err error) {
	question := tune.Question{Crowded: tune.Crowded}
	flags := pflag.NewFlagSet("gobench explain", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.IntSliceVar(&question.Ranks, "np", []int{2}, "a `list` of rank counts")
	sizes := flags.StringSlice("sizes", []string{"8", "64KiB", "4MiB"}, "a `list` of sizes in bytes, or a doubling range such as 1:4MiB")
	flags.StringVar(&question.Algorithm, "algo", "auto", "force the algorithm of this `name`; it is an error if that cannot apply")
	flags.BoolVar(&question.NonBlocking, "nonblocking", false, "the call is non-blocking or persistent")
	flags.BoolVar(&question.NonCommutative, "noncommutative", false, "the operation is not commutative")
	cores := flags.Int("cores", 0, "the `number` of cores that the ranks have together (default: this machine's, or over several hosts one each)")
	transport := flags.String("transport", "shm", "`how` the ranks lie: shm on one host, tcp with a host each, or mixed")
	flags.StringVar(&question.Profile, "profile", "", "a profile `file`, or none (default: the one that programs get)")
	flags.Usage = func() { fmt.Printf(explainHelp, flags.FlagUsagesWrapped(100)) }

	switch err := parseFlags(flags, args); {
	case err != nil:
		return err
	case flags.NArg() != 1:
		return fmt.Errorf("name one collective; %s", harness.ChooseFrom(mpi.Collectives()))
	case flags.Changed("cores") && *cores < 1:
		return errors.New("--cores must be 1 or more")
	case len(*sizes) == 0:
		return errors.New("--sizes is empty")
	case flags.Changed("cores"):
		question.Crowded = func(ranks int) bool { return ranks > *cores }
	case !strings.EqualFold(*transport, string(mpi.Shm)):
		question.Crowded = func(int) bool { return false }
	}
	question.Collective, question.Algorithm = strings.ToLower(flags.Arg(0)), strings.ToLower(question.Algorithm)
	if blocking, cut := strings.CutPrefix(question.Collective, "i"); cut && slices.Contains(mpi.Collectives(), blocking) {
		return fmt.Errorf("for %s, ask: gobench explain %s --nonblocking", question.Collective, blocking)
	}
	question.Transport = mpi.Transport(strings.ToLower(*transport))
	if question.Sizes, err = harness.ParseSizes(*sizes); err != nil {
		return fmt.Errorf("--sizes: %w", err)
	}
	if question.Collective == "barrier" {
		question.Sizes = []int{0}
	}
	return question.Answer(os.Stdout)
}
