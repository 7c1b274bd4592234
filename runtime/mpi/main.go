package mpi

import (
	"os"
	"time"

	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/job"
)

// Main runs body as one rank of the job that this process was started in. A process started
// without a launcher is the only rank of its job.
//
// Main returns once body has returned nil on every rank. If it returns an error or panics on any,
// the job ends with a message that names the rank and the cause, and Main does not return.
// A process calls Main once.
func Main(body func(world *Comm) error) {
	job.RunProcess(func(world *comm.Comm) error { return body((*Comm)(world)) })
}

// Hostname returns the name of the host that this rank runs on, or "" if it has none.
func Hostname() string {
	name, _ := os.Hostname()
	return name
}

var started = time.Now()

// Now returns the time since this process started, on a clock that never steps. The clocks of
// different ranks run at the same rate from different origins.
func Now() time.Duration { return time.Since(started) }
