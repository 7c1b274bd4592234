package launch

import (
	"bufio"
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// kind says what a frame means. Both ends of a wire are the same binary, so
// frames need no version.
type kind uint8

const (
	frameBeat    kind = iota + 1 // the sender is alive
	frameData                    // Data belongs to the flow Number; none ends it
	frameCredit                  // a piece of the flow Number has been taken
	frameControl                 // Data is PMI-1 from or for Rank

	// To the agent.
	frameOrder  // Order is this host's part of the job
	frameStart  // every host is ready
	frameSignal // Rank gets the signal Number

	// To the launcher.
	frameReady        // the ranks can be started
	frameFailed       // Rank, or the host if that is NoRank, cannot start: status Number, cause Data
	frameDisconnected // Rank has closed its control socket
	frameExited       // Rank has ended with the status Number; Data says how
	frameDone         // all ranks have ended, and their output is sent
)

type frame struct {
	Kind         kind
	Rank, Number int
	Data         []byte
	Order        *order

	written chan struct{} // if set, closed once the frame has left
}

// flow is a stream of bytes within a wire. Each has its own credit, so that a
// slow reader holds up neither the others nor the news of a failure.
type flow int

const (
	flowProgram flow = iota
	flowStdin
	flowStdout
	flowStderr
	flows
)

const (
	flowPiece  = 64 << 10
	flowCredit = 16 // pieces under way
	// Each end beats beatsPerTimeout times in a host timeout, and gives the other
	// up after missedBeats. That leaves time to end the job within the timeout.
	beatsPerTimeout = 10
	missedBeats     = 7
	// flushTime bounds the wait for frames to leave.
	flushTime = 200 * time.Millisecond
)

var errGarbled = errors.New("sent something that is not gobench's: a program that its login scripts start must not write to standard output")

// wire is one end of the connection between the launcher and an agent.
type wire struct {
	ctx    context.Context // its end stops the wire's goroutines
	in     io.Reader
	heard  atomic.Bool // since the last beat
	paused atomic.Bool // the other end is known to be suspended

	mu    sync.Mutex
	queue []frame
	wake  chan struct{}

	underWay [flows]chan struct{}
	arrived  [flows]chan []byte
}

func newWire(ctx context.Context, in io.Reader) *wire {
	w := &wire{ctx: ctx, in: in, wake: make(chan struct{}, 1)}
	for f := range flows {
		w.underWay[f], w.arrived[f] = make(chan struct{}, flowCredit), make(chan []byte, flowCredit)
	}
	return w
}

// send never waits. Credit and PMI's turn-taking bound the queue.
func (w *wire) send(f frame) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.queue = append(w.queue, f)
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// flush waits a short while for what was sent to leave.
func (w *wire) flush() {
	written := make(chan struct{})
	w.send(frame{Kind: frameBeat, written: written})
	select {
	case <-written:
	case <-w.ctx.Done():
	case <-time.After(flushTime):
	}
}

// transmit writes the queue. It ignores errors: the reading side sees the end too.
func (w *wire) transmit(to io.Writer) {
	out := bufio.NewWriter(to)
	encoder := gob.NewEncoder(out)
	for {
		select {
		case <-w.wake:
		case <-w.ctx.Done():
			return
		}
		w.mu.Lock()
		batch := w.queue
		w.queue = nil
		w.mu.Unlock()
		for _, f := range batch {
			_ = encoder.Encode(f)
			if f.written != nil {
				_ = out.Flush()
				close(f.written)
			}
		}
		_ = out.Flush()
	}
}

// Read notes every sign of life, even a part of a frame.
func (w *wire) Read(p []byte) (int, error) {
	defer w.heard.Store(true)
	return w.in.Read(p)
}

// receive hands on the frames that are not the wire's own, until an error.
func (w *wire) receive(handle func(frame) error) error {
	decoder := gob.NewDecoder(w)
	for {
		var f frame
		err := decoder.Decode(&f)
		switch {
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return io.EOF
		case err != nil, (f.Kind == frameData || f.Kind == frameCredit) && (f.Number < 0 || f.Number >= int(flows)):
			return errGarbled
		case f.Kind == frameData:
			select {
			case w.arrived[f.Number] <- f.Data:
			default:
				return errGarbled
			}
		case f.Kind == frameCredit:
			select {
			case <-w.underWay[f.Number]:
			default:
				return errGarbled
			}
		case f.Kind != frameBeat:
			if err := handle(f); err != nil {
				return err
			}
		}
	}
}

// beat shows that this end is alive, and calls lost if the other is not. It
// counts beats, not time, so that being suspended is not taken for silence.
func (w *wire) beat(timeout time.Duration, lost func(error)) {
	tick := time.Tick(timeout / beatsPerTimeout)
	for missed := 0; missed < missedBeats; missed++ {
		select {
		case <-tick:
		case <-w.ctx.Done():
			return
		}
		paused := w.paused.Load()
		if !paused {
			w.send(frame{Kind: frameBeat})
		}
		if w.heard.Swap(false) || paused {
			missed = -1
		}
	}
	lost(fmt.Errorf("stopped answering (the host timeout is %v)", timeout))
}

// flowWriter is the sending end of a flow.
type flowWriter struct {
	wire *wire
	flow flow
}

func (w flowWriter) Write(data []byte) (n int, err error) {
	for piece := range slices.Chunk(data, flowPiece) {
		if err := w.put(bytes.Clone(piece)); err != nil {
			return n, err
		}
		n += len(piece)
	}
	return n, nil
}

func (w flowWriter) Close() error { return w.put(nil) }

func (w flowWriter) put(piece []byte) error {
	select {
	case w.wire.underWay[w.flow] <- struct{}{}:
		w.wire.send(frame{Kind: frameData, Number: int(w.flow), Data: piece})
		return nil
	case <-w.wire.ctx.Done():
		return io.ErrClosedPipe
	}
}

// flowReader is the receiving end of a flow. What has arrived can still be read
// after the wire has ended.
type flowReader struct {
	wire *wire
	flow flow
	rest []byte
}

func (r *flowReader) Read(p []byte) (int, error) {
	if len(r.rest) == 0 {
		arrived := r.wire.arrived[r.flow]
		select {
		case r.rest = <-arrived:
		case <-r.wire.ctx.Done():
			if len(arrived) == 0 {
				return 0, io.ErrUnexpectedEOF
			}
			r.rest = <-arrived
		}
		if len(r.rest) == 0 {
			return 0, io.EOF
		}
		r.wire.send(frame{Kind: frameCredit, Number: int(r.flow)})
	}
	n := copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}

// controlWriter sends PMI-1 from or for one rank.
type controlWriter struct {
	wire *wire
	rank int
}

func (w controlWriter) Write(data []byte) (int, error) {
	w.wire.send(frame{Kind: frameControl, Rank: w.rank, Data: bytes.Clone(data)})
	return len(data), nil
}
