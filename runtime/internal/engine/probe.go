package engine

import (
	"context"
	"errors"

	"github.com/gobench/gobench/runtime/internal/shape"
)

// Match is a message that a probe has found. Its Count is in bytes.
type Match struct {
	Status
	channel *Channel
	message *message // set if the probe took it off the queue
	uses    uint64   // of message, which tells a copy of this Match that it is stale
}

// Probe looks for a message, and with take set keeps other receives from matching it.
func (c *Channel) Probe(from, tag int, take bool) (match Match, found bool, err error) {
	match = Match{Status: NoStatus, channel: c}
	if from == NullRank {
		return match, true, nil
	}
	e := c.Engine
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.isRevoked(c.Context) {
		return match, false, ErrRevoked
	}
	entry := e.unexpected.findMessage(c.pattern(from, tag))
	if entry == nil {
		return match, false, nil
	}
	match.Status = Status{c.Group.Position(int(entry.source)), int(entry.tag), entry.item.length}
	if take {
		e.unexpected.remove(entry, true)
		match.message, match.uses = entry.item, entry.item.uses
	}
	return match, true, nil
}

// AwaitProbe repeats Probe until it finds a message.
func (c *Channel) AwaitProbe(ctx context.Context, from, tag int, take bool) (Match, error) {
	for w := c.Waiter(ctx); ; {
		match, found, err := c.Probe(from, tag, take)
		if err == nil && !found {
			err = w.Pause()
		}
		if found || err != nil {
			return match, err
		}
	}
}

var errReceived = errors.New("the message was received already")

// Irecv starts to receive a message that a probe took. It does so once.
func (m Match) Irecv(op string, dst *shape.Buffer) Handle {
	if m.Source == NullRank {
		return m.channel.Succeeded()
	}
	e := m.channel.Engine
	e.mu.Lock()
	defer e.Unlock()
	r := m.channel.newRequest(op, m.Source, m.Tag)
	if m.message.uses != m.uses {
		e.complete(r, errReceived)
		return r.handle()
	}
	r.receive, r.buffer = true, *dst
	r.matched(m.message.entry.envelope, m.message.length)
	e.deliver(m.message, r)
	return r.handle()
}
