package links

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/gobench/gobench/runtime/launch"
	"github.com/gobench/gobench/runtime/mpi"
)

// rankArgument, and then the factor, are the arguments of the ranks that [Config.Launch] starts.
const rankArgument = "links-rank"

// Config says how to survey a network.
type Config struct {
	Cluster        launch.Cluster
	Bind           launch.Binding
	Factor         float64 // how many times worse than healthy is slow
	Out            string  // the folder for the files; empty for a new one under results/
	Stdout, Stderr io.Writer
}

// Launch starts one rank on each host, and reports their survey. A fault is a [*SlowError].
func (c Config) Launch(ctx context.Context) error {
	if len(c.Cluster.Hosts) < 2 {
		return errOneHost
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	c.Cluster.PerHost = 1
	return report(c.Stdout, c.Out, func() (survey *Survey, err error) {
		var answer bytes.Buffer
		err = launch.Run(ctx, launch.Job{
			Ranks: len(c.Cluster.Hosts), Cluster: c.Cluster, Bind: c.Bind, Stdout: &answer, Stderr: c.Stderr,
			Command: []string{program, rankArgument, strconv.FormatFloat(c.Factor, 'g', -1, 64)},
		})
		if err == nil {
			err = json.Unmarshal(answer.Bytes(), &survey)
		}
		return survey, err
	})
}

// ServeIfRank returns at once, unless [Config.Launch] started this process: then
// it does a rank's work and exits. Call it first in main.
func ServeIfRank() {
	if len(os.Args) != 3 || os.Args[1] != rankArgument {
		return
	}
	mpi.Main(func(world *mpi.Comm) error {
		factor, err := strconv.ParseFloat(os.Args[2], 64)
		if err != nil {
			return err
		}
		survey, err := measure(world, factor)
		if survey == nil || err != nil {
			return err
		}
		return json.NewEncoder(os.Stdout).Encode(survey)
	})
	os.Exit(0)
}

// RunAsRank is Launch for each process of a job that another launcher has started.
// Only rank 0 prints, writes and returns an error; a failure to measure ends the job.
func (c Config) RunAsRank() (outcome error) {
	for _, entry := range c.Cluster.Environment() {
		name, value, _ := strings.Cut(entry, "=")
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	mpi.Main(func(world *mpi.Comm) (err error) {
		if world.Rank() == 0 {
			outcome = report(c.Stdout, c.Out, func() (*Survey, error) { return measure(world, c.Factor) })
			err = outcome
		} else {
			_, err = measure(world, c.Factor)
		}
		if _, slow := errors.AsType[*SlowError](err); slow || errors.Is(err, errOneHost) {
			return nil // no rank is left waiting
		}
		return err
	})
	return outcome
}
