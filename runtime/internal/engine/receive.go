package engine

import (
	"fmt"

	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/shape"
	"github.com/gobench/gobench/runtime/internal/wire"
)

// message has arrived before its receive.
type message struct {
	entry   entry[message]
	length  int
	arrived int
	uses    uint64 // how often this value was freed
	data    []byte // nil for an offer without data
	offer   terms  // send is zero for an eager message
	scratch *Scratch
	inline  [32]byte
}

func (e *Engine) newMessage(m envelope, length int) *message {
	message := e.messages.get()
	message.entry.envelope, message.entry.item, message.length, message.arrived = m, message, length, 0
	return message
}

func (m *message) makeRoom() []byte {
	if m.length <= len(m.inline) {
		m.data = m.inline[:m.length]
	} else {
		m.scratch = Borrow(m.length)
		m.data = m.scratch.Bytes
	}
	return m.data
}

// keep queues a message for a later receive.
func (e *Engine) keep(m *message) {
	e.unexpected.add(&m.entry)
	if p := &e.peers[m.entry.source]; m.offer.send != 0 {
		if p.offers == nil {
			p.offers = map[uint32]*message{}
		}
		p.offers[m.offer.send] = m
	}
	e.bell.Ring() // another goroutine may sleep in a probe
}

// drop frees a message that no queue holds.
func (e *Engine) drop(m *message) {
	p := &e.peers[m.entry.source]
	if m.data != nil && p.link != nil {
		e.repay(p, m.length)
	}
	if m.offer.send != 0 {
		delete(p.offers, m.offer.send)
	}
	if m.scratch != nil {
		m.scratch.Return()
	}
	m.data, m.offer.send, m.scratch = nil, 0, nil
	m.uses++
	e.messages.put(m)
}

// repay returns the credit of an eager message, in bulk.
func (e *Engine) repay(p *peer, length int) {
	if p.owed += length + envelopeCost; p.owed >= e.limits.Credit/4 {
		e.returnCredit(p)
	}
}

func (e *Engine) returnCredit(p *peer) {
	e.reply(p, frame{Header: wire.Header{Kind: kindCredit, Length: int64(p.owed)}})
	p.owed = 0
}

// receive starts a receive, and returns nil if nobody need wait for it.
func (c *Channel) receive(op string, dst *shape.Buffer, from, tag int, reduction *Reduction) *request {
	if from == NullRank {
		return nil
	}
	e := c.Engine
	r := c.newRequest(op, from, tag)
	r.receive, r.reduction = true, reduction
	r.buffer.Set(dst)
	if e.anyRevoked.Load() && e.isRevoked(c.Context) {
		e.complete(r, ErrRevoked)
		return r
	}
	pattern := c.pattern(from, tag)
	if e.unexpected.count > 0 {
		if found := e.unexpected.findMessage(pattern); found != nil {
			e.unexpected.remove(found, true)
			r.matched(found.envelope, found.item.length)
			e.deliver(found.item, r)
			return r
		}
	}
	e.post(r, pattern.context, pattern.source, pattern.tag)
	return r
}

func (e *Engine) post(r *request, context uint64, source, tag int32) {
	r.phase, r.entry.context, r.entry.source, r.entry.tag = posted, context, source, tag
	e.posted.add(&r.entry)
}

// matchReceive takes the receive for a message off the queue, or returns nil.
func (e *Engine) matchReceive(m envelope, length int) *request {
	found := e.posted.findReceive(m)
	if found == nil {
		return nil
	}
	e.posted.remove(found, false)
	found.item.matched(m, length)
	return found.item
}

func (r *request) matched(m envelope, length int) {
	if r.peer == AnySource {
		r.peer = r.channel.Group.Position(int(m.source))
	}
	r.phase, r.tag, r.length, r.wanted = streaming, int(m.tag), length, min(length, r.buffer.Len())
	if r.wanted < length {
		r.err = fmt.Errorf("%w: %d bytes came for a buffer of %d", ErrTruncated, length, r.wanted)
	}
}

// deliver hands a kept message to its receive, and frees it.
func (e *Engine) deliver(m *message, r *request) {
	p := &e.peers[m.entry.source]
	switch {
	case m.data == nil:
		e.takeOffer(p, r, &m.offer)
	case m.offer.send != 0:
		e.taken(p, m.offer.send)
		e.fill(p, r, m.data)
	default:
		if p.keeping == m {
			p.keeping = nil
		}
		e.fill(p, r, m.data[:m.arrived])
	}
	e.drop(m)
}

// fill stores the next data of a receive. If more is to come, the peer's next data frames bring it.
func (e *Engine) fill(p *peer, r *request, data []byte) {
	if room := r.wanted - r.moved; room > 0 {
		r.store(data[:min(room, len(data))], r.moved)
	}
	e.filled(p, r, len(data))
}

func (e *Engine) filled(p *peer, r *request, n int) {
	if r.moved += n; r.moved < r.length {
		p.filling = r
		return
	}
	if p.filling == r {
		p.filling = nil
	}
	e.complete(r, nil)
}

// store puts data at a position of the message into the receive buffer. Calls come in order.
func (r *request) store(data []byte, at int) {
	switch {
	case r.uncached:
		kernel.CopyStream(r.buffer.Data[at:], data)
	case r.reduction == nil:
		if r.buffer.Shape != nil && len(data) <= leastPiece {
			kernel.Touch(data)
		}
		r.buffer.WriteAt(data, at)
	default:
		done := min(max(r.reduced-at, 0), len(data))
		r.reducePieces(data[done:], at+done)
	}
}

// reducePieces carries an element that two pieces share from one to the next.
func (r *request) reducePieces(data []byte, at int) {
	elem := r.buffer.Elem
	if begun := at % elem; begun > 0 && len(data) > 0 {
		n := copy(r.scratch.Bytes[begun:], data)
		if data, at = data[n:], at+n; begun+n == elem {
			r.reduce(r.scratch.Bytes, at-elem)
		}
	}
	whole := len(data) - len(data)%elem
	if whole > 0 {
		r.reduce(data[:whole], at)
	}
	if whole < len(data) {
		if r.scratch == nil {
			r.scratch = Borrow(elem)
		}
		copy(r.scratch.Bytes, data[whole:])
	}
}

func (r *request) reduce(data []byte, at int) {
	dst, with := r.buffer.Data[at:][:len(data)], r.reduction.With[at:][:len(data)]
	if r.reduction.IncomingFirst {
		r.reduction.Func(dst, data, with)
	} else {
		r.reduction.Func(dst, with, data)
	}
}

// arrive handles the frame that opens a message, and reports whether a receive was waiting.
func (e *Engine) arrive(p *peer, header *wire.Header, payload []byte) bool {
	m, length := envelope{header.Context, int32(p.rank), header.Tag}, int(header.Length)
	r := e.matchReceive(m, length)
	switch {
	case r == nil:
		e.arriveEarly(p, header.Kind, e.newMessage(m, length), payload)
	case header.Kind == kindEager:
		e.fill(p, r, payload)
		e.repay(p, length)
	case header.Kind == kindAttached:
		e.taken(p, termsIn(payload).send)
		e.fill(p, r, payload[termsSize:])
		e.repay(p, length)
	default:
		e.takeOffer(p, r, termsIn(payload))
	}
	return r != nil
}

func (e *Engine) arriveEarly(p *peer, kind wire.Kind, m *message, payload []byte) {
	if kind != kindEager {
		m.offer, payload = *termsIn(payload), payload[termsSize:]
	}
	if kind != kindOffer {
		m.makeRoom()
		p.keepMore(m, payload)
	}
	e.keep(m)
	if e.anyRevoked.Load() && e.isRevoked(m.entry.context) {
		e.discard(m)
	}
}

func (p *peer) keepMore(m *message, data []byte) { p.kept(m, copy(m.data[m.arrived:], data)) }

func (p *peer) kept(m *message, n int) {
	p.keeping = m
	if m.arrived += n; m.arrived == m.length {
		p.keeping = nil
	}
}
