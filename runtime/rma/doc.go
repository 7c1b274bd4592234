// Package rma is one-sided communication: a rank reads, writes and updates another's memory
// without a matching call there.
//
// Ranks expose memory together, as a [Window]. An origin then opens an [Epoch] on it, and
// transfers are methods of that epoch:
//
//	win, err := rma.Allocate[float64](world, n)
//	epoch, err := win.LockAll()
//	err = epoch.Accumulate(x, target, offset, mpi.Sum)
//	err = epoch.Flush(target)
//	err = epoch.Unlock()
//	err = win.Free()
//
// Offsets and lengths are in elements.
//
// # When a transfer starts and completes
//
// A transfer starts when it is called; none is held back until its epoch ends. It is complete at
// the origin, so that its buffers may be used again, after [Epoch.FlushLocal] or the Wait of its
// request. It is complete at the target as well after [Epoch.Flush] or [Epoch.Unlock], or
// once the target's Fence or Wait returns.
// Until then puts and gets are not ordered against each other or against updates.
//
// # Atomicity
//
// The updates (Accumulate, GetAccumulate, FetchOp, CompareAndSwap and Add) are atomic for each
// element against one another, from any rank and with any mix of operations. Those from one
// goroutine to one place are applied in order. Put, Get and plain loads and stores are not atomic.
//
// # Progress
//
// Operations in lock epochs finish while the target computes or sleeps, on every kind of window.
package rma
