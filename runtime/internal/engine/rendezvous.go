package engine

import (
	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/shm"
	"github.com/gobench/gobench/runtime/internal/sys"
	"github.com/gobench/gobench/runtime/internal/wire"
)

// takeOffer chooses how the data of a matched offer moves. A single copy needs nothing more from
// the sender, which is offered half of the work and gets it only if it claims it in time.
func (e *Engine) takeOffer(p *peer, r *request, offer *terms) {
	r.from, r.partner, r.source, r.length, r.shared, r.broken = p, offer.send, offer.place, r.wanted, 0, false
	r.uncached = p.ring != nil && e.outlastsCache(r)
	switch {
	case r.length == 0:
		e.settle(r)
	case e.copiesDirectly(r):
		r.phase = copying
		e.copying.push(r)
	default:
		e.accept(r)
	}
}

func (e *Engine) copiesDirectly(r *request) bool {
	if r.source.shared != 0 {
		return r.from.neighbour.View(r.source.shared, r.length) != nil
	}
	return r.source.address != 0 && r.from.neighbour.Reachable() && !e.prefersRing(r)
}

// plain reports whether a receive's data is simply copied to one place.
func (r *request) plain() bool { return r.buffer.Shape == nil && r.reduction == nil }

// accept asks for the whole message through the link.
func (e *Engine) accept(r *request) {
	e.handles.add(r)
	r.phase, r.moved = streaming, 0
	e.reply(r.from, frame{wire.Header{Kind: kindAccept, Length: int64(r.length)}, terms{send: r.partner, receive: r.id}})
}

func (e *Engine) taken(p *peer, send uint32) {
	if p.link == nil {
		e.sent(e.handles.get(send))
		return
	}
	e.reply(p, frame{wire.Header{Kind: kindTaken}, terms{send: send}})
}

// copyNext does one stride of the oldest single copy.
func (e *Engine) copyNext() {
	r := e.copying.first()
	start := r.moved
	end := min(r.length, start+e.limits.Stride)
	if !r.broken {
		e.copyRange(r, start, end)
	}
	if r.moved = end; end == r.length || r.broken {
		e.copying.pop()
		r.moved = r.length
		e.settle(r)
	}
}

func (e *Engine) copyRange(r *request, start, end int) {
	p := r.from
	dst := place{sys.Address(r.buffer.Data), e.host.Heap.Locate(r.buffer.Data)}
	if !e.splits(r, dst, end-start) {
		r.pull(start, end)
		return
	}
	if start == 0 {
		e.Carry(r.buffer.Data[:r.length])
	}
	// The lower rank takes the first half whichever way the data goes, so that buffers which serve
	// in both directions do not change caches.
	middle := start + (end-start)/2&^(shm.LineSize-1)
	own, theirs := [2]int{start, middle}, [2]int{middle, end}
	if e.chores.count > 0 { // this rank has its hands full
		own, theirs = [2]int{}, [2]int{start, end}
	} else if e.rank > p.rank {
		own, theirs = theirs, own
	}
	e.handles.add(r)
	p.offered++
	var uncached int32
	if r.uncached {
		uncached = 1
	}
	e.reply(p, frame{
		wire.Header{Kind: kindShare, Tag: uncached, Context: p.offered, Length: int64(theirs[1] - theirs[0])},
		terms{r.partner, r.id, dst, int64(theirs[0])},
	})
	r.pull(own[0], own[1])
	for done := 0; done < end-start && e.chores.count > 0; {
		done += e.doChore()
	}
	if p.ring.Offered().Move(p.offered-1, p.offered) {
		r.pull(theirs[0], theirs[1])
	} else {
		r.shared++
	}
}

// splits reports whether the sender's help is worth asking for. It is not while the sender has
// messages of ours to copy.
func (e *Engine) splits(r *request, dst place, n int) bool {
	if !r.plain() || e.Crowded() || n < e.limits.Split || r.from.lent > 0 {
		return false
	}
	return dst.shared != 0 || r.from.neighbour.Reachable() && (r.source.shared == 0 || n >= e.limits.SingleCopy)
}

func (r *request) pull(start, end int) {
	neighbour := r.from.neighbour
	switch {
	case start == end:
	case r.source.shared != 0:
		r.store(neighbour.View(r.source.shared.Add(start), end-start), start)
	case r.plain():
		r.broken = neighbour.Read(r.buffer.Data[start:end], r.source.span(start, end-start)) != nil || r.broken
	default:
		r.pullAndReduce(start, end)
	}
}

// pullAndReduce goes through a buffer that stays in the cache. What it has reduced cannot be done
// again, so after a refusal the link's data is passed over up to there.
func (r *request) pullAndReduce(start, end int) {
	const cached = 128 << 10
	staging := Borrow(min(cached, end-start))
	defer staging.Return()
	for ; start < end && !r.broken; start = r.reduced {
		piece := staging.Bytes[:min(cached, end-start)]
		if r.broken = r.from.neighbour.Read(piece, r.source.span(start, len(piece))) != nil; !r.broken {
			r.store(piece, start)
			r.reduced = start + len(piece)
		}
	}
}

func (p place) span(offset, n int) sys.Span {
	return sys.Span{Address: p.address + uintptr(offset), Len: n, Count: 1}
}

// settle ends a single copy once neither side is at work on it.
func (e *Engine) settle(r *request) {
	switch {
	case r.moved < r.length || r.shared > 0:
	case r.broken:
		e.accept(r)
	default:
		e.taken(r.from, r.partner)
		e.complete(r, nil)
	}
}

// share does the sender's half of a stride, unless the receiver has done it meanwhile.
func (e *Engine) share(p *peer, header *wire.Header, t *terms) {
	if ticket := header.Context; e.chores.count > 0 || !p.ring.Asked().Move(ticket-1, ticket) {
		return
	}
	offset, n := int(t.offset), int(header.Length)
	src := e.handles.get(t.send).buffer.Data[offset:][:n]
	var view []byte
	if t.shared != 0 {
		view = p.neighbour.View(t.shared.Add(offset), n)
	}
	switch {
	case view == nil:
		if _, err := p.neighbour.Write(t.span(offset, n), src); err != nil {
			n = 0
		}
	case header.Tag != 0:
		kernel.CopyStream(view, src)
	default:
		kernel.Copy(view, src)
	}
	e.reply(p, frame{wire.Header{Kind: kindShared, Length: int64(n)}, terms{receive: t.receive}})
}

func (e *Engine) shareDone(t *terms, written bool) {
	r := e.handles.get(t.receive)
	r.shared--
	r.broken = r.broken || !written
	e.settle(r)
}
