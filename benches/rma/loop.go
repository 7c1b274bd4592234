package rma

import (
	"sync/atomic"
	"time"

	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/rma"
)

// A step can cost a few nanoseconds, so the loop must not choose its operation
// and its sync mode as it runs. Both are type parameters instead: arrays that
// differ only in length. Go compiles a function once for each such type, with
// len a constant, and so keeps only the chosen arm of each switch.
type choice interface {
	[1]struct{} | [2]struct{} | [3]struct{} | [4]struct{} | [5]struct{} | [6]struct{} | [7]struct{} | [8]struct{}
}

type (
	opPut            = [1]struct{}
	opGet            = [2]struct{}
	opAccumulate     = [3]struct{}
	opGetAccumulate  = [4]struct{}
	opFetchOp        = [5]struct{}
	opCompareAndSwap = [6]struct{}
	opPutLayout      = [7]struct{}
	opPutPieces      = [8]struct{}

	byLock       = [1]struct{}
	byLockAll    = [2]struct{}
	byFlush      = [3]struct{}
	byFlushLocal = [4]struct{}
	byFence      = [5]struct{}
	byPSCW       = [6]struct{}

	oneOp   = [1]struct{}
	manyOps = [2]struct{}
)

// busyStep is how long a busy target computes between its calls, where the sync mode needs calls from it.
const busyStep = 10 * time.Microsecond

// measure times an operation under the point's sync mode.
func measure[Op choice, T harness.Number](t *transfer[T]) {
	switch t.b.Sync {
	case "lock":
		measurePassive[Op, byLock](t)
	case "lock_all":
		measurePassive[Op, byLockAll](t)
	case "flush":
		measurePassive[Op, byFlush](t)
	case "flush_local":
		measurePassive[Op, byFlushLocal](t)
	case "fence":
		measureActive[Op, byFence](t, t.joinFences)
	case "pscw":
		measureActive[Op, byPSCW](t, t.postAndWait)
	}
}

func measurePassive[Op, Sync choice, T harness.Number](t *transfer[T]) {
	others := t.b.Idle
	if t.b.BusyTarget == results.Yes {
		others = t.computeThroughBatches()
	}
	measureActive[Op, Sync](t, others)
}

// measureActive gives origins their loop, and all other ranks the one in others.
func measureActive[Op, Sync choice, T harness.Number](t *transfer[T], others func()) {
	switch {
	case !t.origin:
		t.b.Measure(others)
	case t.ops == 1:
		t.b.Measure(func() { originLoop[Op, Sync, oneOp](t) })
	default:
		t.b.Measure(func() { originLoop[Op, Sync, manyOps](t) })
	}
}

func originLoop[Op, Sync, Ops choice, T harness.Number](t *transfer[T]) {
	var (
		op    Op
		sync  Sync
		ops   Ops
		epoch rma.Epoch[T]
		step  T
	)
	b, win, peer := t.b, t.win, t.peer
	peerGroup := harness.Must(b.World.Group().Include(peer))
	switch len(sync) {
	case len(byFlush{}), len(byFlushLocal{}):
		epoch = harness.Must(win.LockAll())
	case len(byFence{}):
		epoch = harness.Must(win.Fence())
	}

	for b.Loop() {
		switch len(sync) {
		case len(byLock{}):
			epoch = harness.Must(win.Lock(peer, rma.Exclusive))
		case len(byLockAll{}):
			epoch = harness.Must(win.LockAll())
		case len(byPSCW{}):
			if t.target {
				harness.Check(win.Post(peerGroup))
			}
			epoch = harness.Must(win.Start(peerGroup))
		}

		for i, at := 1, 0; ; i, at = i+1, at+t.count {
			end, offset := at+t.count, t.base+at
			switch len(op) {
			case len(opPut{}):
				harness.Check(epoch.Put(t.src[at:end], peer, offset))
			case len(opGet{}):
				harness.Check(epoch.Get(t.dst[at:end], peer, offset))
			case len(opAccumulate{}):
				harness.Check(epoch.Accumulate(t.src[at:end], peer, offset, t.sum))
			case len(opGetAccumulate{}):
				harness.Check(epoch.GetAccumulate(t.dst[at:end], t.src[at:end], peer, offset, t.sum))
			case len(opFetchOp{}):
				t.dst[at] = harness.Must(epoch.FetchOp(t.src[at], peer, offset, t.sum))
			case len(opCompareAndSwap{}):
				t.dst[at] = harness.Must(epoch.CompareAndSwap(step*t.src[at], (step+1)*t.src[at], peer, offset))
			case len(opPutLayout{}):
				harness.Check(epoch.Put(t.src[at:end], peer, offset, t.layouts...))
			case len(opPutPieces{}):
				for piece := at; piece < end; piece += 2 {
					harness.Check(epoch.Put(t.src[piece:piece+1], peer, t.base+piece))
				}
			}
			if len(ops) == len(oneOp{}) || i == t.ops {
				break
			}
		}
		step++

		switch len(sync) {
		case len(byLock{}), len(byLockAll{}):
			harness.Check(epoch.Unlock())
		case len(byFlush{}):
			harness.Check(epoch.Flush(peer))
		case len(byFlushLocal{}):
			harness.Check(epoch.FlushLocal(peer))
		case len(byFence{}):
			epoch = harness.Must(win.Fence())
		case len(byPSCW{}):
			harness.Check(epoch.Complete())
			if t.target {
				harness.Check(win.Wait())
			}
		}
	}

	if len(sync) == len(byFlush{}) || len(sync) == len(byFlushLocal{}) {
		harness.Check(epoch.Unlock())
	}
}

func (t *transfer[T]) joinFences() {
	b, win, busy := t.b, t.win, t.target && t.b.BusyTarget == results.Yes
	harness.Must(win.Fence())
	for b.Loop() {
		if busy {
			harness.Compute(busyStep)
		}
		harness.Must(win.Fence())
	}
}

func (t *transfer[T]) postAndWait() {
	b, win, busy := t.b, t.win, t.b.BusyTarget == results.Yes
	if !t.target {
		b.Idle()
		return
	}
	origin := harness.Must(b.World.Group().Include(t.peer))
	for b.Loop() {
		harness.Check(win.Post(origin))
		if busy {
			harness.Compute(busyStep)
		}
		harness.Check(win.Wait())
	}
}

// computeThroughBatches returns the loop of a passive target that stays out of
// the library from the start of each batch until the origin has finished it.
func (t *transfer[T]) computeThroughBatches() (others func()) {
	finished := harness.SharedWord(t.b)
	if t.origin {
		t.b.AfterBatch = func() { atomic.StoreInt64(finished, 1) }
	}
	if !t.target {
		return t.b.Idle
	}
	return func() {
		for range t.b.Batches() {
			for atomic.LoadInt64(finished) == 0 {
				harness.Compute(time.Microsecond)
			}
			atomic.StoreInt64(finished, 0)
		}
	}
}
