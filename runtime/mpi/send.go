package mpi

import (
	"math"

	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/shape"
)

// Ranks and tags with a meaning of their own.
const (
	// AnySource lets a receive match a message from any rank.
	AnySource = engine.AnySource
	// AnyTag lets a receive match a message with any tag.
	AnyTag = engine.AnyTag
	// NullRank is a peer with which every transfer succeeds at once and moves nothing.
	NullRank = engine.NullRank
	// MaxTag is the highest tag. The lowest is 0.
	MaxTag = math.MaxInt32
)

// BufferOverhead is what a buffered send takes of the send buffer beside its data.
const BufferOverhead = engine.BufferOverhead

// Send sends src to a rank, and returns once src may be changed again. That is at once for a
// short message, and only after the matching receive has started for a long one, so two ranks that
// both Send before they Recv can deadlock: use [Sendrecv] or [Isend]. It takes the option [From].
func Send[T any](c *Comm, src []T, to, tag int, opts ...Option) error {
	elem := comm.SizeOf[T]()
	if len(opts) == 0 && c.plainly(elem, to, tag) && c.state().Messages.SendShort(kernel.Bytes(src), to, tag) {
		return nil
	}
	return c.send("Send", kernel.Bytes(src), elem, to, tag, engine.Standard, opts)
}

// Ssend is a [Send] that returns only after the matching receive has started.
func Ssend[T any](c *Comm, src []T, to, tag int, opts ...Option) error {
	return c.send("Ssend", kernel.Bytes(src), comm.SizeOf[T](), to, tag, engine.Synchronous, opts)
}

// Bsend is a [Send] that never waits for the receive. What cannot leave at once is copied to the
// send buffer; see [SetSendBuffer].
func Bsend[T any](c *Comm, src []T, to, tag int, opts ...Option) error {
	return c.send("Bsend", kernel.Bytes(src), comm.SizeOf[T](), to, tag, engine.Buffered, opts)
}

// Rsend is a [Send] by which the caller promises that the receive is posted. It behaves as Send
// does, so a broken promise does no harm.
func Rsend[T any](c *Comm, src []T, to, tag int, opts ...Option) error {
	return c.send("Rsend", kernel.Bytes(src), comm.SizeOf[T](), to, tag, engine.Standard, opts)
}

// Isend starts a [Send]. Any error comes from the request.
func Isend[T any](c *Comm, src []T, to, tag int, opts ...Option) Request {
	elem := comm.SizeOf[T]()
	if len(opts) == 0 && c.plainly(elem, to, tag) {
		if h, sent := c.state().Messages.IsendShort(kernel.Bytes(src), to, tag); sent {
			return Request(h)
		}
	}
	return c.isend("Isend", kernel.Bytes(src), elem, to, tag, engine.Standard, opts)
}

// Issend starts an [Ssend].
func Issend[T any](c *Comm, src []T, to, tag int, opts ...Option) Request {
	return c.isend("Issend", kernel.Bytes(src), comm.SizeOf[T](), to, tag, engine.Synchronous, opts)
}

// Ibsend starts a [Bsend].
func Ibsend[T any](c *Comm, src []T, to, tag int, opts ...Option) Request {
	return c.isend("Ibsend", kernel.Bytes(src), comm.SizeOf[T](), to, tag, engine.Buffered, opts)
}

// Irsend starts an [Rsend].
func Irsend[T any](c *Comm, src []T, to, tag int, opts ...Option) Request {
	return c.isend("Irsend", kernel.Bytes(src), comm.SizeOf[T](), to, tag, engine.Standard, opts)
}

// SendInit returns a persistent [Send].
func SendInit[T any](c *Comm, src []T, to, tag int, opts ...Option) (*Persistent, error) {
	return c.sendInit("SendInit", comm.Erase(src), to, tag, engine.Standard, opts)
}

// SsendInit returns a persistent [Ssend].
func SsendInit[T any](c *Comm, src []T, to, tag int, opts ...Option) (*Persistent, error) {
	return c.sendInit("SsendInit", comm.Erase(src), to, tag, engine.Synchronous, opts)
}

// BsendInit returns a persistent [Bsend].
func BsendInit[T any](c *Comm, src []T, to, tag int, opts ...Option) (*Persistent, error) {
	return c.sendInit("BsendInit", comm.Erase(src), to, tag, engine.Buffered, opts)
}

// RsendInit returns a persistent [Rsend].
func RsendInit[T any](c *Comm, src []T, to, tag int, opts ...Option) (*Persistent, error) {
	return c.sendInit("RsendInit", comm.Erase(src), to, tag, engine.Standard, opts)
}

// SetSendBuffer sets how many bytes this rank's buffered sends may hold, over all communicators.
// It starts at 0. A message needs its size plus [BufferOverhead] to be free, and holds that until
// it has left. Memory is taken only as messages need it.
func SetSendBuffer(c *Comm, bytes int) error {
	if bytes < 0 {
		return c.fail("SetSendBuffer", comm.Invalid("the size is %d", bytes))
	}
	c.engine().SetSendBuffer(bytes)
	return nil
}

// SetEagerLimit sets the longest message, in bytes, that this rank may send before its receive is
// known, and returns the limit before. Longer ones wait for their receive, and can then move with
// one copy. With -1 every message waits. With math.MaxInt none does, until a receiver holds as
// much unmatched data as it will. Messages to the rank itself never wait.
func SetEagerLimit(c *Comm, bytes int) (previous int) {
	c.engine().Adjust(func(limits *engine.Limits) { previous, limits.Eager = limits.Eager, bytes })
	return previous
}

func (c *Comm) isend(op string, data []byte, elem, to, tag int, mode engine.Mode, opts []Option) Request {
	src := shape.Buffer{Data: data, Elem: elem}
	if err := c.checkSend(op, &src, to, tag, opts, comm.FromOption); err != nil {
		return failed(err)
	}
	return Request(c.state().Messages.Isend(op, &src, to, tag, mode))
}

func (c *Comm) send(op string, data []byte, elem, to, tag int, mode engine.Mode, opts []Option) error {
	src := shape.Buffer{Data: data, Elem: elem}
	if err := c.checkSend(op, &src, to, tag, opts, comm.FromOption); err != nil {
		return err
	}
	return c.state().Messages.Send(c.context(), op, &src, to, tag, mode)
}

func (c *Comm) sendInit(op string, src shape.Buffer, to, tag int, mode engine.Mode, opts []Option) (*Persistent, error) {
	if err := c.checkSend(op, &src, to, tag, opts, comm.FromOption); err != nil {
		return nil, err
	}
	messages := &c.state().Messages
	return newPersistent(c, func() Request { return Request(messages.Isend(op, &src, to, tag, mode)) }), nil
}
