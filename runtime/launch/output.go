package launch

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// lineBudget is shared by the ranks: a line longer than a rank's part of
	// it is forwarded in pieces.
	lineBudget = 32 << 20
	// lingerTime is how long a rank's children may go on writing after the job.
	lingerTime = 200 * time.Millisecond
	// stuckTime is how long a cancelled job waits for its output to be taken.
	stuckTime = 500 * time.Millisecond
	// readerCheck is how often a silent job looks whether its reader has gone.
	readerCheck = 500 * time.Millisecond
)

// output merges the ranks' output into the job's two destinations.
type output struct {
	stdout, stderr *destination
	maxLine        int
	fail           func(error)

	streams    []*stream
	forwarding sync.WaitGroup
	hurried    chan struct{}
	hurry      func()      // after this, finish does not wait long for a stuck destination
	finished   atomic.Bool // no more writes may begin
}

// destination is a writer that takes one piece of text at a time.
type destination struct {
	writer io.Writer
	mode   fs.FileMode // of a file; otherwise 0
	*cursor
}

// cursor is shared by destinations that lead to the same place.
type cursor struct {
	mu      sync.Mutex
	midLine *stream // who wrote last, if that did not end the line
}

func newOutput(job Job, fail func(error)) *output {
	o := &output{maxLine: lineBudget / job.Ranks, fail: fail, hurried: make(chan struct{})}
	o.hurry = sync.OnceFunc(func() { close(o.hurried) })
	var outFile, errFile fs.FileInfo
	o.stdout, outFile = newDestination(job.Stdout)
	o.stderr, errFile = newDestination(job.Stderr)
	if os.SameFile(outFile, errFile) || reflect.ValueOf(o.stdout.writer).Comparable() && o.stdout.writer == o.stderr.writer {
		o.stderr.cursor = o.stdout.cursor
	}
	return o
}

func newDestination(w io.Writer) (*destination, fs.FileInfo) {
	d := &destination{writer: w, cursor: new(cursor)}
	if w == nil {
		d.writer = io.Discard
	}
	if file, ok := w.(*os.File); ok {
		if info, err := file.Stat(); err == nil {
			d.mode = info.Mode()
			return d, info
		}
	}
	return d, nil
}

// forward begins to copy one rank's output.
func (o *output) forward(stdout, stderr *os.File) {
	for _, s := range []*stream{{pipe: stdout, to: o.stdout, output: o}, {pipe: stderr, to: o.stderr, output: o}} {
		o.streams = append(o.streams, s)
		o.forwarding.Go(s.copy)
	}
}

// note writes the launcher's own lines to standard error, without waiting for it.
func (o *output) note(lines string) {
	o.forwarding.Go(func() { o.write(o.stderr, nil, []byte(lines)) })
}

// write first ends a line that another stream has left open.
func (o *output) write(d *destination, from *stream, text []byte) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.midLine != nil && d.midLine != from {
		text = append([]byte{'\n'}, text...)
	}
	if len(text) == 0 || o.finished.Load() {
		return
	}
	d.midLine = nil
	if text[len(text)-1] != '\n' {
		d.midLine = from
	}
	if _, err := d.writer.Write(text); err != nil {
		o.fail(writeFailure(err))
	}
}

func writeFailure(err error) error {
	if errors.Is(err, unix.EPIPE) {
		return &ExitError{Status: signalStatus(unix.SIGPIPE), Rank: NoRank, Cause: "the job was ended because the reader of its output has gone"}
	}
	return fmt.Errorf("forwarding the job's output: %w", err)
}

// watchReader ends a job whose standard output is a pipe that has lost its
// reader, even if the ranks write nothing more.
func (o *output) watchReader() (stop func()) {
	file, ok := o.stdout.writer.(*os.File)
	if !ok || o.stdout.mode&fs.ModeNamedPipe == 0 {
		return func() {}
	}
	stopped := make(chan struct{})
	go func() {
		for tick := time.Tick(readerCheck); ; {
			select {
			case <-stopped:
				return
			case <-tick:
			}
			withDescriptor(file, func(fd int) {
				state := []unix.PollFd{{Fd: int32(fd)}}
				if _, err := unix.Poll(state, 0); err == nil && state[0].Revents&unix.POLLERR != 0 {
					o.fail(writeFailure(unix.EPIPE))
				}
			})
		}
	}()
	return func() { close(stopped) }
}

// withDescriptor calls f unless the file is closed. Unlike Fd, it leaves the
// file non-blocking.
func withDescriptor(file *os.File, f func(fd int)) {
	if conn, err := file.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { f(int(fd)) })
	}
}

// finish waits, once all ranks have ended, until what they wrote is forwarded.
// After a failure it leaves standard error at the start of a line.
func (o *output) finish(failed bool) {
	defer o.finished.Store(true)
	// A child of a rank may hold a pipe open for ever.
	linger := time.AfterFunc(lingerTime, func() {
		for _, s := range o.streams {
			s.cutOff()
		}
	})
	defer linger.Stop()

	o.await(func() {
		o.forwarding.Wait()
		if failed {
			o.write(o.stderr, nil, nil)
		}
	})
}

// await runs work that a stuck destination can hold up, and gives it up after hurry.
func (o *output) await(work func()) {
	done := make(chan struct{})
	go func() {
		work()
		close(done)
	}()
	select {
	case <-done:
	case <-o.hurried:
		select {
		case <-done:
		case <-time.After(stuckTime):
		}
	}
}
