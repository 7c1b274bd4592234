package engine

import (
	"context"
	"sync/atomic"
)

// The methods of this file are for a channel whose ranks all share memory.

// Ring wakes a rank of the channel after a change to shared memory that it may wait for.
func (c *Channel) Ring(rank int) { c.Engine.Neighbour(c.Group.Members()[rank]).Bell().Ring() }

// RingAll is Ring for every rank of the channel.
func (c *Channel) RingAll() {
	for _, member := range c.Group.Members() {
		c.Engine.Neighbour(member).Bell().Ring()
	}
}

// AwaitCount waits until a counter in shared memory has reached goal.
func (c *Channel) AwaitCount(ctx context.Context, counter *atomic.Uint64, goal uint64) error {
	for w := c.Waiter(ctx); counter.Load() < goal; {
		if err := w.Pause(); err != nil {
			return err
		}
	}
	return nil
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
