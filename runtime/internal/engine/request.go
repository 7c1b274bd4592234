package engine

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/shape"
)

type phase uint8

const (
	idle        phase = iota // complete, or finished by someone outside the engine
	posted                   // a receive that waits for a match
	queued                   // a send of which nothing is written yet
	offered                  // a send that waits for an answer
	withdrawing              // one that has asked for its offer back
	streaming                // matched or eager, with data to go through the link
	answering                // a send whose next frame is the first of an accepted offer
	lending                  // a send whose data a stream is writing
	copying                  // a receive in a single copy
	running                  // a task
)

// request is an operation under way. It is reused, so whoever holds one outside the lock does
// so through a Handle.
type request struct {
	// state is even while the operation runs, and odd from its completion until its result is
	// taken. It never returns to an earlier value.
	state    atomic.Uint64
	engine   *Engine
	channel  *Channel
	op       string
	phase    phase
	mode     Mode
	parked   bool
	broken   bool // a single copy failed, so the data must come through the link
	uncached bool // the receive buffer is written around the caches
	receive  bool
	id       uint32
	partner  uint32 // the number of the other side's request
	peer     int    // as the caller named it, or the sender once matched
	tag      int

	buffer  shape.Buffer
	length  int // of the message, in bytes
	wanted  int // how much of it the receive buffer takes
	moved   int
	reduced int // how much of the message a single copy has reduced
	shared  int // shares that the sender has claimed and not yet reported
	source  place
	from    *peer

	origin    []byte // what a chore copies
	reduction *Reduction
	scratch   *Scratch // the data of a buffered send, or the start of an element to be reduced
	parent    *task    // set if nobody waits for this request itself
	task      *task    // set if this request stands for a task
	err       error

	entry    entry[request]
	wake     chan struct{}
	siblings struct{ prev, next *request } // while parked, or spare
}

func (e *Engine) spareRequest() *request {
	r := e.spare
	if r == nil {
		r = &request{engine: e}
		r.entry.item = r
		return r
	}
	e.spare = r.siblings.next
	e.spareCount--
	return r
}

func (r *request) describe(c *Channel, op string, peer, tag int) {
	r.channel, r.op, r.peer, r.tag, r.wanted, r.moved = c, op, peer, tag, 0, 0
}

func (c *Channel) newRequest(op string, peer, tag int) *request {
	r := c.Engine.spareRequest()
	r.describe(c, op, peer, tag)
	return r
}

func (r *request) done() bool { return r.state.Load()&1 != 0 }

// complete ends a request that no queue holds any more.
func (e *Engine) complete(r *request, err error) {
	r.phase = idle
	if err != nil {
		r.err = err
	}
	if r.id != 0 {
		e.handles.remove(r)
		if !r.receive && r.source.address != 0 {
			r.from.lent--
		}
	}
	if r.scratch != nil {
		r.scratch.Return()
		r.scratch = nil
	}
	switch {
	case r.parent != nil:
		r.parent.childDone(r.stepError())
		e.recycle(r)
	case r.mode == Buffered:
		e.sendBuffer.used -= r.length + BufferOverhead
		e.recycle(r)
	default:
		kernel.Publish64(&r.state, r.state.Load()|1)
		if r.parked {
			e.unpark(r)
		}
		e.bell.Ring()
	}
}

func (e *Engine) recycle(r *request) {
	r.reduction, r.parent, r.err, r.mode, r.uncached, r.reduced = nil, nil, nil, Standard, false, 0
	if len(r.wake) > 0 { // its goroutine has yet to take that, and no other may
		r.wake = nil
	}
	e.release(r)
}

// release is recycle for a request that needs no cleaning up.
func (e *Engine) release(r *request) {
	kernel.Publish64(&r.state, r.state.Load()|1+1)
	r.buffer.Data, r.receive = nil, false
	if e.spareCount < mostSpare {
		r.siblings.next, e.spare = e.spare, r
		e.spareCount++
	}
}

// take returns the result of a complete request, and recycles it.
func (e *Engine) take(r *request) (Status, error) {
	status, err := NoStatus, r.err
	if r.receive {
		status = Status{r.peer, r.tag, r.wanted / r.buffer.Elem}
		if err == nil && status.Count*r.buffer.Elem != r.wanted {
			err = fmt.Errorf("%w: %d bytes are no whole number of %d-byte elements", ErrType, r.wanted, r.buffer.Elem)
		}
	}
	if err != nil {
		err = r.channel.Fail(r.op, r.peer, r.tag, err)
	}
	e.recycle(r)
	return status, err
}

// Handle refers to one operation. The zero Handle, and one whose result was taken, is inactive:
// it counts as complete, with NoStatus.
type Handle struct {
	r     *request
	state uint64 // of r while the operation runs
}

// Succeeded returns an operation that is complete already.
func (c *Channel) Succeeded() Handle {
	c.Engine.mu.Lock()
	defer c.Engine.mu.Unlock()
	return c.Engine.succeeded()
}

// Failed returns an operation that could not start. Its result is err as it stands.
func Failed(err error) Handle {
	r := &request{err: err}
	r.state.Store(1)
	return Handle{r: r}
}

// handle takes nil for an operation that needed no request of its own.
func (c *Channel) handle(r *request) Handle {
	if r == nil {
		return c.Engine.succeeded()
	}
	return r.handle()
}

func (e *Engine) succeeded() Handle {
	r := e.spareRequest()
	state := r.state.Load()
	kernel.Publish64(&r.state, state|1)
	return Handle{r, state}
}

func (r *request) handle() Handle { return Handle{r, r.state.Load() &^ 1} }

// Running reports whether the operation is still under way. It makes no progress.
func (h Handle) Running() bool { return h.r != nil && h.r.state.Load() == h.state }

// Active reports whether the operation's result is still to be taken.
func (h Handle) Active() bool { return h.r != nil && h.r.state.Load()&^1 == h.state }

// Engine returns the engine that a running operation needs.
func (h Handle) Engine() *Engine { return h.r.engine }

// Result takes the result of an operation that is not running.
func (h Handle) Result() (Status, error) {
	if h.r == nil {
		return NoStatus, nil
	}
	e := h.r.engine
	if e == nil {
		if h.r.state.CompareAndSwap(1, 2) {
			return NoStatus, h.r.err
		}
		return NoStatus, nil
	}
	status, err := NoStatus, error(nil)
	e.mu.Lock()
	if h.Active() {
		status, err = e.take(h.r)
	}
	e.flush()
	e.mu.Unlock()
	return status, err
}

// Wait blocks until the operation is complete, and takes its result. If ctx
// ends first, Wait cancels the operation, or sees it through if it is too late for that.
func (h Handle) Wait(ctx context.Context) (Status, error) {
	if h.Running() {
		if err := h.r.engine.await(ctx, h); err != nil {
			return NoStatus, err
		}
	}
	return h.Result()
}

// Results takes the results of leading operations that have succeeded, all under one lock, and
// returns how many it took.
func Results[H ~struct {
	r     *request
	state uint64
}](handles []H) (taken int) {
	first := Handle(handles[0])
	if first.r == nil || first.r.engine == nil {
		return 0
	}
	e := first.r.engine
	e.mu.Lock()
	for _, h := range handles {
		h := Handle(h)
		if h.r == nil || h.r.engine != e || h.r.state.Load() != h.state|1 || !h.r.succeeded() {
			break
		}
		e.release(h.r)
		taken++
	}
	e.flush()
	e.mu.Unlock()
	return taken
}

// succeeded reports whether a complete request has nothing to tell and nothing to clean up.
func (r *request) succeeded() bool {
	return r.err == nil && r.mode == Standard && r.wake == nil && !r.uncached && (!r.receive || r.wanted == len(r.buffer.Data))
}

// Pending returns an operation that the caller carries out by other means, and the function
// that ends it with a count of elements. Cancelling it has no effect.
func (c *Channel) Pending(op string) (Handle, func(count int, err error)) {
	e := c.Engine
	e.mu.Lock()
	defer e.mu.Unlock()
	r := c.newRequest(op, Absent, Absent)
	return r.handle(), func(count int, err error) {
		e.mu.Lock()
		defer e.mu.Unlock()
		r.receive, r.peer, r.tag = true, NullRank, AnyTag
		r.wanted, r.buffer = count, shape.Buffer{Elem: 1}
		e.complete(r, err)
	}
}
