package mpi

import (
	"slices"

	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/engine"
)

// Probe waits for a message that a [Recv] with these arguments would match, and describes it
// without receiving it. The count is in elements of T, rounded up. If other goroutines receive
// too, one may take the message first: use [Mprobe].
func Probe[T any](c *Comm, from, tag int) (Status, error) {
	m, _, err := probe[T](c, "Probe", from, tag, probeWait)
	return m.Status, err
}

// Iprobe is [Probe] without the wait.
func Iprobe[T any](c *Comm, from, tag int) (status Status, found bool, err error) {
	m, found, err := probe[T](c, "Iprobe", from, tag, 0)
	return m.Status, found, err
}

// Message is a message that a matched probe has set aside. No receive but its own can get it, and
// that must be called, once.
type Message[T any] struct {
	Status
	comm  *Comm
	match engine.Match
}

// Mprobe is a [Probe] that sets the message aside for the caller.
func Mprobe[T any](c *Comm, from, tag int) (Message[T], error) {
	m, _, err := probe[T](c, "Mprobe", from, tag, probeWait|probeTake)
	return m, err
}

// Improbe is [Mprobe] without the wait.
func Improbe[T any](c *Comm, from, tag int) (message Message[T], found bool, err error) {
	return probe[T](c, "Improbe", from, tag, probeTake)
}

// Recv receives the message into dst. It takes the option [Into].
func (m Message[T]) Recv(dst []T, opts ...Option) (Status, error) {
	return m.Irecv(dst, opts...).Wait()
}

// Irecv starts a [Message.Recv].
func (m Message[T]) Irecv(dst []T, opts ...Option) Request {
	const op = "Message.Recv"
	if m.comm == nil {
		return failed(comm.Invalid("%s of a message that no probe found", op))
	}
	buffer := comm.Erase(dst)
	if err := layDestination(&buffer, opts, comm.IntoOption); err != nil {
		return failed(m.comm.failTransfer(op, m.Source, m.Tag, err))
	}
	return Request(m.match.Irecv(op, &buffer))
}

// RecvAppend receives a message of any length, appends it to dst and returns the result, as
// append does. Pass nil for a new slice, or buf[:0] to reuse one.
func RecvAppend[T any](c *Comm, dst []T, from, tag int) ([]T, Status, error) {
	m, _, err := probe[T](c, "RecvAppend", from, tag, probeWait|probeTake)
	if err != nil {
		return dst, Status{}, err
	}
	kept := len(dst)
	dst = slices.Grow(dst, m.Count)
	status, err := m.Recv(dst[kept : kept+m.Count])
	return dst[:kept+status.Count], status, err
}

type probeMode uint8

const (
	probeWait probeMode = 1 << iota
	probeTake
)

func probe[T any](c *Comm, op string, from, tag int, mode probeMode) (m Message[T], found bool, err error) {
	element := comm.Erase[T](nil)
	if err := c.checkRecv(op, &element, from, tag, nil, 0); err != nil {
		return m, false, err
	}
	messages, take := &c.state().Messages, mode&probeTake != 0
	m.match, found, err = messages.Probe(from, tag, take)
	switch {
	case found || err != nil:
	case mode&probeWait != 0:
		m.match, err = messages.AwaitProbe(c.context(), from, tag, take)
		found = true
	default:
		if err = messages.Engine.Nudge(); err == nil {
			m.match, found, err = messages.Probe(from, tag, take)
		}
	}
	if err != nil || !found {
		return Message[T]{}, false, c.failTransfer(op, from, tag, err)
	}
	m.comm, m.Status = c, Status(m.match.Status)
	m.Count = (m.Count + element.Elem - 1) / element.Elem
	return m, true, nil
}
