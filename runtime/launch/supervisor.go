package launch

import (
	"errors"
	"fmt"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gobench/gobench/runtime/internal/pmi"
)

const (
	// exitGrace is how long a rank that is on its way out gets to exit.
	exitGrace = time.Second
	// slowStart is when the user is told which ranks the job is waiting for.
	slowStart = 1500 * time.Millisecond
)

// stage is how far a rank has come in the runtime.
type stage uint8

const (
	outside stage = iota
	started
	finished
)

// rankProcess is a rank's process, on this host or another.
type rankProcess interface {
	signal(sig syscall.Signal)
	// release closes the launcher's connections to it.
	release()
}

type rankState struct {
	process rankProcess // nil until it is spawned
	stage   stage
	exited  bool
}

// supervisor decides, from what the ranks say and how they exit, whether a job
// has failed and why. It is the job's pmi.Observer.
type supervisor struct {
	job       Job
	program   string
	placement Placement
	remote    *remoteJob // if set, agents spawn the ranks, and the two above are unused
	server    *pmi.Server
	output    *output
	running   sync.WaitGroup // the processes

	mu         sync.Mutex
	ranks      []rankState
	inside     int   // ranks that have started the runtime
	absent     int   // a rank that exited without starting it, or NoRank
	failure    error // the first one
	over       bool  // finish has taken the verdict
	startNote  *time.Timer
	startLimit *time.Timer
	timers     []*time.Timer
}

func newSupervisor(job Job, program string, placement Placement) *supervisor {
	s := &supervisor{job: job, program: program, placement: placement, ranks: make([]rankState, job.Ranks), absent: NoRank}
	s.server = pmi.NewServer(job.Ranks, s)
	s.output = newOutput(job, s.abandon)
	return s
}

// startRanks must run on a locked thread.
func (s *supervisor) startRanks() {
	if s.remote != nil {
		s.startHosts()
		return
	}
	all := make([]int, len(s.ranks))
	for rank := range all {
		all[rank] = rank
	}
	if err := spawnAll(s.job, s.program, all, s.placement, s.adopt); err != nil {
		s.abandon(err)
	}
}

// adopt begins to watch a process, and reports whether the job is still sound.
func (s *supervisor) adopt(rank int, p *process) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ranks[rank].process = p
	s.output.forward(p.stdout, p.stderr)
	go func() {
		s.server.Serve(rank, p.control)
		s.disconnected(rank)
	}()
	s.running.Go(func() {
		status, how := p.wait()
		s.exited(rank, status, how)
	})
	if s.failure != nil {
		p.signal(unix.SIGKILL)
	}
	return s.failure == nil
}

// Started implements pmi.Observer.
func (s *supervisor) Started(rank int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ranks[rank].stage = started
	s.inside++
	s.checkAbsent()
	if s.inside == 1 {
		s.startLimit = s.after(s.job.StartTimeout, s.giveUpWaiting)
		s.startNote = s.after(slowStart, s.reportWaiting)
	}
	s.extendStartLimit()
}

// Finished implements pmi.Observer.
func (s *supervisor) Finished(rank int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ranks[rank].stage = finished
}

// Failed implements pmi.Observer.
func (s *supervisor) Failed(rank, status int, cause string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fail(&ExitError{Status: status, Rank: rank, Cause: cause}, 0)
}

// abandon ends the job for a reason of the launcher's own.
func (s *supervisor) abandon(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fail(err, 0)
}

// cancel ends the job at once, even if it is already ending or its output is stuck.
func (s *supervisor) cancel(cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fail(cause, 0)
	s.signalRanks(unix.SIGKILL)
	s.output.hurry()
}

func (s *supervisor) exited(rank, status int, how string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := &s.ranks[rank]
	switch {
	case status != 0 && r.stage == finished:
		// The others no longer depend on it, and may be writing their results.
		s.fail(&ExitError{Status: status, Rank: rank, Cause: how}, exitGrace)
	case status != 0:
		s.fail(&ExitError{Status: status, Rank: rank, Cause: how}, 0)
	case r.stage == started:
		s.fail(&ExitError{Status: 1, Rank: rank, Cause: how + " before mpi.Main had returned"}, 0)
	case r.stage == outside && s.absent == NoRank:
		s.absent = rank
		s.checkAbsent()
	}
	if s.failure != nil {
		r.process.signal(unix.SIGKILL) // its children
	}
	r.exited = true
}

// disconnected follows the end of a control socket. Usually the process is
// exiting, and its status will say more.
func (s *supervisor) disconnected(rank int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r := &s.ranks[rank]; r.stage == started && !r.exited {
		s.after(exitGrace, func() {
			s.fail(&ExitError{Status: 1, Rank: rank, Cause: "closed its control socket before mpi.Main had returned"}, 0)
		})
	}
}

// finish waits for the output, releases everything and returns the verdict.
func (s *supervisor) finish() error {
	s.mu.Lock()
	failed := s.failure != nil
	s.mu.Unlock()
	s.output.finish(failed)

	s.mu.Lock()
	defer s.mu.Unlock()
	s.over = true
	for _, timer := range s.timers {
		timer.Stop()
	}
	for _, r := range s.ranks {
		if r.process != nil {
			r.process.release()
		}
	}
	if s.remote != nil {
		closeAll(s.remote.files)
	}
	return s.failure
}

// The methods below need s.mu held.

// fail records the job's first failure, and kills the ranks after a grace.
func (s *supervisor) fail(err error, grace time.Duration) {
	if s.failure != nil {
		return
	}
	if failure, ok := errors.AsType[*ExitError](err); ok && s.remote != nil && failure.Rank != NoRank {
		failure.Host = s.remote.hostOf[failure.Rank]
	}
	s.failure = err
	if grace == 0 {
		s.signalRanks(unix.SIGKILL)
		return
	}
	s.after(grace, func() { s.signalRanks(unix.SIGKILL) })
}

func (s *supervisor) signalRanks(sig syscall.Signal) {
	for _, r := range s.ranks {
		if r.process != nil && !r.exited {
			r.process.signal(sig)
		}
	}
}

// after calls f later with s.mu held, unless the job is over by then.
func (s *supervisor) after(delay time.Duration, f func()) *time.Timer {
	timer := time.AfterFunc(delay, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if !s.over {
			f()
		}
	})
	s.timers = append(s.timers, timer)
	return timer
}

func (s *supervisor) checkAbsent() {
	if s.inside > 0 && s.absent != NoRank {
		s.fail(&ExitError{Status: 1, Rank: s.absent, Cause: "exited without starting the runtime (mpi.Main), and other ranks wait for it"}, 0)
	}
}

// extendStartLimit gives the remaining ranks the whole timeout again, so that
// a large job is never ended while it makes progress.
func (s *supervisor) extendStartLimit() {
	if s.startLimit != nil {
		s.startNote.Reset(slowStart)
		s.startLimit.Reset(s.job.StartTimeout)
	}
}

func (s *supervisor) lateRanks() []int {
	var late []int
	for rank, r := range s.ranks {
		if r.stage == outside {
			late = append(late, rank)
		}
	}
	return late
}

func (s *supervisor) reportWaiting() {
	if late := s.lateRanks(); len(late) > 0 && s.failure == nil {
		s.output.note(fmt.Sprintf("gobench: waiting up to %v for %s to start the runtime\n", s.job.StartTimeout, numbered("rank", late)))
	}
}

func (s *supervisor) giveUpWaiting() {
	late := s.lateRanks()
	if len(late) == 0 {
		return
	}
	cause := fmt.Sprintf("did not start the runtime (mpi.Main) within %v of the other ranks", s.job.StartTimeout)
	if len(late) > 1 {
		cause += ", nor did " + numbered("rank", late[1:])
	}
	s.fail(&ExitError{Status: 1, Rank: late[0], Cause: cause + "; if it is only slow, set GOBENCH_START_TIMEOUT, for example to 5m"}, 0)
}
