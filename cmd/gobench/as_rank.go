package main

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/runtime/launch"
)

// placingFlags say what another launcher has already settled.
var placingFlags = []string{"hosts", "hostfile", "ppn", "map", "ssh", "bind", "local"}

// runAsRank runs benchmarks in a process that srun, mpiexec or the like has started.
func (f *benchFlags) runAsRank(args []string) error {
	return f.onEachRank(func() error { return f.run(args, harness.Session.RunAsRank) })
}

// onEachRank runs a command of which only rank 0 shows the help and the errors.
func (f *benchFlags) onEachRank(command func() error) error {
	rank, _, err := launch.Identity()
	if rank == 0 && err != nil {
		return err
	}
	if rank == 0 {
		return command()
	}
	// Rank 0 finds the same faults in the command line. If this rank failed
	// too, the launcher might kill rank 0 before it had named them.
	if f.Usage = func() {}; err == nil {
		_ = command()
	}
	return nil
}

// adoptJob gives a run the rank count of the job that this process is in, if any.
func (f *benchFlags) adoptJob() error {
	if !launch.IsRank() {
		return nil
	}
	const fix = "leave it out, or run gobench without a launcher"
	_, size, _ := launch.Identity() // onEachRank has seen the error
	ranks := strconv.Itoa(size)
	if i := slices.IndexFunc(placingFlags, f.Changed); i >= 0 {
		return fmt.Errorf("--%s: the launcher has already placed the ranks; %s", placingFlags[i], fix)
	}
	switch {
	case f.session.Launches > 1:
		return fmt.Errorf("--launches: under a launcher there is one launch; %s", fix)
	case !f.Changed("np"):
		return f.Set("np", ranks)
	case !slices.Equal(listOf(f.FlagSet, "np"), []string{ranks}):
		return fmt.Errorf("--np: the launcher has set the number of ranks to %d; %s", size, fix)
	}
	return nil
}
