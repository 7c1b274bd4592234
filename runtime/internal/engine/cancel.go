package engine

import "github.com/gobench/gobench/runtime/internal/wire"

// Cancel ends a receive that is not matched yet, and reports whether it did.
func (h Handle) Cancel() bool {
	if !h.Running() {
		return false
	}
	e := h.r.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	if !h.Running() || h.r.phase != posted {
		return false
	}
	e.cancel(h.r, ErrCancelled)
	return true
}

// Abandon asks an operation to end with cause. One that is matched runs to its end instead, and
// a collective takes its communicator with it. Either way it must still be waited for.
func (h Handle) Abandon(cause error) {
	if !h.Running() {
		return
	}
	e := h.r.engine
	e.mu.Lock()
	defer e.Unlock()
	if h.Running() {
		e.cancel(h.r, cause)
	}
}

func (e *Engine) cancel(r *request, cause error) {
	p := r.from
	switch r.phase {
	case posted:
		e.posted.remove(&r.entry, false)
		e.complete(r, cause)
	case queued:
		p.backlog.remove(r)
		e.complete(r, cause)
	case offered:
		r.phase, r.err = withdrawing, cause
		if p.link == nil {
			e.withdraw(p, r.id)
		} else {
			e.reply(p, frame{wire.Header{Kind: kindCancel}, terms{send: r.id}})
		}
	case running:
		if r.channel.Context&CollectiveBit != 0 {
			r.task.fail(cause)
		}
	}
}

// withdraw answers a sender that wants its offer back.
func (e *Engine) withdraw(p *peer, send uint32) {
	if m := p.offers[send]; m != nil && m.entry.where != unqueued {
		e.discard(m)
	}
}

// discard drops unexpected messages, and tells the senders that wait for them.
func (e *Engine) discard(messages ...*message) {
	for _, m := range messages {
		p := &e.peers[m.entry.source]
		e.unexpected.remove(&m.entry, true)
		switch {
		case m.offer.send != 0 && p.link == nil:
			e.withdrawn(e.handles.get(m.offer.send))
		case m.offer.send != 0:
			e.reply(p, frame{wire.Header{Kind: kindWithdrawn}, terms{send: m.offer.send}})
		case p.keeping == m:
			p.keeping = nil
		}
		e.drop(m)
	}
}

func (e *Engine) withdrawn(r *request) {
	if r.phase == withdrawing {
		e.complete(r, r.err)
	} else {
		e.complete(r, ErrRevoked)
	}
}

// Revoke fails the channel's communicator on all of its ranks: unmatched operations end with
// ErrRevoked, and so do later ones.
func (c *Channel) Revoke() {
	c.Engine.mu.Lock()
	defer c.Engine.Unlock()
	c.revoke()
}

func (c *Channel) revoke() {
	e := c.Engine
	if e.isRevoked(c.Context) {
		return
	}
	for _, member := range c.Group.Members() {
		if member != e.rank {
			e.reply(&e.peers[member], frame{Header: wire.Header{Kind: kindRevoke, Context: c.Context}})
		}
	}
	e.markRevoked(c.Context)
}

// Revoked reports whether the channel's communicator has failed.
func (c *Channel) Revoked() bool { return c.Engine.anyRevoked.Load() && c.lookUpRevoked() }

func (c *Channel) lookUpRevoked() bool {
	c.Engine.mu.Lock()
	defer c.Engine.mu.Unlock()
	return c.Engine.isRevoked(c.Context)
}

func (e *Engine) isRevoked(context uint64) bool {
	_, revoked := e.revoked[context|CollectiveBit]
	return revoked
}

func (e *Engine) markRevoked(context uint64) {
	context |= CollectiveBit
	if e.revoked == nil {
		e.revoked = map[uint64]struct{}{}
	}
	e.revoked[context] = struct{}{}
	e.anyRevoked.Store(true)
	for _, r := range e.posted.where(false, func(r *entry[request]) bool { return r.context|CollectiveBit == context }) {
		e.cancel(r, ErrRevoked)
	}
	e.discard(e.unexpected.where(true, func(m *entry[message]) bool { return m.context|CollectiveBit == context })...)
	e.bell.Ring()
}
