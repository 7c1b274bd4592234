package launch

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/gobench/gobench/runtime/internal/pmi"
	"github.com/gobench/gobench/runtime/machine"
)

// controlFD is where a rank finds its control socket: the first of ExtraFiles.
const controlFD = 3

// process is a started rank, with the launcher's ends of its connections.
type process struct {
	cmd            *exec.Cmd
	control        *os.File
	stdout, stderr *os.File
	ends           []*os.File // these three and the others that close with the job
}

// spawnAll starts ranks, each on its CPUs of the placement, until adopt returns
// false. It must run on a locked thread.
func spawnAll(job Job, program string, ranks []int, placement Placement, adopt func(rank int, p *process) bool) (err error) {
	bind := func([]int) error { return nil }
	if placement.Binding != BindNone {
		bind = bindThread
	}
	defer func(inherited []int) { err = cmp.Or(err, bind(inherited)) }(machine.AllowedCPUs())
	for i, rank := range ranks {
		var p *process
		if err = bind(placement.CPUs[i]); err == nil {
			p, err = spawn(job, program, rank)
		}
		if err != nil {
			return &ExitError{Status: statusNotRunnable, Rank: rank, Cause: "could not be started: " + err.Error()}
		}
		if !adopt(rank, p) {
			break
		}
	}
	return nil
}

// spawn starts one rank, which inherits the calling thread's CPUs.
func spawn(job Job, program string, rank int) (*process, error) {
	var w wiring
	defer func() { closeAll(w.theirs) }()

	p := &process{cmd: &exec.Cmd{
		Path: program,
		Args: job.Command,
		Env:  slices.Concat(os.Environ(), job.Env, pmi.Environment(rank, job.Ranks, controlFD)),
	}}
	var socket *os.File
	p.control, socket = w.connect(socketPair)
	p.stdout, p.cmd.Stdout = w.connect(os.Pipe)
	p.stderr, p.cmd.Stderr = w.connect(os.Pipe)
	_, lifeline := w.connect(pipeToRank)
	p.cmd.ExtraFiles = []*os.File{socket, lifeline}

	// A file is handed over as it is, so that the launcher takes no input that
	// the rank does not ask for.
	var input, feed *os.File
	if rank == 0 && job.Stdin != nil {
		if input, _ = job.Stdin.(*os.File); input == nil {
			feed, input = w.connect(pipeToRank)
		}
		p.cmd.Stdin = input
	}
	p.cmd.SysProcAttr = processAttributes(input)

	if w.err == nil {
		w.err = p.cmd.Start()
	}
	if w.err != nil {
		closeAll(w.ours)
		return nil, explainStart(w.err)
	}
	p.ends = w.ours
	tieGroup(lifeline, p.cmd.Process.Pid)
	if feed != nil {
		go func() {
			_, _ = io.Copy(feed, job.Stdin) // the rank need not read it all
			_ = feed.Close()
		}()
	}
	return p, nil
}

func explainStart(err error) error {
	switch {
	case errors.Is(err, unix.EMFILE):
		return fmt.Errorf("%w (each rank takes 5 in the launcher; raise ulimit -n)", err)
	case errors.Is(err, unix.EAGAIN):
		return fmt.Errorf("%w (too many processes; raise ulimit -u or the container's limit)", err)
	case errors.Is(err, unix.ENOEXEC):
		return fmt.Errorf("%w (built for another system, or a script without a #! line)", err)
	}
	return err
}

// wiring collects the two-ended connections to a rank, and the first error.
type wiring struct {
	ours, theirs []*os.File
	err          error
}

func (w *wiring) connect(open func() (ours, theirs *os.File, err error)) (ours, theirs *os.File) {
	if w.err == nil {
		ours, theirs, w.err = open()
	}
	if w.err == nil {
		w.ours, w.theirs = append(w.ours, ours), append(w.theirs, theirs)
	}
	return ours, theirs
}

func closeAll(files []*os.File) {
	for _, f := range files {
		_ = f.Close() // pipes and sockets hold no unwritten data
	}
}

func pipeToRank() (ours, theirs *os.File, err error) {
	theirs, ours, err = os.Pipe()
	return ours, theirs, err
}

func socketPair() (ours, theirs *os.File, err error) {
	// No other goroutine's child may inherit these before they are marked.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	unix.CloseOnExec(fds[0])
	unix.CloseOnExec(fds[1])
	_ = unix.SetNonblock(fds[0], true) // cannot fail on a new socket
	return os.NewFile(uintptr(fds[0]), "control socket"), os.NewFile(uintptr(fds[1]), "control socket"), nil
}

// signal reaches the rank and the children that have stayed in its group.
func (p *process) signal(sig syscall.Signal) {
	_ = unix.Kill(-p.cmd.Process.Pid, sig) // they may all have ended
	if sig == unix.SIGKILL {
		_ = p.cmd.Process.Kill() // the rank itself may have left its group
	}
}

func (p *process) release() { closeAll(p.ends) }

// wait returns the rank's exit status, as a shell gives it, and the same in words.
func (p *process) wait() (status int, how string) {
	err := p.cmd.Wait()
	if p.cmd.ProcessState == nil {
		return 1, fmt.Sprintf("was lost: %v", err)
	}
	if state, ok := p.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && state.Signaled() {
		return signalStatus(state.Signal()), "was killed by " + signalName(state.Signal())
	}
	status = p.cmd.ProcessState.ExitCode()
	return status, fmt.Sprintf("exited with status %d", status)
}

func signalStatus(sig syscall.Signal) int { return 128 + int(sig) }

func signalName(sig syscall.Signal) string {
	return cmp.Or(unix.SignalName(sig), sig.String())
}
