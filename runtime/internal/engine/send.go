package engine

import (
	"fmt"
	"slices"

	"github.com/gobench/gobench/runtime/internal/shape"
	"github.com/gobench/gobench/runtime/internal/wire"
)

// BufferOverhead is what a buffered send takes of the send buffer beside its data.
const BufferOverhead = 64

// envelopeCost is what an unexpected message costs its receiver beside its data.
const envelopeCost = 192

// pushLimit is how many bytes go to one peer before other work gets a turn.
const pushLimit = 256 << 10

// SetSendBuffer sets the room for buffered sends. Those under way keep what they hold.
func (e *Engine) SetSendBuffer(size int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.sendBuffer.size = size
}

// send starts a send, and returns nil if nobody need wait for it.
func (c *Channel) send(op string, src *shape.Buffer, to, tag int, mode Mode) *request {
	if to == NullRank {
		return nil
	}
	e := c.Engine
	p := &e.peers[c.Group.Members()[to]]
	if mode == Standard && src.Shape == nil && e.sendShort(p, c.Context, tag, src.Data) {
		return nil
	}
	n := src.Len()
	for n+envelopeCost > p.credit && e.isShort(p, n) && p.link != nil && e.readFrom(p) {
		continue // credit may have come back unread
	}
	refusal := c.refuseSend(n, mode)
	r := c.newRequest(op, to, tag)
	if refusal != nil {
		e.complete(r, refusal)
		return r
	}
	r.length, r.mode, r.from, r.source = n, mode, p, place{}
	r.buffer.Set(src)
	r.entry.envelope = envelope{c.Context, int32(e.rank), int32(tag)}
	if mode == Buffered {
		e.sendBuffer.used += n + BufferOverhead
		r.scratch = Borrow(n)
		src.ReadAt(r.scratch.Bytes, 0)
		r.buffer = shape.Buffer{Data: r.scratch.Bytes, Elem: src.Elem}
	}
	if p.link == nil {
		e.sendToSelf(r)
	} else {
		if r.phase = queued; e.limits.Eager != AlwaysEager {
			r.source = e.singleCopyPlace(p, &r.buffer)
		}
		e.enqueue(r)
	}
	if mode == Buffered {
		return nil
	}
	return r
}

func (c *Channel) refuseSend(n int, mode Mode) error {
	e := c.Engine
	if e.anyRevoked.Load() && e.isRevoked(c.Context) {
		return ErrRevoked
	}
	if mode != Buffered {
		return nil
	}
	room := func() int { return e.sendBuffer.size - e.sendBuffer.used }
	if n+BufferOverhead > room() {
		e.progress(nil, true) // earlier sends may have been taken by now
	}
	if n+BufferOverhead > room() {
		return fmt.Errorf("%w: the message needs %d bytes, and %d of %d are free (see SetSendBuffer)",
			ErrSendBuffer, n+BufferOverhead, max(room(), 0), e.sendBuffer.size)
	}
	return nil
}

func (e *Engine) mayGoEagerly(p *peer, n int) bool {
	return e.isShort(p, n) && n+envelopeCost <= p.credit
}

func (e *Engine) isShort(p *peer, n int) bool {
	return n <= e.limits.Eager || p.stream != nil && (n+streamFactor-1)/streamFactor <= e.limits.Eager
}

// enqueue puts a send behind its peer's others, and writes what fits.
func (e *Engine) enqueue(r *request) {
	p := r.from
	p.backlog.push(r)
	if !p.stalled {
		if e.push(p); p.backlog.count > 0 {
			e.stall(p)
		}
	}
}

// push writes a peer's waiting frames, and reports whether it wrote any.
func (e *Engine) push(p *peer) (wrote bool) {
	sent := 0
	for sent < len(p.replies) && p.write(&p.replies[sent]) {
		sent++
	}
	if sent == len(p.replies) {
		p.replies = p.replies[:0]
	} else {
		p.replies = p.replies[sent:]
		return sent > 0
	}
	budget := pushLimit
	for p.backlog.count > 0 && budget > 0 {
		r := p.backlog.first()
		n, ok := e.writeNext(p, r)
		if !ok {
			break
		}
		budget -= n + envelopeCost
		if r.phase == offered || r.phase == streaming && r.moved == r.length {
			p.backlog.pop()
			if r.phase != offered {
				e.complete(r, nil)
			}
		}
	}
	return sent > 0 || budget < pushLimit
}

// writeNext writes the next frame of a send, and returns how much data that held.
func (e *Engine) writeNext(p *peer, r *request) (int, bool) {
	header := wire.Header{Kind: kindMore}
	switch r.phase {
	case lending:
		if !p.stream.Returned() {
			return 0, false
		}
		r.phase, r.moved = streaming, r.length
		return 0, true
	case queued:
		if r.mode == Synchronous || r.source.address != 0 || !e.mayGoEagerly(p, r.length) {
			return 0, e.writeOffer(p, r)
		}
		header = r.entry.header(kindEager, r.length)
	case answering:
		header = wire.Header{Kind: kindData, Tag: int32(r.partner)}
	}
	n, next := min(r.length-r.moved, p.pieceOf(r.length)), streaming
	if p.stream != nil && r.buffer.Shape == nil && r.length > p.maxFrame {
		p.stream.Lend(header, r.buffer.Data[:r.length])
		n, next = 0, lending
	} else {
		payload, ok := p.reservePart(n, r.moved, r.length)
		if !ok {
			return 0, false
		}
		if p.ring != nil && r.buffer.Shape == nil {
			p.ring.Fill(payload, r.buffer.Data[r.moved:][:n])
		} else {
			r.buffer.ReadAt(payload, r.moved)
		}
		p.link.Commit(header)
	}
	if r.phase == queued {
		p.credit -= r.length + envelopeCost
	}
	r.phase = next
	r.moved += n
	return n, true
}

func (p *peer) reservePart(size, at, length int) ([]byte, bool) {
	if p.ring != nil {
		return p.ring.ReservePart(size, at, length)
	}
	return p.stream.Reserve(size)
}

// leastPiece is the shortest frame that is worth its own trip through a ring.
const leastPiece = 4 << 10

// pieceOf cuts a message on a ring into four frames or, as it grows, sixteen, so that its two copies overlap.
func (p *peer) pieceOf(length int) int {
	if p.stream != nil {
		return p.maxFrame
	}
	return min(p.maxFrame, max(leastPiece, max(min(length/4, 4*leastPiece), length/16)&^(leastPiece-1)))
}

// writeOffer opens a rendezvous. A short synchronous send brings its data along.
func (e *Engine) writeOffer(p *peer, r *request) bool {
	kind, size := kindOffer, termsSize
	attach := size+r.length <= p.maxFrame && r.source.address == 0 && e.mayGoEagerly(p, r.length)
	if attach {
		kind, size = kindAttached, size+r.length
	}
	payload, ok := p.link.Reserve(size)
	if !ok {
		return false
	}
	e.handles.add(r)
	*termsIn(payload) = terms{send: r.id, place: r.source}
	if attach {
		r.buffer.ReadAt(payload[termsSize:], 0)
		p.credit -= r.length + envelopeCost
	}
	p.link.Commit(r.entry.header(kind, r.length))
	if r.phase = offered; r.source.address != 0 {
		p.lent++
	}
	return true
}

// accepted answers a receiver's call for the data.
func (e *Engine) accepted(t *terms, length int) {
	r := e.handles.get(t.send)
	if r.mode == Buffered {
		e.sendBuffer.used -= r.length - length
	}
	r.phase, r.partner, r.length = answering, t.receive, length
	r.err = nil // it is too late for a cancellation
	e.enqueue(r)
}

// sent ends a send whose offer was taken, even if it has asked for the offer back since.
func (e *Engine) sent(r *request) {
	r.err = nil
	e.complete(r, nil)
}

// pushStalled gives every peer with waiting frames another try.
func (e *Engine) pushStalled() (wrote bool) {
	for _, p := range e.stalled {
		wrote = e.push(p) || wrote
		p.stalled = len(p.replies) > 0 || p.backlog.count > 0
	}
	e.stalled = slices.DeleteFunc(e.stalled, func(p *peer) bool { return !p.stalled })
	return wrote
}

// sendToSelf needs no link. Only a synchronous send waits for its receive.
func (e *Engine) sendToSelf(r *request) {
	self := &e.peers[e.rank]
	receive := e.matchReceive(r.entry.envelope, r.length)
	if receive != nil && r.buffer.Shape == nil {
		e.fill(self, receive, r.buffer.Data)
		e.complete(r, nil)
		return
	}
	m := e.newMessage(r.entry.envelope, r.length)
	r.buffer.ReadAt(m.makeRoom(), 0)
	m.arrived, m.offer.send = r.length, 0
	if r.mode == Synchronous {
		e.handles.add(r)
		r.phase, m.offer.send = offered, r.id
	} else {
		e.complete(r, nil)
	}
	if receive != nil {
		e.deliver(m, receive)
	} else {
		e.keep(m)
	}
}
