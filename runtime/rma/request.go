package rma

import (
	"sync"
	"sync/atomic"

	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/mpi"
)

// completed returns the request of a transfer that needs no waiting for.
func (w *window) completed(err error) mpi.Request {
	if err != nil {
		return mpi.Request(engine.Failed(err))
	}
	return mpi.Request(w.channel.Succeeded())
}

// fetching is a transfer whose answer somebody waits for, apart from the epoch's others.
type fetching struct {
	target *target // nil for the null rank
	call   uint64
	missed atomic.Bool
}

var spareFetches = sync.Pool{New: func() any { return new(fetching) }}

func (w *window) startFetch(o order, dst, src []byte, opts []mpi.Option) (*fetching, error) {
	f := spareFetches.Get().(*fetching)
	o.missed = &f.missed
	if err := w.transfer(&o, dst, src, opts); err != nil {
		return nil, err
	}
	if o.rank != mpi.NullRank {
		f.target = &w.targets[o.rank]
		f.call = f.target.lastFetch.Load()
	}
	return f, nil
}

// finish recycles a complete fetch.
func (f *fetching) finish() error {
	err := takeMiss(&f.missed)
	f.target = nil
	spareFetches.Put(f)
	return err
}

// Advance implements [engine.Task].
func (f *fetching) Advance(round *engine.Round) bool {
	if f.target != nil && !f.target.answered(f.call) {
		return false
	}
	round.Fail(f.finish())
	return true
}

func (w *window) request(o order, dst, src []byte, opts []mpi.Option) mpi.Request {
	f, err := w.startFetch(o, dst, src, opts)
	if err != nil {
		return w.completed(err)
	}
	return mpi.Request(w.channel.Start(o.name, f))
}

// exchange fetches one element through buffers that need not outlive the call.
func (w *window) exchange(o order, dst, src []byte) error {
	scratch := engine.Borrow(len(dst) + len(src))
	result, operands := scratch.Bytes[:len(dst)], scratch.Bytes[len(dst):]
	clear(result)
	copy(operands, src)
	f, err := w.startFetch(o, result, operands, nil)
	if err != nil {
		return err
	}
	if f.target != nil {
		err = f.target.await(f.call)
	}
	if err == nil {
		err = f.finish()
	}
	if err != nil {
		return w.fail(o.name, o.rank, err)
	}
	copy(dst, result)
	scratch.Return()
	return nil
}
