package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/runtime/launch"
)

const benchHelp = `Usage: gobench --suite NAME [flags]    run benchmarks
       gobench list [SUITE]            show the benchmarks and their flags
       gobench plot FILE...            draw results again
       gobench report DIR...           rebuild report.html, or overlay runs in one
       gobench compare OLD NEW         tell a regression from noise
       gobench convert FILE            write results, also other tools', as csv, json or benchstat
       gobench osu_latency [flags]     stand in for an OSU program, such as this one
       gobench tune                    find the best algorithms, for programs to use
       gobench explain COLLECTIVE      say which algorithm a call runs, and why
       gobench fit RUN...              print the alpha-beta and LogGP models of a p2p run
       gobench predict COLLECTIVE      rank its algorithms by simulation, up to 4,096 ranks
       gobench run -n RANKS PROGRAM    start a program of your own as a job
       gobench links                   find slow hosts and links in a cluster
       gobench map TRAFFIC.csv         place ranks so that little traffic crosses hosts
       gobench version

A run starts its own ranks, prints a table and findings, and leaves CSV files,
plots and report.html in a new folder. Ctrl-C keeps the points that are finished.
A list has commas, and every combination of the lists is measured.

Flags:
%s
Examples:
  gobench --suite rma
  gobench --suite all --quick
  gobench --suite rma --bench put --sync all --window allocate,create --budget 5m
  gobench --suite rma --bench put --sizes 8 --ops-per-epoch 1,8,64 --busy-target
  gobench --suite p2p --bench latency --protocol eager,rendezvous --sizes 1KiB:1MiB
  gobench --suite coll --bench allreduce --np 2,3,4,8
  gobench --suite p2p --bench message_rate --np 2,4,8 --launches 1 --csv -
  gobench --suite p2p --hosts node1,node2
`

// maxLaunches is far more than an interval needs.
const maxLaunches = 10_000

// benchFlags is the command line of a benchmark run.
type benchFlags struct {
	*pflag.FlagSet
	session        harness.Session
	quick, version bool
	csv            string
	placing        *launchFlags
}

func newBenchFlags() *benchFlags {
	f := &benchFlags{FlagSet: pflag.NewFlagSet("gobench", pflag.ContinueOnError)}
	f.SortFlags = false
	f.Usage = func() { fmt.Printf(benchHelp, f.FlagUsagesWrapped(100)) }
	var suites []string
	for _, suite := range catalog {
		suites = append(suites, suite.Name)
	}
	f.StringSlice("suite", nil, "a `list` of "+strings.Join(suites, ", ")+", or all")
	f.StringSlice("bench", nil, "a `list` of names from \"gobench list\", or all")
	f.StringSlice("sizes", nil, "a `list` of sizes in bytes: 8,4096 or 4KiB, or a doubling range such as 1:4MiB")
	f.StringSlice("np", nil, "a `list` of rank counts (default: all the slots of the hosts, or 2)")
	for _, axis := range catalog.Axes() {
		values := cmp.Or(strings.Join(axis.Names, ", "), "numbers")
		f.StringSlice(axis.Flag, nil, axis.Usage+": a `list` of "+values)
		f.Lookup(axis.Flag).NoOptDefVal = axis.Bare
	}
	for _, option := range catalog.Options() {
		f.String(option.Flag, option.Default, option.Usage)
	}
	f.placing = addLaunchFlags(f.FlagSet)
	f.IntVar(&f.session.Launches, "launches", 0, "the `number` of times that fresh ranks repeat the sweep (default 5)")
	f.BoolVar(&f.quick, "quick", false, "a first look: fewer sizes, launches and samples")
	f.DurationVar(&f.session.Budget, "budget", 0, "fit launches and samples to this `time`, such as 30s or 5m")
	f.StringVar(&f.session.Out, "out", "", "the `folder` for this run's files (default: a new one under results/)")
	f.StringVar(&f.csv, "csv", "", "with `-`, write CSV to standard output, and no table or folder")
	f.BoolVar(&f.version, "version", false, "print the version")
	return f
}

// benchCommand is gobench without a subcommand.
func benchCommand(args []string) error {
	f := newBenchFlags()
	if launch.IsRank() {
		return f.runAsRank(args)
	}
	return f.run(args, harness.Session.Run)
}

func (f *benchFlags) run(args []string, measure func(harness.Session, context.Context, harness.Catalog) error) error {
	switch err := parseFlags(f.FlagSet, args); {
	case err != nil:
		return err
	case f.version:
		return versionCommand(nil)
	}
	if err := f.check(); err != nil {
		return err
	}
	if err := f.adoptJob(); err != nil {
		return err
	}
	session, err := f.newSession()
	if err != nil {
		return err
	}
	return interruptibly(func(ctx context.Context) error { return measure(session, ctx, catalog) })
}

// interruptibly runs a command with a context that Ctrl-C ends.
func interruptibly(command func(context.Context) error) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	err := command(ctx)
	if err != nil && ctx.Err() != nil {
		return interruption{err}
	}
	return err
}

// interruption gives a run that a signal ended the status that shells give after Ctrl-C.
type interruption struct{ error }

func (interruption) ExitStatus() int { return 128 + int(syscall.SIGINT) }

func (f *benchFlags) check() error {
	switch {
	case f.NArg() > 0:
		return fmt.Errorf("%q belongs to no flag; write a list with commas and no spaces, as in --sizes 8,4096", f.Arg(0))
	case !f.Changed("suite") && !f.Changed("bench"):
		return errors.New("say what to measure, as in: gobench --suite rma")
	case f.Changed("launches") && (f.session.Launches < 1 || f.session.Launches > maxLaunches):
		return fmt.Errorf("--launches must be from 1 to %d", maxLaunches)
	case f.Changed("budget") && f.session.Budget <= 0:
		return errors.New("--budget must be a time above zero, such as 30s or 5m")
	case f.Changed("budget") && f.quick:
		return errors.New("--quick and --budget both set the length of the run: give one of them")
	case f.Changed("csv") && f.csv != "-":
		return errors.New("--csv takes only -, for standard output; for files use --out FOLDER, or --csv - > FILE")
	case f.Changed("csv") && f.Changed("out"):
		return errors.New("--csv - writes no folder, so --out does not apply")
	}
	return nil
}

func (f *benchFlags) newSession() (s harness.Session, err error) {
	s = f.session
	s.Command, s.Version, s.CSV, s.Stdout, s.Stderr = os.Args, version(), f.Changed("csv"), os.Stdout, os.Stderr
	if f.quick {
		s.Launches, s.Samples = cmp.Or(s.Launches, harness.Quick.Launches), harness.Quick.Samples
	}
	if s.Cluster, s.Bind, err = f.placing.parse(); err != nil {
		return s, err
	}
	request := harness.Request{
		Suites: listOf(f.FlagSet, "suite"), Benches: listOf(f.FlagSet, "bench"), Sizes: listOf(f.FlagSet, "sizes"), Ranks: listOf(f.FlagSet, "np"),
		Axes: map[string][]string{}, Options: map[string]string{}, FewSizes: f.quick,
	}
	if slots := s.Cluster.Slots(); request.Ranks == nil && slots > 0 {
		request.Ranks = []string{strconv.Itoa(slots)}
	}
	for _, axis := range catalog.Axes() {
		if f.Changed(axis.Flag) {
			request.Axes[axis.Flag] = listOf(f.FlagSet, axis.Flag)
		}
	}
	for _, option := range catalog.Options() {
		if f.Changed(option.Flag) {
			request.Options[option.Flag] = f.Lookup(option.Flag).Value.String()
		}
	}
	s.Options = request.Options
	s.Points, err = catalog.Points(request)
	return s, err
}

// listOf returns a list flag's items in lower case, or nil if the flag was not given.
// An empty list comes back as one empty item, which is then refused by name.
func listOf(f *pflag.FlagSet, flag string) []string {
	if !f.Changed(flag) {
		return nil
	}
	var items []string
	for _, item := range f.Lookup(flag).Value.(pflag.SliceValue).GetSlice() {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, strings.ToLower(item))
		}
	}
	if items == nil {
		return []string{""}
	}
	return items
}
