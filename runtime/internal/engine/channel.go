package engine

import (
	"context"
	"math"

	"github.com/gobench/gobench/runtime/internal/group"
	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/shape"
)

// Channel is a space of messages among a group. Its methods take and return ranks in that
// group, and trust their arguments.
//
// A communicator has two channels, whose contexts differ in the lowest bit: one for its
// messages, and one for its collectives.
type Channel struct {
	Engine  *Engine
	Group   *group.Group
	Rank    int
	Context uint64
}

// CollectiveBit is set in the context of a communicator's channel for collectives.
const CollectiveBit = 1

// Apart returns a channel over the same ranks for signals and tasks alone. It outlives the failure
// of c's communicator.
func (c Channel) Apart() *Channel {
	c.Context = math.MaxUint64 &^ CollectiveBit
	return &c
}

// Mode says when a send is complete.
type Mode uint8

// The modes of a send.
const (
	Standard    Mode = iota // once its buffer may be reused
	Synchronous             // once it is matched as well
	Buffered                // at once
)

// Status describes a message.
type Status struct{ Source, Tag, Count int }

// NoStatus is what a send, or a receive from the null rank, reports.
var NoStatus = Status{Source: NullRank, Tag: AnyTag}

// Reduction combines a message with local data as it arrives.
type Reduction struct {
	Func kernel.Func
	// With is the other operand: the receive buffer itself, or memory apart from it.
	With []byte
	// IncomingFirst makes the message the left operand.
	IncomingFirst bool
}

func (c *Channel) pattern(from, tag int) envelope {
	if from != AnySource {
		from = c.Group.Members()[from]
	}
	return envelope{c.Context, int32(from), int32(tag)}
}

// Isend starts a send. The name op goes into its errors.
func (c *Channel) Isend(op string, src *shape.Buffer, to, tag int, mode Mode) Handle {
	c.Engine.mu.Lock()
	h := c.handle(c.send(op, src, to, tag, mode))
	if c.Engine.remote.network != nil && to != NullRank {
		c.Engine.sendUnlessInBurst(&c.Engine.peers[c.Group.Members()[to]], mode)
	}
	c.Engine.mu.Unlock()
	return h
}

// Send is Isend and Wait.
func (c *Channel) Send(ctx context.Context, op string, src *shape.Buffer, to, tag int, mode Mode) error {
	c.Engine.mu.Lock()
	r := c.send(op, src, to, tag, mode)
	c.Engine.flush()
	c.Engine.mu.Unlock()
	if r == nil {
		return nil
	}
	_, err := r.handle().Wait(ctx)
	return err
}

// Irecv starts a receive.
func (c *Channel) Irecv(op string, dst *shape.Buffer, from, tag int) Handle {
	c.Engine.mu.Lock()
	h := c.handle(c.receive(op, dst, from, tag, nil))
	c.Engine.Unlock()
	return h
}

// Fail wraps a cause in an error of this channel's rank.
func (c *Channel) Fail(op string, peer, tag int, cause error) error {
	return &Error{Op: op, Rank: c.Rank, Peer: peer, Tag: tag, Err: cause}
}
