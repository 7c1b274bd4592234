package engine

import (
	"context"
	"sync/atomic"

	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/wire"
)

// The methods of this file are for a channel whose ranks all share memory.

// Ring wakes a rank of the channel after a change to shared memory that it may wait for.
func (c *Channel) Ring(rank int) { c.Engine.peers[c.Group.Members()[rank]].bell.Ring() }

// RingAll is Ring for every rank of the channel.
func (c *Channel) RingAll() {
	peers := c.Engine.peers
	for _, member := range c.Group.Members() {
		peers[member].bell.Ring()
	}
}

// AwaitCount waits until a counter in shared memory has reached goal.
func (c *Channel) AwaitCount(ctx context.Context, counter *atomic.Uint64, goal uint64) error {
	w := c.Waiter(ctx)
	for looks := min(c.Engine.pacing.burst.Load(), 4); ; {
		// A look at the counter costs far less than a poll, so several go to each.
		for range looks + 1 {
			if counter.Load() >= goal {
				return nil
			}
			kernel.Pause()
		}
		if err := w.Pause(); err != nil {
			return err
		}
	}
}

// Meet is a barrier on a counter in shared memory that starts at zero. The caller counts its
// meetings from 1.
func (c *Channel) Meet(ctx context.Context, arrivals *atomic.Uint64, meeting uint64) error {
	goal := meeting * uint64(c.Group.Size())
	if arrivals.Add(1) == goal {
		c.RingAll()
		return nil
	}
	return c.AwaitCount(ctx, arrivals, goal)
}

// Ring wakes this rank's own goroutines after a change that they may wait for.
func (e *Engine) Ring() { e.bell.Ring() }

// Knock sends a short note to the service of a neighbour, if nothing stands in its way. The caller
// holds the lock.
func (e *Engine) Knock(rank int, note []byte) bool {
	return e.peers[rank].ring.Send(wire.Header{Kind: kindNote}, note)
}
