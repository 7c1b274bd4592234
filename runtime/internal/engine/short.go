package engine

import (
	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/wire"
)

// A short message within a host costs little more than the calls that it passes through. So the
// commonest case, one frame between plain buffers with nothing queued in its way, has the paths of
// this file. Each reports false, having done nothing, if the general one must take over.

func (e *Engine) sendShort(p *peer, context uint64, tag int, data []byte) bool {
	n := len(data)
	if n > p.shortLimit || n+envelopeCost > p.credit || p.stalled || e.anyRevoked.Load() ||
		!p.ring.Send(wire.Header{Kind: kindEager, Tag: int32(tag), Context: context, Length: int64(n)}, data) {
		return false
	}
	p.credit -= n + envelopeCost
	return true
}

// setShortLimits works out the longest message for sendShort, which no other mechanism could suit.
func (e *Engine) setShortLimits() {
	for i := range e.peers {
		p := &e.peers[i]
		if p.shortLimit = -1; p.ring != nil {
			p.shortLimit = min(p.maxFrame, e.limits.Eager, e.limits.SharedEager)
		}
	}
}

// SendShort is the short path of a standard Send to a rank of the channel.
func (c *Channel) SendShort(data []byte, to, tag int) bool {
	e := c.Engine
	e.mu.Lock()
	sent := e.sendShort(&e.peers[c.Group.Members()[to]], c.Context, tag, data)
	e.mu.Unlock()
	return sent
}

// IsendShort is that of Isend.
func (c *Channel) IsendShort(data []byte, to, tag int) (h Handle, sent bool) {
	e := c.Engine
	e.mu.Lock()
	if sent = e.sendShort(&e.peers[c.Group.Members()[to]], c.Context, tag, data); sent {
		h = e.succeeded()
	}
	e.mu.Unlock()
	return h, sent
}

// RecvShort takes a rank's next frame straight from its ring, if that comes soon and is a whole
// message for this receive. With both queues empty nothing else can match first.
func (c *Channel) RecvShort(dst []byte, elem, from, tag int) (n int, received bool) {
	e := c.Engine
	p := &e.peers[c.Group.Members()[from]]
	ring := p.ring
	if ring == nil {
		return 0, false
	}
	e.mu.Lock()
	if e.remote.network != nil {
		e.flush()
	}
	if e.posted.count+e.unexpected.count+len(e.stalled)+e.copying.count+e.chores.count == 0 && !e.anyRevoked.Load() {
		for patience := e.pacing.burst.Load(); !ring.Arrived() && patience > 0; patience-- {
			continue
		}
		header, payload := ring.Peek()
		n = len(payload)
		received = header != nil && header.Kind == kindEager && header.Context == c.Context && int(header.Tag) == tag &&
			int(header.Length) == n && (n == len(dst) || n < len(dst) && n%elem == 0)
		if received {
			kernel.CopyShort(dst, payload)
			ring.Release()
			e.repay(p, n)
		}
	}
	e.mu.Unlock()
	return n, received
}

// IrecvShort posts a receive from a rank of the channel, if no message waits.
func (c *Channel) IrecvShort(op string, dst []byte, elem, from, tag int) (h Handle, posted bool) {
	e := c.Engine
	e.mu.Lock()
	if posted = e.unexpected.count == 0 && !e.anyRevoked.Load(); posted {
		r := e.spareRequest()
		r.describe(c, op, from, tag)
		r.receive, r.buffer.Data, r.buffer.Shape, r.buffer.Elem = true, dst, nil, elem
		e.post(r, c.Context, int32(c.Group.Members()[from]), int32(tag))
		h = r.handle()
	}
	e.mu.Unlock()
	return h, posted
}

// deliverShort gives a whole message to the oldest receive, if that accepts it and has room.
func (e *Engine) deliverShort(p *peer, header *wire.Header, payload []byte) bool {
	oldest, n := e.posted.recent.head, len(payload)
	if oldest == nil || e.posted.indexed > 0 || header.Kind != kindEager || int(header.Length) != n ||
		!oldest.accepts(envelope{header.Context, int32(p.rank), header.Tag}) {
		return false
	}
	r := oldest.item
	if len(r.buffer.Data) < n || !r.plain() {
		return false
	}
	kernel.CopyShort(r.buffer.Data, payload)
	e.posted.removeOldest()
	if r.tag, r.wanted = int(header.Tag), n; r.peer == AnySource {
		r.peer = r.channel.Group.Position(p.rank)
	}
	if r.parent != nil || r.parked {
		e.complete(r, nil)
	} else {
		r.phase = idle
		kernel.Publish64(&r.state, r.state.Load()|1)
	}
	e.repay(p, n)
	return true
}
