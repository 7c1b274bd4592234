package engine

import (
	"fmt"

	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/shape"
)

// Task is an operation of several steps, such as a collective. The engine drives it, so it goes
// on whichever operation its caller waits for.
type Task interface {
	// Advance takes the next step, under the engine's lock, so it may call only the methods of
	// round. It is called again once every transfer that it started is complete, or at the next
	// poll if it started none. Nothing is under way during a call, and a call that returns done
	// is the last, so it must start nothing and may recycle the task.
	Advance(round *Round) (done bool)
}

// Round starts the transfers of a task. The buffers must stay in place until the next Advance.
type Round task

type task struct {
	Task
	request  *request
	children int
	moving   bool // the current call of Advance has started a transfer
	err      error
}

// Start runs a task. If one on a channel for collectives fails, its communicator fails.
func (c *Channel) Start(op string, work Task) Handle {
	e := c.Engine
	e.mu.Lock()
	t := e.tasks.get()
	r := c.newRequest(op, Absent, Absent)
	r.phase, r.task = running, t
	t.Task, t.request = work, r
	h := r.handle()
	e.advance(t)
	e.flush()
	e.mu.Unlock()
	return h
}

// Err returns why the task has failed. Advance must then clean up and return done.
func (r *Round) Err() error { return r.err }

// Fail ends the task with an error, once its transfers have ended.
func (r *Round) Fail(err error) { (*task)(r).fail(err) }

// Send starts a standard send.
func (r *Round) Send(src *shape.Buffer, to, tag int) {
	(*task)(r).adopt(r.request.channel.send(r.request.op, src, to, tag, Standard))
}

// Recv starts a receive. With a reduction, dst must have no shape, and the reduction must stay
// unchanged until the next Advance.
func (r *Round) Recv(dst *shape.Buffer, from, tag int, reduction *Reduction) {
	(*task)(r).adopt(r.request.channel.receive(r.request.op, dst, from, tag, reduction))
}

// Copy copies between local buffers. A long copy becomes a chore, done in slices between polls, so
// that a peer can do all of a single copy meanwhile rather than wait for its half.
func (r *Round) Copy(dst, src []byte) {
	e := r.request.engine
	if len(src) < e.limits.SingleCopy || r.children == 1 {
		kernel.Copy(dst, src)
		return
	}
	chore := r.request.channel.newRequest(r.request.op, Absent, Absent)
	chore.buffer.Data, chore.origin = dst, src
	e.chores.push(chore)
	(*task)(r).adopt(chore)
}

// doChore does a slice of the oldest chore, and returns its size.
func (e *Engine) doChore() int {
	const slice = 64 << 10
	r := e.chores.first()
	n := kernel.Copy(r.buffer.Data[r.moved:], r.origin[r.moved:min(r.moved+slice, len(r.origin))])
	if r.moved += n; r.moved == len(r.origin) {
		r.origin = nil
		e.chores.pop()
		e.complete(r, nil)
	}
	return n
}

// Worked says that this step got somewhere without a transfer, so the next follows at once.
func (r *Round) Worked() { r.moving = true }

func (t *task) adopt(child *request) {
	t.moving = true
	switch {
	case child == nil:
	case child.done():
		t.fail(child.stepError())
		child.engine.recycle(child)
	default:
		child.parent = t
		t.children++
	}
}

// stepError is the result of a task's transfer. A task knows its lengths, so a short message is an error.
func (r *request) stepError() error {
	if r.err == nil && r.receive && r.wanted < r.buffer.Len() {
		return fmt.Errorf("%w: rank %d sent %d elements where %d were expected", ErrTruncated, r.peer, r.wanted/r.buffer.Elem, r.buffer.Len()/r.buffer.Elem)
	}
	return r.err
}

// childDone runs deep inside the handling of a frame, so it leaves the rest to advanceTasks.
func (t *task) childDone(err error) {
	e := t.request.engine
	if err != nil && t.err == nil {
		t.err = err
		e.failing = append(e.failing, t.request.channel)
	}
	if t.children--; t.children == 0 {
		e.ready = append(e.ready, t)
	}
}

func (t *task) fail(err error) {
	if err != nil && t.err == nil {
		t.err = err
		t.request.channel.revokeCollectives()
	}
}

func (c *Channel) revokeCollectives() {
	if c.Context&CollectiveBit != 0 {
		c.revoke()
	}
}

// advance steps a task until it has to wait, and reports whether it got anywhere.
func (e *Engine) advance(t *task) (worked bool) {
	for {
		if e.anyRevoked.Load() && t.request.channel.Context&CollectiveBit != 0 && e.isRevoked(t.request.channel.Context) {
			t.fail(ErrRevoked)
		}
		// The task holds itself up, or a send to self could finish the round before it is whole.
		t.moving, t.children = false, 1
		done := t.Advance((*Round)(t))
		switch t.children--; {
		case done:
			r, err := t.request, t.err
			*t, r.task = task{}, nil
			e.tasks.put(t)
			e.complete(r, err)
			return true
		case t.children > 0:
			return true
		case !t.moving:
			e.ready = append(e.ready, t)
			return worked
		}
		worked = true
	}
}

func (e *Engine) advanceTasks() (worked bool) {
	for len(e.failing) > 0 { // revoking may add to the list
		channel := e.failing[0]
		e.failing = e.failing[1:]
		channel.revokeCollectives()
	}
	ready := e.ready
	e.ready = e.spareReady[:0]
	for _, t := range ready {
		worked = e.advance(t) || worked
	}
	e.spareReady = ready
	return worked
}
