package launch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// partingTime is how long a host gets to clean up when there is nothing more to hear from it.
	partingTime = time.Second
	// foregroundCheck is how often a job in the background tries its terminal again.
	foregroundCheck = 200 * time.Millisecond
)

var (
	errDone      = errors.New("the host has finished")
	errAbandoned = errors.New("the job has ended without this host")
)

// remoteJob is the part of a supervisor that reaches other hosts.
type remoteJob struct {
	hostOf  HostMap
	order   order // what all hosts have in common
	agent   *io.SectionReader
	program *io.SectionReader // if it is carried
	files   []*os.File        // behind those two

	// Guarded by the supervisor's mu.
	hosts []*remoteHost
	ready int
}

// prepareRemote is prepare for a job with named hosts.
func prepareRemote(job Job, hostOf HostMap) (*supervisor, error) {
	r := &remoteJob{hostOf: hostOf, order: order{Size: job.Ranks, Command: job.Command, Bind: job.Bind}}
	for _, entry := range os.Environ() {
		if strings.HasPrefix(entry, "GOBENCH_") {
			r.order.Env = append(r.order.Env, entry)
		}
	}
	r.order.Env = append(r.order.Env, job.Env...)
	r.order.Folder, _ = os.Getwd() // without one, ranks start where the login does
	var err error
	if r.order.HostTimeout, err = job.hostTimeout(); err != nil {
		return nil, err
	}
	if err := r.openBinaries(job.Command); err != nil {
		closeAll(r.files)
		return nil, err
	}
	s := newSupervisor(job, "", Placement{})
	s.remote = r
	r.order.Terminal = [2]bool{s.output.stdout.mode&fs.ModeCharDevice != 0, s.output.stderr.mode&fs.ModeCharDevice != 0}
	return s, nil
}

// openBinaries opens what travels. A program without a path is each host's own.
func (r *remoteJob) openBinaries(command []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if r.agent, err = r.open(self); err != nil || len(command) > 0 && !strings.Contains(command[0], "/") {
		return err
	}
	program, err := findProgram(command)
	if err != nil {
		return err
	}
	if program == self {
		r.order.Source = theAgent
		return nil
	}
	r.order.Source = carried
	r.program, err = r.open(program)
	return err
}

func (r *remoteJob) open(path string) (*io.SectionReader, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	r.files = append(r.files, file)
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return io.NewSectionReader(file, 0, info.Size()), nil
}

// fromStart returns a reader with a position of its own.
func fromStart(file *io.SectionReader) *io.SectionReader { return io.NewSectionReader(file.Outer()) }

// remoteHost is the launcher's view of one agent.
type remoteHost struct {
	supervisor *supervisor
	name       string
	login      *login
	wire       *wire
	hangUp     context.CancelCauseFunc
	controls   map[int]*io.PipeWriter // what each rank says to the PMI server
	outputs    []*os.File             // the ends of the pipes that output forwards
	copying    sync.WaitGroup         // into those
	killed     func()                 // call it when ranks are told to die
	started    bool                   // guarded by the supervisor's mu
}

// startHosts must run on a locked thread.
func (s *supervisor) startHosts() {
	hosts := s.remote.hostOf.Hosts()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, host := range hosts {
		if s.failure != nil {
			return
		}
		if err := s.startHost(host.Name); err != nil {
			s.fail(&ExitError{Status: 1, Rank: NoRank, Host: host.Name, Cause: err.Error()}, 0)
		}
	}
}

func (s *supervisor) startHost(name string) (err error) {
	order := s.remote.order
	order.Ranks, order.Env = s.remote.hostOf.ranksOn(name), slices.Concat(order.Env, []string{hostNameVariable + "=" + name})
	ctx, hangUp := context.WithCancelCause(context.Background())
	h := &remoteHost{supervisor: s, name: name, hangUp: hangUp, controls: map[int]*io.PipeWriter{}}
	h.killed = sync.OnceFunc(func() { go h.abandonIfHurried() })

	var pipes wiring
	stdout, toStdout := pipes.connect(os.Pipe)
	stderr, toStderr := pipes.connect(os.Pipe)
	if err = pipes.err; err == nil {
		h.login, err = startLogin(ctx, loginArguments(s.job.SSH, name, order.HostTimeout))
	}
	if err != nil {
		hangUp(err)
		closeAll(slices.Concat(pipes.ours, pipes.theirs))
		return err
	}
	h.wire, h.outputs = newWire(ctx, h.login.lines), pipes.ours
	h.wire.send(frame{Kind: frameOrder, Order: &order})
	s.output.forward(stdout, stderr)
	h.copying.Go(func() { h.copyOutput(toStdout, flowStdout) })
	h.copying.Go(func() { h.copyOutput(toStderr, flowStderr) })
	for _, rank := range order.Ranks {
		s.ranks[rank].process = remoteRank{h, rank}
		h.serveControl(rank)
	}
	s.remote.hosts = append(s.remote.hosts, h)
	s.running.Go(h.run)
	return nil
}

func (h *remoteHost) copyOutput(pipe *os.File, f flow) {
	_, _ = io.Copy(pipe, &flowReader{wire: h.wire, flow: f}) // it ends with the wire
	_ = pipe.Close()
}

func (h *remoteHost) serveControl(rank int) {
	requests, feed := io.Pipe()
	h.controls[rank] = feed
	go func() {
		h.supervisor.server.Serve(rank, struct {
			io.Reader
			io.Writer
		}{requests, controlWriter{h.wire, rank}})
		_ = requests.Close()
		h.supervisor.disconnected(rank)
	}()
}

// run returns when the host has finished or is lost, and its output is passed on.
func (h *remoteHost) run() {
	s, l := h.supervisor, h.login
	err := l.startAgent(fromStart(s.remote.agent), s.job.StartTimeout)
	if err == nil {
		go h.wire.transmit(l.input)
		go h.wire.beat(s.remote.order.HostTimeout, h.hangUp)
		go h.sendProgram()
		err = h.wire.receive(h.handle)
	}
	if cause := context.Cause(h.wire.ctx); cause != nil && !errors.Is(err, errDone) {
		err = cause
	}
	// The end of its input makes the host clean up, and then ssh exits.
	_ = l.input.Close()
	parting := time.AfterFunc(partingTime, func() { h.hangUp(err) })
	_ = l.cmd.Wait() // explainExit reads the status
	parting.Stop()
	h.hangUp(err)
	if errors.Is(err, io.EOF) {
		err = l.explainExit()
	}
	if !errors.Is(err, errDone) {
		s.abandon(&ExitError{Status: 1, Rank: NoRank, Host: h.name, Cause: err.Error() + l.said.indented()})
	}
	for _, control := range h.controls {
		_ = control.Close() // it never fails
	}
	s.output.await(h.copying.Wait)
}

func (h *remoteHost) sendProgram() {
	if program := h.supervisor.remote.program; program != nil {
		to := flowWriter{h.wire, flowProgram}
		if _, err := io.Copy(to, fromStart(program)); err != nil {
			h.hangUp(fmt.Errorf("did not get the program: %w", err))
		}
		_ = to.Close() // it fails only after the hang-up
	}
}

// sendInput ends rank 0's input at the first error, as on one host.
func (h *remoteHost) sendInput(input io.Reader) {
	to := flowWriter{h.wire, flowStdin}
	for input != nil && h.wire.ctx.Err() == nil {
		// A job in the background gets EIO from its terminal.
		if _, err := io.Copy(to, input); !errors.Is(err, unix.EIO) {
			break
		}
		time.Sleep(foregroundCheck)
	}
	_ = to.Close() // it fails only after the hang-up
}

func (h *remoteHost) handle(f frame) error {
	s, control := h.supervisor, h.controls[f.Rank]
	switch {
	case f.Kind == frameDone:
		return errDone
	case f.Kind == frameReady:
		s.hostReady()
	case f.Kind == frameFailed:
		s.abandon(&ExitError{Status: f.Number, Rank: f.Rank, Host: h.name, Cause: string(f.Data)})
	case control == nil:
		return errGarbled
	case f.Kind == frameControl:
		_, _ = control.Write(f.Data) // the server has reported a rank that it no longer hears
	case f.Kind == frameDisconnected:
		return control.Close()
	case f.Kind == frameExited:
		s.exited(f.Rank, f.Number, string(f.Data))
	default:
		return errGarbled
	}
	return nil
}

// hostReady starts the ranks once every host can, so that a bad host never
// leaves a job half run.
func (s *supervisor) hostReady() {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.remote
	if r.ready++; r.ready < len(r.hosts) || s.failure != nil {
		return
	}
	for _, h := range r.hosts {
		h.started = true
		h.wire.send(frame{Kind: frameStart})
	}
	go r.hosts[0].sendInput(s.job.Stdin)
}

// abandonIfHurried keeps a silent host from holding up a job that is cancelled.
func (h *remoteHost) abandonIfHurried() {
	select {
	case <-h.supervisor.output.hurried:
		time.AfterFunc(stuckTime, func() { h.hangUp(errAbandoned) })
	case <-h.wire.ctx.Done():
	}
}

// remoteRank stands for a process on another host.
type remoteRank struct {
	host *remoteHost
	rank int
}

func (r remoteRank) signal(sig syscall.Signal) {
	h := r.host
	if !h.started && h.supervisor.failure != nil {
		h.hangUp(errAbandoned)
		return
	}
	h.wire.send(frame{Kind: frameSignal, Rank: r.rank, Number: int(sig)})
	if sig == unix.SIGKILL {
		h.killed()
	}
}

func (r remoteRank) release() { closeAll(r.host.outputs) }
