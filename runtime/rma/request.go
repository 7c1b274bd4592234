package rma

import (
	"sync"

	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/mpi"
)

func completed(err error) mpi.Request {
	if err != nil {
		return mpi.Request(engine.Failed(err))
	}
	return mpi.Request(engine.Succeeded())
}

// fetching returns a request for the fetches from a rank so far, the last of which gave err.
func (w *window) fetching(op string, rank int, err error) mpi.Request {
	if err != nil || rank == mpi.NullRank || w.targets[rank].caller == nil {
		return completed(err)
	}
	t := &w.targets[rank]
	task := fetchTasks.Get().(*fetchTask)
	*task = fetchTask{t, t.lastFetch.Load()}
	return mpi.Request(w.channel.Start(op, task))
}

// fetchTask waits for the answer to a call.
type fetchTask struct {
	target *target
	call   uint64
}

var fetchTasks = sync.Pool{New: func() any { return new(fetchTask) }}

func (f *fetchTask) Advance(round *engine.Round) bool {
	if !f.target.caller.poll(f.call) {
		return false
	}
	round.Fail(f.target.takeMiss())
	*f = fetchTask{}
	fetchTasks.Put(f)
	return true
}
