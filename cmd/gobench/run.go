package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gobench/gobench/runtime/launch"
)

const runHelp = `Usage: gobench run -n RANKS [flags] PROGRAM [ARGUMENT...]

Starts PROGRAM as a job of RANKS processes. Everything after PROGRAM is the
program's own. Rank 0 gets standard input, and output is forwarded line by
line. When one rank fails, the job ends with its status. Other hosts are
reached through ssh, and a PROGRAM with a path is carried to them.

Flags:
%s
Examples:
  gobench run -n 4 ./program --steps 100
  gobench run -n 8 --bind numa --show-binding ./program
  taskset -c 4-7 gobench run -n 4 ./program < input.txt
  gobench run --hosts node1,node2 --ppn 8 ./program
`

// runCommand is "gobench run".
func runCommand(args []string) error {
	job := launch.Job{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	flags := pflag.NewFlagSet("gobench run", pflag.ContinueOnError)
	flags.SetInterspersed(false)
	flags.SortFlags = false
	flags.IntVarP(&job.Ranks, "np", "n", 0, fmt.Sprintf("the number of `ranks`, from 1 to %d (default: all the slots of the hosts)", launch.MaxRanks))
	placing := addLaunchFlags(flags)
	env := flags.StringArray("env", nil, "set `NAME=VALUE` for the ranks, or pass NAME on to other hosts; may be repeated")
	show := flags.Bool("show-binding", false, "print where each rank runs before starting")
	flags.DurationVar(&job.StartTimeout, "start-timeout", 0, "how long ranks wait for one that is slow to reach mpi.Main (default GOBENCH_START_TIMEOUT, or 30s)")
	flags.Usage = func() { fmt.Printf(runHelp, flags.FlagUsagesWrapped(100)) }

	if len(args) > 0 && args[0] == "-np" { // mpirun's spelling
		args = append([]string{"-n"}, args[1:]...)
	}
	err := parseFlags(flags, args)
	job.Command = flags.Args()
	switch {
	case err != nil:
		return err
	case len(job.Command) == 0:
		return errors.New("name a program to run, as in: gobench run -n 4 ./program")
	case strings.HasSuffix(job.Command[0], ".go"):
		return fmt.Errorf("%s is source code; build it first, as in: go build -o program %[1]s && gobench run -n 4 ./program", job.Command[0])
	}
	if job.Cluster, job.Bind, err = placing.parse(); err != nil {
		return err
	}
	if !flags.Changed("np") {
		if job.Ranks = job.Slots(); job.Ranks == 0 {
			return fmt.Errorf("give the number of ranks before the program, as in: gobench run -n 4 %s", job.Command[0])
		}
	}
	if job.Env, err = environmentOf(*env); err != nil {
		return err
	}
	if *show {
		placement, err := job.Describe(job.Ranks, job.Bind)
		if err != nil {
			return err
		}
		fmt.Fprintln(os.Stderr, "binding:", placement)
	}
	return launch.RunAttached(job)
}

// environmentOf completes each bare name with its value here.
func environmentOf(entries []string) ([]string, error) {
	var env []string
	for _, entry := range entries {
		name, value, set := strings.Cut(entry, "=")
		if !set {
			value, set = os.LookupEnv(name)
		}
		if name == "" || !set {
			return nil, fmt.Errorf("--env %s: want NAME=VALUE, or the name of a variable that is set", entry)
		}
		env = append(env, name+"="+value)
	}
	return env, nil
}
