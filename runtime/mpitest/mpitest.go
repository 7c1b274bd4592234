// Package mpitest runs the ranks of a job inside a Go test.
//
// The ranks are goroutines of the test's process. They use the same engine and rings as ranks
// that are processes, on memory that the race detector can see. Unlike processes they share
// global variables.
package mpitest

import (
	"testing"
	"time"

	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/job"
	"github.com/gobench/gobench/runtime/mpi"
)

// DefaultTimeout is how long Run lets a job take.
const DefaultTimeout = time.Minute

// Run calls body once for each of the ranks, all at the same time, and waits for them. An error
// or a panic on any rank ends the others' waits and fails the test. So does a job that outlasts
// [DefaultTimeout], with the stacks that show where each rank is.
func Run(t testing.TB, ranks int, body func(world *mpi.Comm) error) {
	t.Helper()
	if err := Try(ranks, DefaultTimeout, body); err != nil {
		t.Fatal(err)
	}
}

// Try is like [Run], but takes a timeout and returns the job's first failure.
func Try(ranks int, timeout time.Duration, body func(world *mpi.Comm) error) error {
	return job.RunGoroutines(ranks, job.GoroutineSettings(ranks), timeout, func(world *comm.Comm) error {
		return body((*mpi.Comm)(world))
	})
}
