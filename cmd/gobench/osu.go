package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/benches/osu"
	"github.com/gobench/gobench/runtime/launch"
)

const osuHelp = `Usage: gobench %[1]s [flags] [H H]

Runs gobench's counterpart of %[1]s, and prints it in OSU's layout.
A link named %[1]s does the same. Alone it starts its own ranks;
under mpirun, mpiexec or srun it is one of theirs.

Flags:
%s`

// arguments returns the command line, in which the name of a link such as osu_latency is the command.
func arguments() []string {
	if name := filepath.Base(os.Args[0]); strings.HasPrefix(name, osu.Prefix) {
		return append([]string{name}, os.Args[1:]...)
	}
	return os.Args[1:]
}

func osuCommand(name string, args []string) error {
	f := &benchFlags{FlagSet: pflag.NewFlagSet(name, pflag.ContinueOnError)}
	f.SortFlags = false
	f.Usage = func() { fmt.Printf(osuHelp, name, f.FlagUsagesWrapped(100)) }
	if launch.IsRank() {
		return f.onEachRank(func() error { return f.runOSU(name, args) })
	}
	return f.runOSU(name, args)
}

func (f *benchFlags) runOSU(name string, args []string) error {
	command, err := osu.Find(name)
	if err != nil {
		return err
	}
	command.AddFlags(f.FlagSet)
	f.StringSlice("np", nil, "the `number` of ranks to start (default 2, or for programs that use more, all the slots of the hosts)")
	f.placing = addLaunchFlags(f.FlagSet)
	f.BoolVarP(&f.version, "version", "v", false, "print the version")
	switch err := f.Parse(args); {
	case errors.Is(err, pflag.ErrHelp):
		return nil
	case err != nil:
		return fmt.Errorf("%w; gobench %s --help lists the flags that it takes", err, name)
	case f.version:
		return versionCommand(nil)
	}
	if err := f.adoptJob(); err != nil {
		return err
	}
	cluster, bind, err := f.placing.parse()
	if err != nil {
		return err
	}
	ranks := command.Ranks(cluster.Slots())
	if f.Changed("np") {
		if ranks, err = strconv.Atoi(strings.Join(listOf(f.FlagSet, "np"), ",")); err != nil || ranks < 1 {
			return errors.New("--np takes one number of ranks here")
		}
	}
	plan, err := command.Plan(catalog, ranks, f.Args())
	if err != nil {
		return err
	}
	plan.Cluster, plan.Bind, plan.Stderr = cluster, bind, os.Stderr
	return interruptibly(func(ctx context.Context) error {
		finished, err := harness.Session{Plan: plan}.Collect(ctx, catalog)
		return errors.Join(err, command.Write(os.Stdout, version(), finished))
	})
}
