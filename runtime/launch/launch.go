// Package launch starts the ranks of a job as processes, and supervises them:
// it binds them to CPUs, serves PMI-1 to them, forwards their output line by
// line, and ends them all as soon as one fails.
//
// To reach other hosts it copies the running binary there through ssh. That
// copy serves as the host's agent from this package's init, and never runs main.
//
// Each rank leads a process group of its own. Ctrl-C in a terminal therefore
// reaches only the caller, which ends the job by cancelling Run's context.
package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"runtime"
	"slices"
	"time"

	"github.com/gobench/gobench/runtime/internal/pmi"
)

// MaxRanks is the most ranks that a job can have.
const MaxRanks = 1024

// Job says what to run.
type Job struct {
	Ranks   int
	Command []string // the program and its arguments
	Env     []string // NAME=value entries, added to this process's environment
	Bind    Binding
	Cluster

	// Stdin is rank 0's input; nil is empty. Output is dropped where Stdout or
	// Stderr is nil. The two may be the same writer.
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	// StartTimeout is how long ranks that have started the runtime wait for
	// one more to do so. Zero means GOBENCH_START_TIMEOUT, or else 30 s.
	StartTimeout time.Duration
}

// NoRank is the Rank of an ExitError for which no rank is to blame.
const NoRank = -1

// ExitError is the first failure of a job.
type ExitError struct {
	Status int    // from 1 to 255, as a shell gives it: 128+n for signal n
	Rank   int    // the rank that failed, or NoRank
	Host   string // where it failed, if the job names its hosts
	Cause  string // may have several lines
}

// Error names the rank, the host and the cause.
func (e *ExitError) Error() string {
	switch {
	case e.Rank == NoRank && e.Host == "":
		return e.Cause
	case e.Rank == NoRank:
		return fmt.Sprintf("host %s: %s", e.Host, e.Cause)
	case e.Host != "":
		return fmt.Sprintf("rank %d on %s: %s", e.Rank, e.Host, e.Cause)
	}
	return fmt.Sprintf("rank %d: %s", e.Rank, e.Cause)
}

// ExitStatus returns the status with which a launcher should exit.
func (e *ExitError) ExitStatus() int { return e.Status }

// IsRank reports whether some launcher started this process as a rank. It is
// false in a child that a rank starts.
func IsRank() bool { return pmi.IsRank() }

// Identity returns the rank and the job size that a launcher gave this process,
// or 0 and 1, without starting the runtime. The error says why it could not start.
func Identity() (rank, size int, err error) { return pmi.Identity() }

// Run runs a job, and returns when all its ranks have ended and their output
// is written. A failed job gives an *ExitError, which Run does not print. If
// ctx ends first, the ranks are killed and the error is ctx's cause.
func Run(ctx context.Context, job Job) error {
	if job.Slurm != nil {
		return runStep(ctx, job)
	}
	s, err := prepare(job)
	if err != nil {
		return err
	}
	return s.run(ctx)
}

// prepare checks everything that can be checked before a process starts.
func prepare(job Job) (*supervisor, error) {
	if err := cmp.Or(checkShape(job.Ranks, job.Bind), job.Check()); err != nil {
		return nil, err
	}
	hostOf, err := job.Place(job.Ranks)
	if err != nil {
		return nil, err
	}
	job.Env = slices.Concat(job.Env, job.Environment())
	if job.StartTimeout < 0 {
		return nil, fmt.Errorf("the start timeout %v is negative", job.StartTimeout)
	}
	if job.StartTimeout == 0 {
		if job.StartTimeout, err = pmi.StartTimeout(); err != nil {
			return nil, err
		}
	}
	if hostOf != nil {
		return prepareRemote(job, hostOf)
	}
	placement, err := Place(job.Ranks, job.Bind)
	if err != nil {
		return nil, err
	}
	program, err := findProgram(job.Command)
	if err != nil {
		return nil, err
	}
	return newSupervisor(job, program, placement), nil
}

// A shell's statuses for a command that it cannot run.
const (
	statusNotRunnable = 126
	statusNotFound    = 127
)

func findProgram(command []string) (string, error) {
	if len(command) == 0 {
		return "", errors.New("no program to run")
	}
	name := command[0]
	program, err := exec.LookPath(name)
	if err == nil {
		return program, nil
	}
	failure := &ExitError{Status: statusNotRunnable, Rank: NoRank, Cause: fmt.Sprintf("cannot run %q: %v", name, errors.Unwrap(err))}
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		failure.Status = statusNotFound
	}
	if _, err := exec.LookPath("./" + name); err == nil {
		failure.Cause += fmt.Sprintf("; write ./%s for the one in this folder", name)
	}
	return "", failure
}

func (s *supervisor) run(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	// Ranks inherit their CPUs from the thread that starts them, and the
	// kernel kills them when that thread ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer context.AfterFunc(ctx, func() { s.cancel(context.Cause(ctx)) })()
	defer s.output.watchReader()()

	s.startRanks()
	s.running.Wait()
	return s.finish()
}
