package shm

import (
	"sync/atomic"
	"time"

	"github.com/gobench/gobench/runtime/internal/sys"
)

// Bell wakes a sleeping rank. The rank arms it, looks for work once more, and sleeps; whoever
// gives the rank work rings it afterwards.
//
// Ringers spare themselves a fence between their store and Ring, so Ring may miss a bell that
// is armed while the store is still on its way. The sleeper makes up for that: it polls for a
// while after arming, and never sleeps without a timeout.
type Bell struct {
	state atomic.Uint32 // odd while armed
	pipe  sys.FileID    // set if the owner sleeps on sockets too
	_     [2*LineSize - 24]byte
}

// Ring wakes the owner if it sleeps or is about to.
func (b *Bell) Ring() {
	if b.state.Load()&1 != 0 {
		b.wake()
	}
}

func (b *Bell) wake() {
	if state := b.state.Load(); state&1 != 0 && b.state.CompareAndSwap(state, state+1) {
		if b.pipe.PID != 0 {
			sys.Poke(b.pipe)
		} else {
			sys.Wake(&b.state)
		}
	}
}

// UsePipe makes Ring poke a pipe, and must come before the first Arm.
func (b *Bell) UsePipe(pipe *sys.Pipe) { b.pipe = pipe.ID }

// Arm announces a sleep, and returns the ticket for it.
func (b *Bell) Arm() uint32 { return b.state.Or(1) | 1 }

// Disarm is a Ring by the owner, who is awake already.
func (b *Bell) Disarm(ticket uint32) { b.state.CompareAndSwap(ticket, ticket+1) }

// Rung reports whether the bell rang since the ticket was given.
func (b *Bell) Rung(ticket uint32) bool { return b.state.Load() != ticket }

// Sleep waits for Ring. One goroutine may call it at a time.
func (b *Bell) Sleep(ticket uint32, timeout time.Duration) { sys.Sleep(&b.state, ticket, timeout) }
