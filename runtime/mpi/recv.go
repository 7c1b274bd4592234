package mpi

import (
	"errors"
	"unsafe"

	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/shape"
	"github.com/gobench/gobench/runtime/internal/sys"
)

// Recv waits for a message from a rank, or [AnySource], with a tag, or [AnyTag], and stores it at
// the start of dst. A shorter message leaves the rest of dst alone; a longer one gives
// [ErrTruncated]. It takes the option [Into].
func Recv[T any](c *Comm, dst []T, from, tag int, opts ...Option) (Status, error) {
	elem := comm.SizeOf[T]()
	if len(opts) == 0 && c.plainly(elem, from, tag) {
		if n, received := c.state().Messages.RecvShort(kernel.Bytes(dst), elem, from, tag); received {
			return Status{from, tag, n / int(unsafe.Sizeof(dst[0]))}, nil
		}
	}
	return c.irecv("Recv", kernel.Bytes(dst), elem, from, tag, opts).WaitContext(c.context())
}

// Irecv starts a [Recv]. Any error comes from the request.
func Irecv[T any](c *Comm, dst []T, from, tag int, opts ...Option) Request {
	const op = "Irecv"
	elem := comm.SizeOf[T]()
	if len(opts) == 0 && c.plainly(elem, from, tag) {
		if h, posted := c.state().Messages.IrecvShort(op, kernel.Bytes(dst), elem, from, tag); posted {
			return Request(h)
		}
	}
	return c.irecv(op, kernel.Bytes(dst), elem, from, tag, opts)
}

// RecvInit returns a persistent [Recv].
func RecvInit[T any](c *Comm, dst []T, from, tag int, opts ...Option) (*Persistent, error) {
	const op = "RecvInit"
	buffer := comm.Erase(dst)
	if err := c.checkRecv(op, &buffer, from, tag, opts, comm.IntoOption); err != nil {
		return nil, err
	}
	messages := &c.state().Messages
	return newPersistent(c, func() Request { return Request(messages.Irecv(op, &buffer, from, tag)) }), nil
}

// Sendrecv sends src and receives into dst at the same time, so that ranks can shift data along a
// ring without deadlock. The two must not overlap. It takes the options [From] and [Into], and
// returns the status of the receive.
func Sendrecv[T any](c *Comm, dst []T, from, recvTag int, src []T, to, sendTag int, opts ...Option) (Status, error) {
	return c.sendrecv("Sendrecv", comm.Erase(dst), from, recvTag, comm.Erase(src), to, sendTag, opts, false)
}

// SendrecvReplace is [Sendrecv] in place: it sends buf, and receives over it.
func SendrecvReplace[T any](c *Comm, buf []T, from, recvTag, to, sendTag int, opts ...Option) (Status, error) {
	both := comm.Erase(buf)
	return c.sendrecv("SendrecvReplace", both, from, recvTag, both, to, sendTag, opts, true)
}

func (c *Comm) irecv(op string, data []byte, elem, from, tag int, opts []Option) Request {
	dst := shape.Buffer{Data: data, Elem: elem}
	if err := c.checkRecv(op, &dst, from, tag, opts, comm.IntoOption); err != nil {
		return failed(err)
	}
	return Request(c.state().Messages.Irecv(op, &dst, from, tag))
}

func (c *Comm) sendrecv(op string, dst shape.Buffer, from, recvTag int, src shape.Buffer, to, sendTag int,
	opts []Option, inPlace bool,
) (Status, error) {
	if len(opts) > 0 || !c.plainly(dst.Elem, from, recvTag) || !c.plainly(src.Elem, to, sendTag) {
		const allowed = comm.FromOption | comm.IntoOption
		if err := c.checkRecv(op, &dst, from, recvTag, opts, allowed); err != nil {
			return Status{}, err
		}
		if err := c.checkSend(op, &src, to, sendTag, opts, allowed); err != nil {
			return Status{}, err
		}
	}
	if inPlace {
		scratch := engine.Borrow(src.Len())
		defer scratch.Return()
		src.ReadAt(scratch.Bytes, 0)
		src = shape.Buffer{Data: scratch.Bytes, Elem: src.Elem}
	} else if src.Shape == nil && dst.Shape == nil && from != NullRank && to != NullRank && sys.Overlap(dst.Data, src.Data) {
		return Status{}, c.fail(op, comm.Invalid("the two buffers overlap; use SendrecvReplace"))
	}
	messages := &c.state().Messages
	var send Request
	if src.Shape != nil || to == NullRank || !messages.SendShort(src.Data, to, sendTag) {
		send = Request(messages.Isend(op, &src, to, sendTag, engine.Standard))
	} else if dst.Shape == nil && from >= 0 && recvTag >= 0 {
		if n, received := messages.RecvShort(dst.Data, dst.Elem, from, recvTag); received {
			return Status{from, recvTag, n / dst.Elem}, nil
		}
	}
	status, err := messages.Irecv(op, &dst, from, recvTag).Wait(c.context())
	if _, failure := send.WaitContext(c.context()); failure != nil {
		err = errors.Join(err, failure)
	}
	return Status(status), err
}
