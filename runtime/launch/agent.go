package launch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// agentArgument is the only argument of the launcher's copy on another host.
const agentArgument = "gobench-host-agent"

// Any program that can launch a job must also be able to serve as its agent,
// since it is the binary that travels.
func init() {
	if len(os.Args) == 2 && os.Args[1] == agentArgument {
		serveAsAgent()
		os.Exit(0)
	}
}

// source says where a host finds the job's program.
type source uint8

const (
	onPath   source = iota
	carried         // it follows the order
	theAgent        // it is the launcher's own binary
)

// order is one host's part of a job.
type order struct {
	Size        int   // of the whole job
	Ranks       []int // this host's
	Command     []string
	Source      source
	Env         []string
	Folder      string
	Bind        Binding
	Terminal    [2]bool // whether standard output and error are shown as they come
	HostTimeout time.Duration
}

// agent runs one host's ranks. It judges nothing: their PMI-1, output and exits
// go to the launcher's supervisor, and signals come back.
type agent struct {
	wire  *wire
	end   context.CancelFunc
	start chan struct{}

	mu     sync.Mutex
	ranks  map[int]*process
	killed bool // no more ranks may start
}

// serveAsAgent returns when the launcher hangs up or falls silent.
func serveAsAgent() {
	ctx, end := signal.NotifyContext(context.Background(), unix.SIGHUP, unix.SIGINT, unix.SIGTERM, unix.SIGPIPE)
	defer end()
	a := &agent{wire: newWire(ctx, os.Stdin), end: end, start: make(chan struct{}), ranks: map[int]*process{}}
	fmt.Println(agentGreeting)
	go a.wire.transmit(os.Stdout)
	go func() {
		_ = a.wire.receive(a.handle) // nobody is left to tell
		end()
	}()
	<-ctx.Done()
	a.mu.Lock() // for good
	for _, p := range a.ranks {
		p.signal(unix.SIGKILL)
	}
}

func (a *agent) handle(f frame) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	p := a.ranks[f.Rank]
	switch f.Kind {
	case frameOrder:
		go a.wire.beat(f.Order.HostTimeout, func(error) { a.end() })
		go a.run(f.Order)
	case frameStart:
		close(a.start)
	case frameControl:
		_, _ = p.control.Write(f.Data) // a rank that has ended is reported by its exit
	case frameSignal:
		sig := syscall.Signal(f.Number)
		a.killed = a.killed || sig == unix.SIGKILL
		if sig == unix.SIGSTOP || sig == unix.SIGCONT {
			a.wire.paused.Store(sig == unix.SIGSTOP)
		}
		if p != nil {
			p.signal(sig)
		}
	default:
		return errGarbled
	}
	return nil
}

func (a *agent) run(o *order) {
	// The kernel kills ranks when the thread that started them ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer a.wire.send(frame{Kind: frameDone})

	_ = os.Chdir(o.Folder) // on a host without it, ranks start where the login did
	program, errProgram := a.findProgram(o)
	placement, errPlace := Place(len(o.Ranks), o.Bind)
	if err := errors.Join(errProgram, errPlace); err != nil {
		a.fail(err)
		return
	}
	a.wire.send(frame{Kind: frameReady})
	<-a.start

	job := Job{
		Ranks: o.Size, Command: o.Command, Env: o.Env,
		Stdin: &flowReader{wire: a.wire, flow: flowStdin}, Stdout: flowWriter{a.wire, flowStdout}, Stderr: flowWriter{a.wire, flowStderr},
	}
	output := newOutput(job, a.fail)
	for i, d := range []*destination{output.stdout, output.stderr} {
		if o.Terminal[i] {
			d.mode = fs.ModeCharDevice
		}
	}
	var running sync.WaitGroup
	if err := spawnAll(job, program, o.Ranks, placement, func(rank int, p *process) bool {
		output.forward(p.stdout, p.stderr)
		return a.adopt(rank, p, &running)
	}); err != nil {
		a.fail(err)
	}
	running.Wait()
	output.finish(false)
}

func (a *agent) findProgram(o *order) (string, error) {
	if o.Source == onPath {
		return findProgram(o.Command)
	}
	self, err := os.Executable()
	if err != nil || o.Source == theAgent {
		return self, err
	}
	// The login's script removes the agent's folder.
	path := filepath.Join(filepath.Dir(self), "program", filepath.Base(o.Command[0]))
	if err := os.Mkdir(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
	if err != nil {
		return "", err
	}
	_, err = io.Copy(file, &flowReader{wire: a.wire, flow: flowProgram})
	return path, errors.Join(err, file.Close())
}

// adopt begins to watch a process, and reports whether more may start.
func (a *agent) adopt(rank int, p *process, running *sync.WaitGroup) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.ranks[rank] = p
	go func() {
		_, _ = io.Copy(controlWriter{a.wire, rank}, p.control) // any end is a disconnection
		a.wire.send(frame{Kind: frameDisconnected, Rank: rank})
	}()
	running.Go(func() {
		status, how := p.wait()
		a.wire.send(frame{Kind: frameExited, Rank: rank, Number: status, Data: []byte(how)})
	})
	if a.killed {
		p.signal(unix.SIGKILL)
	}
	return !a.killed
}

func (a *agent) fail(err error) {
	failure, ok := errors.AsType[*ExitError](err)
	if !ok {
		failure = &ExitError{Status: 1, Rank: NoRank, Cause: err.Error()}
	}
	a.wire.send(frame{Kind: frameFailed, Rank: failure.Rank, Number: failure.Status, Data: []byte(failure.Cause)})
}
