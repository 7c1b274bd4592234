package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"github.com/gobench/gobench/runtime/launch"
)

const runHelp = `Usage: gobench run -n RANKS [flags] PROGRAM [ARGUMENT...]

Starts PROGRAM as a job of RANKS processes on this host. Everything after
PROGRAM is the program's own. Rank 0 gets standard input, and output is
forwarded line by line. When one rank fails, the job ends with its status.

Flags:
%s
Examples:
  gobench run -n 4 ./program --steps 100
  gobench run -n 8 --bind numa --show-binding ./program
  taskset -c 4-7 gobench run -n 4 ./program < input.txt
`

// runCommand is "gobench run".
func runCommand(args []string) error {
	job := launch.Job{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	flags := pflag.NewFlagSet("gobench run", pflag.ContinueOnError)
	flags.SetInterspersed(false)
	flags.SortFlags = false
	flags.IntVarP(&job.Ranks, "np", "n", 0, fmt.Sprintf("the number of `ranks`, from 1 to %d", launch.MaxRanks))
	bind := flags.String("bind", "auto", "`where` each rank runs: core, numa or none; auto is core while ranks fit")
	show := flags.Bool("show-binding", false, "print each rank's CPUs before starting")
	flags.DurationVar(&job.StartTimeout, "start-timeout", 0, "how long ranks wait for one that is slow to reach mpi.Main\n(default GOBENCH_START_TIMEOUT, or 30s)")
	flags.Usage = func() { fmt.Printf(runHelp, flags.FlagUsages()) }

	if len(args) > 0 && args[0] == "-np" { // mpirun's spelling
		args = append([]string{"-n"}, args[1:]...)
	}
	err := flags.Parse(args)
	job.Command = flags.Args()
	switch {
	case errors.Is(err, pflag.ErrHelp):
		return nil
	case err != nil:
		return fmt.Errorf("%w; see gobench run --help", err)
	case len(job.Command) == 0:
		return errors.New("name a program to run, as in: gobench run -n 4 ./program")
	case !flags.Changed("np"):
		return fmt.Errorf("give the number of ranks before the program, as in: gobench run -n 4 %s", job.Command[0])
	}
	if job.Bind, err = launch.ParseBinding(*bind); err != nil {
		return err
	}
	if *show {
		placement, err := launch.Place(job.Ranks, job.Bind)
		if err != nil {
			return err
		}
		fmt.Fprintln(os.Stderr, "binding:", placement)
	}
	return launch.RunAttached(job)
}
