package tune

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/gobench/gobench/runtime/launch"
	"github.com/gobench/gobench/runtime/mpi"
)

// launcher runs an order on fresh ranks, and returns each heat's costs.
type launcher func(ranks int, limits thresholds, work order) ([][]float64, error)

// processes launches ranks of this binary. They get no rules, so that a bad one cannot slow the timing itself.
func processes(ctx context.Context, stderr io.Writer) launcher {
	return func(ranks int, limits thresholds, work order) (costs [][]float64, err error) {
		program, err := os.Executable()
		if err != nil {
			return nil, err
		}
		text, err := json.Marshal(work)
		if err != nil {
			return nil, err
		}
		dir, err := os.MkdirTemp("", "gobench-tune-")
		if err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
		orderPath, profilePath := filepath.Join(dir, "order"), filepath.Join(dir, "profile")
		profile := mpi.Profile{EagerLimit: limits.eager, SingleCopyFrom: limits.singleCopy}
		if err := errors.Join(os.WriteFile(orderPath, text, 0o600), profile.Write(profilePath)); err != nil {
			return nil, err
		}
		var answer bytes.Buffer
		err = launch.Run(ctx, launch.Job{
			Ranks: ranks, Command: []string{program, rankArgument, orderPath},
			Env: []string{mpi.ProfileVariable + "=" + profilePath}, Stdout: &answer, Stderr: stderr,
		})
		if err != nil {
			return nil, err
		}
		err = json.Unmarshal(answer.Bytes(), &costs)
		return costs, err
	}
}
