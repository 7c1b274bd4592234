package launch

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// signalGrace is how long ranks get to act on a signal that ends the job.
const signalGrace = 5 * time.Second

// RunAttached is Run for a process that exists to run this one job, and so
// passes its signals on to the ranks.
//
// SIGINT, SIGTERM, SIGHUP and SIGQUIT end the job: ranks that remain after 5 s,
// or after a second such signal, are killed. SIGTSTP suspends the ranks and this
// process until it is continued. SIGUSR1 and SIGUSR2 are only passed on.
//
// In a Slurm allocation, srun replaces this process, and takes over its standard
// streams and its signals.
func RunAttached(job Job) error {
	if job.Slurm != nil {
		return becomeStep(job)
	}
	s, err := prepare(job)
	if err != nil {
		return err
	}
	signals := make(chan os.Signal, 8)
	for _, sig := range []os.Signal{
		unix.SIGINT, unix.SIGTERM, unix.SIGHUP, unix.SIGQUIT,
		unix.SIGTSTP, unix.SIGCONT, unix.SIGUSR1, unix.SIGUSR2, unix.SIGPIPE,
	} {
		if !signal.Ignored(sig) { // as under nohup
			signal.Notify(signals, sig)
		}
	}
	if s.remote != nil {
		// Reading rank 0's input ahead must not stop a job in the background.
		signal.Ignore(unix.SIGTTIN)
	}
	defer close(signals)
	defer signal.Stop(signals)
	go func() {
		for sig := range signals {
			s.relay(sig.(syscall.Signal))
		}
	}()
	return s.run(context.Background())
}

func (s *supervisor) relay(sig syscall.Signal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch sig {
	case unix.SIGPIPE:
		// Caught only so that the write fails, and the job is ended in order.
	case unix.SIGUSR1, unix.SIGUSR2:
		s.signalRanks(sig)
	case unix.SIGTSTP:
		s.signalRanks(unix.SIGSTOP)
		if s.startLimit != nil {
			s.startLimit.Stop()
		}
		if s.remote != nil {
			for _, h := range s.remote.hosts {
				h.wire.flush()
			}
		}
		_ = unix.Kill(os.Getpid(), unix.SIGSTOP) // a process may always signal itself
	case unix.SIGCONT:
		s.extendStartLimit()
		s.signalRanks(sig)
	default:
		s.output.hurry()
		if s.failure != nil {
			s.signalRanks(unix.SIGKILL)
			return
		}
		s.fail(&ExitError{Status: signalStatus(sig), Rank: NoRank, Cause: "the job was ended by " + signalName(sig)}, signalGrace)
		s.signalRanks(sig)
	}
}
