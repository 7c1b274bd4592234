package mpi

import (
	"context"
	"errors"
	"sync"

	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/engine"
)

// Status describes a message that was received or probed. Other operations report the null rank,
// [AnyTag] and no elements.
type Status struct {
	Source int // the sender's rank in the communicator
	Tag    int
	Count  int // of elements
}

// Request is an operation under way. It is a small value, and copies refer to the same operation.
//
// Every request must be waited for, or tested until it is complete; that delivers its result,
// once. From then on it is inactive, as the zero Request is: waiting for it returns at once.
type Request engine.Handle

func (r Request) handle() engine.Handle { return engine.Handle(r) }

func failed(err error) Request { return Request(engine.Failed(err)) }

// Wait blocks until the operation is complete, and returns its result.
func (r Request) Wait() (Status, error) { return r.WaitContext(context.Background()) }

// WaitContext is Wait, but gives up when ctx ends, under the rules of [Comm.WithContext].
func (r Request) WaitContext(ctx context.Context) (Status, error) {
	status, err := r.handle().Wait(ctx)
	return Status(status), err
}

// Test returns the operation's result if it is complete. It does not block.
func (r Request) Test() (status Status, done bool, err error) {
	h := r.handle()
	if h.Running() {
		if err := h.Engine().Nudge(); err != nil || h.Running() {
			return Status{}, err != nil, err
		}
	}
	result, err := h.Result()
	return Status(result), true, err
}

// Cancel ends a receive that no message has matched yet, and reports whether it did. The request
// must still be waited for, and then gives [ErrCancelled].
func (r Request) Cancel() bool { return r.handle().Cancel() }

// WaitAll waits for every request, even if some fail, and joins their errors. For the status of
// each, call Wait on each instead: all operations make progress whichever is waited for.
func WaitAll(requests ...Request) (err error) {
	for len(requests) > 0 {
		if _, failure := requests[0].Wait(); failure != nil {
			err = errors.Join(err, failure)
		}
		if requests = requests[1:]; len(requests) > 0 {
			requests = requests[engine.Results(requests):]
		}
	}
	return err
}

// TestAll is WaitAll if every request is complete. Otherwise it leaves all of them active.
func TestAll(requests ...Request) (done bool, err error) {
	if e, _ := survey(requests); e != nil {
		if err := e.Nudge(); err != nil {
			return true, err
		}
		if e, _ = survey(requests); e != nil {
			return false, nil
		}
	}
	return true, WaitAll(requests...)
}

// survey returns the engine of a running request, or nil, and the index of the first request
// that has a result to deliver, or Undefined.
func survey(requests []Request) (e *engine.Engine, ready int) {
	ready = Undefined
	for i, r := range requests {
		if h := r.handle(); h.Running() {
			e = h.Engine()
		} else if ready == Undefined && h.Active() {
			ready = i
		}
		if e != nil && ready != Undefined {
			break
		}
	}
	return e, ready
}

// WaitAny waits for one of the active requests, returns its index and result, and sets it to the
// zero Request. With none active the index is [Undefined].
func WaitAny(requests []Request) (index int, status Status, err error) {
	e, index := survey(requests)
	if index == Undefined && e != nil {
		for w := e.Waiter(); index == Undefined && e != nil; e, index = survey(requests) {
			if err := w.Pause(); err != nil {
				return Undefined, Status{}, err
			}
		}
	}
	return deliver(requests, index)
}

// TestAny is WaitAny without the wait: done is false if requests are active and none is complete.
func TestAny(requests []Request) (index int, status Status, done bool, err error) {
	e, index := survey(requests)
	if index == Undefined && e != nil {
		if err := e.Nudge(); err != nil {
			return Undefined, Status{}, true, err
		}
		e, index = survey(requests)
	}
	done = index != Undefined || e == nil
	index, status, err = deliver(requests, index)
	return index, status, done, err
}

func deliver(requests []Request, index int) (int, Status, error) {
	var r Request
	if index != Undefined {
		r, requests[index] = requests[index], r
	}
	status, err := r.Wait()
	return index, status, err
}

// Completion is the result of one request among several.
type Completion struct {
	Index  int
	Status Status
	Err    error
}

// WaitSome waits until at least one active request is complete. It appends the results of all
// that are to done, and sets those to the zero Request. With none active it appends nothing.
// The error joins those of the results.
func WaitSome(done []Completion, requests []Request) ([]Completion, error) {
	index, status, err := WaitAny(requests)
	return collect(done, requests, Completion{index, status, err})
}

// TestSome is WaitSome without the wait.
func TestSome(done []Completion, requests []Request) ([]Completion, error) {
	index, status, _, err := TestAny(requests)
	return collect(done, requests, Completion{index, status, err})
}

func collect(done []Completion, requests []Request, first Completion) ([]Completion, error) {
	err := first.Err
	if first.Index == Undefined {
		return done, err
	}
	done = append(done, first)
	for i, r := range requests {
		if h := r.handle(); !h.Running() && h.Active() {
			_, status, failure := deliver(requests, i)
			done = append(done, Completion{i, status, failure})
			if failure != nil {
				err = errors.Join(err, failure)
			}
		}
	}
	return done, err
}

// Persistent is an operation whose arguments were checked once, and that can be started many
// times. It needs no freeing.
type Persistent struct {
	comm  *Comm
	start func() Request

	mu   sync.Mutex
	last Request
}

func newPersistent(c *Comm, start func() Request) *Persistent {
	return &Persistent{comm: c, start: start}
}

// Start starts the operation, on the present contents of its buffers. The one started before it
// must be complete.
func (p *Persistent) Start() Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.comm.state().Freed.Load():
		return failed(p.comm.fail("Start", ErrFreed))
	case p.last.handle().Running():
		return failed(p.comm.fail("Start", comm.Invalid("the operation is still under way")))
	}
	p.last = p.start()
	return p.last
}

// StartAll starts each operation in order, and appends its request to requests.
func StartAll(requests []Request, operations ...*Persistent) []Request {
	for _, p := range operations {
		requests = append(requests, p.Start())
	}
	return requests
}
