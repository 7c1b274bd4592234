package tune

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/gobench/gobench/runtime/launch"
	"github.com/gobench/gobench/runtime/mpi"
)

// launcher runs an order on fresh ranks, and returns each heat's costs.
type launcher func(ranks int, limits thresholds, work order) ([][]float64, error)

// site is what rules can see of where a job's ranks run.
type site struct {
	Crowded   bool
	Transport mpi.Transport
}

// answer is what rank 0 writes.
type answer struct {
	Site  site
	Costs [][]float64
}

// processes launches ranks of this binary. It also has them say where they run, since a
// scheduler may have placed them.
func (c *Config) processes(ctx context.Context) launcher {
	c.survey = func(ranks int) (site, error) {
		a, err := c.launch(ctx, ranks, thresholds{}, order{})
		return a.Site, err
	}
	return func(ranks int, limits thresholds, work order) ([][]float64, error) {
		a, err := c.launch(ctx, ranks, limits, work)
		return a.Costs, err
	}
}

// launch gives the ranks no rules, so that a bad one cannot slow the timing itself.
func (c *Config) launch(ctx context.Context, ranks int, limits thresholds, work order) (a answer, err error) {
	program, err := os.Executable()
	if err != nil {
		return a, err
	}
	text, err := json.Marshal(work)
	if err != nil {
		return a, err
	}
	profilePath := noProfile
	if limits != (thresholds{}) {
		var dir string
		if dir, err = os.MkdirTemp("", "gobench-tune-"); err != nil {
			return a, err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
		profilePath = filepath.Join(dir, "profile")
		profile := mpi.Profile{EagerLimit: limits.eager, SingleCopyFrom: limits.singleCopy}
		if err := profile.Write(profilePath); err != nil {
			return a, err
		}
	}
	var output bytes.Buffer
	err = launch.Run(ctx, launch.Job{
		Ranks: ranks, Command: []string{program, rankArgument}, Env: []string{mpi.ProfileVariable + "=" + profilePath},
		Cluster: c.Cluster, Bind: c.Bind, Stdin: bytes.NewReader(text), Stdout: &output, Stderr: c.Stderr,
	})
	if err == nil {
		err = json.Unmarshal(output.Bytes(), &a)
	}
	return a, err
}

// siteOf returns where so many ranks run.
func (c Config) siteOf(ranks int) (site, error) {
	if c.survey == nil {
		return site{Crowded(ranks), mpi.Shm}, nil
	}
	return c.survey(ranks)
}

// takesThresholds reports whether ranks at a site share this host's memory, which is what
// thresholds are measured on.
func (c Config) takesThresholds(s site) bool { return s.Transport == mpi.Shm && !c.namesHosts() }

func (c Config) namesHosts() bool { return c.Cluster.Hosts != nil || c.Cluster.Map != nil }
