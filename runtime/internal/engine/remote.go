package engine

import (
	"time"

	"golang.org/x/sys/unix"

	"github.com/gobench/gobench/runtime/internal/sys"
	"github.com/gobench/gobench/runtime/internal/wire"
)

// remote is the engine's state for the ranks that share no memory with it.
type remote struct {
	network wire.Network
	pipe    *sys.Pipe
	urgent  bool // a committed frame must not wait for company
	staging []byte
	watched []unix.PollFd // belongs to the goroutine that sleeps
}

// Lock takes the engine's lock, for Note and for state that a Service shares with its callers.
func (e *Engine) Lock() { e.mu.Lock() }

// Unlock writes what is urgent, and releases the lock.
func (e *Engine) Unlock() {
	if e.remote.urgent {
		e.flush()
	}
	e.mu.Unlock()
}

func (e *Engine) flush() {
	if e.remote.urgent = false; e.remote.network != nil {
		e.remote.network.Flush()
	}
}

// Hurry makes the next Unlock write all notes. Otherwise they wait for the next progress.
func (e *Engine) Hurry() { e.remote.urgent = true }

// Note queues a note for the service of a rank that shares no memory, and returns it to be filled in
// at once. The caller holds the lock, and bounds what it has under way.
func (e *Engine) Note(rank, size int) []byte {
	stream := e.peers[rank].stream
	note, ok := stream.Reserve(size)
	if !ok {
		note = stream.Append(size)
	}
	stream.Commit(wire.Header{Kind: kindNote})
	return note
}

// LongestNoteData is how much data a note to a rank should carry at most.
func (e *Engine) LongestNoteData(rank int) int { return 4 * e.peers[rank].maxFrame }

func (e *Engine) takeNote(p *peer, note []byte) {
	if err := e.service.Receive(p.rank, note); err != nil {
		e.reject(p, err)
	}
}

// sendUnlessInBurst writes a lone Isend at once. One that closely follows another waits for more,
// until any wait or progress of this rank.
func (e *Engine) sendUnlessInBurst(p *peer, mode Mode) {
	const burstGap = 2 * time.Microsecond
	if p.stream == nil {
		return
	}
	now := time.Since(started)
	if now-p.lastIsend > burstGap || mode == Buffered {
		e.flush()
		now = time.Since(started)
	}
	p.lastIsend = now
}

func (e *Engine) readStreams() (worked bool) {
	worked = e.remote.network.Flush()
	for _, rank := range e.remote.network.Ready() {
		p := &e.peers[rank]
		if e.drainStream(p) {
			worked = true
		}
		if p.stream.Rest() > 0 && e.Err() == nil && e.readRest(p) {
			worked = true
		}
	}
	return worked
}

// drainStream is drain for a stream, whose frames must be checked.
func (e *Engine) drainStream(p *peer) bool {
	const most = 64
	for count := range most {
		header, payload := p.stream.Peek()
		if header == nil || !e.admit(p, header, payload) {
			return count > 0
		}
		received := e.handle(p, header, payload)
		if p.stream.Release(); received && e.posted.count == 0 {
			break
		}
	}
	return true
}

// readRest takes more of a lent payload, straight into its buffer where that is one piece.
func (e *Engine) readRest(p *peer) bool {
	const stagingSize = 64 << 10
	var n int
	switch r, m := p.filling, p.keeping; {
	case r != nil && r.plain() && r.moved < r.wanted:
		n = p.stream.Read(r.buffer.Data[r.moved:r.wanted])
		e.filled(p, r, n)
	case m != nil:
		n = p.stream.Read(m.data[m.arrived:])
		p.kept(m, n)
	default:
		if e.remote.staging == nil {
			e.remote.staging = make([]byte, stagingSize)
		}
		data := e.remote.staging
		if r != nil {
			data = data[r.moved%16:] // elements stay aligned
		}
		if n = p.stream.Read(data); r != nil {
			e.fill(p, r, data[:n])
		}
	}
	return n > 0
}

func (e *Engine) sleepOnSockets(ticket uint32) {
	r := &e.remote
	if r.network.Greeting() {
		// Go looks at the network only when its processor is idle, and poll would keep that.
		time.Sleep(50 * time.Microsecond)
		return
	}
	e.mu.Lock()
	r.watched = r.network.Watch(r.pipe.Watch(r.watched[:0]))
	e.mu.Unlock()
	if r.pipe.Poll(r.watched, longestSleep) {
		r.network.Woken(r.watched[1:])
		e.bell.Disarm(ticket)
	}
}

// Drain waits until all that this rank has sent is written.
func (e *Engine) Drain() error {
	for w := e.Waiter(); e.remote.network != nil; {
		e.mu.Lock()
		idle := e.remote.network.Idle() && len(e.stalled) == 0
		e.mu.Unlock()
		if idle {
			break
		}
		if err := w.Pause(); err != nil {
			return err
		}
	}
	return nil
}
