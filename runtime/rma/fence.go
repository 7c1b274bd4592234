package rma

import (
	"cmp"
	"context"
	"errors"

	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/mpi"
)

// Fence completes every rank's transfers since the last fence, and opens the next epoch, on all
// ranks. It is collective. An epoch in which no rank makes a transfer needs no closing.
func (w *Window[T]) Fence() (Epoch[T], error) {
	id, err := w.fence()
	if err != nil {
		return Epoch[T]{}, w.fail("Fence", engine.Absent, err)
	}
	return Epoch[T]{&w.window, id}, nil
}

func (w *window) fence() (epochID, error) {
	w.mu.Lock()
	if err := w.checkClosed(); err != nil {
		w.mu.Unlock()
		return 0, err
	}
	id := w.newEpoch(fenceEpoch, 0)
	publish(&w.open, id|untouched)
	kernel.Publish32(&w.meeting, 1)
	w.mu.Unlock()
	err := w.meet(false)
	if errors.Is(err, errUnlikeMeeting) {
		w.freed.Store(true)
		publish(&w.open, 0)
	}
	kernel.Publish32(&w.meeting, 0)
	return id, err
}

// meet completes this rank's transfers, and waits until all ranks have done so. It is the work of
// Fence, and of Free if the rank is leaving.
func (w *window) meet(leaving bool) (err error) {
	w.meetings++
	var missed error
	if !w.direct {
		missed = w.flushNear()
	}
	if w.spansHosts() {
		if err = w.meetFar(leaving); errors.Is(err, ErrRange) {
			missed, err = err, nil
		} else if err != nil && !errors.Is(err, errUnlikeMeeting) {
			return err
		}
	}
	err = cmp.Or(w.meetNear(leaving), err)
	if w.spansHosts() {
		w.met.Store(w.meetings)
		w.channel.Engine.Ring()
	}
	return cmp.Or(err, missed)
}

func (w *window) spansHosts() bool { return w.near != w.channel }

func (w *window) meetNear(leaving bool) error {
	shared := w.control.meetings
	if leaving {
		shared.lastMeeting.CompareAndSwap(0, w.meetings)
		shared.leavers.Add(1)
	}
	if err := w.near.Meet(context.Background(), &shared.arrivals, w.meetings); err != nil {
		return err
	}
	if last := shared.lastMeeting.Load(); last == 0 || last > w.meetings || leaving && shared.leavers.Load() == uint64(w.near.Group.Size()) {
		return nil
	}
	return errUnlikeMeeting
}

// mostMarkedRanks is the largest window in which each rank tells every far one that it has come to
// a meeting. That takes one trip, as the marker follows the transfers. In larger ones the ranks
// flush and then meet by a collective.
const mostMarkedRanks = 16

func (w *window) meetFar(leaving bool) error {
	if w.meetingComm == nil {
		return w.meetByMarkers(leaving)
	}
	missed := w.flushAll(false)
	leavers := w.leavers[:]
	if leavers[0] = 0; leaving {
		leavers[0] = 1
	}
	if err := mpi.Allreduce(w.meetingComm, leavers, leavers, mpi.Sum); err != nil {
		return err
	}
	if leavers[0]%len(w.targets) != 0 {
		return errUnlikeMeeting
	}
	return missed
}

func (w *window) meetByMarkers(leaving bool) (result error) {
	marker := note{kind: markFence}
	if leaving {
		marker.kind = markFree
	}
	w.eachFar(func(f *far) {
		if w.kind == KindDynamic { // only an answer tells of a detached region
			f.askIfDirty()
		}
		f.tell(marker)
	})
	for i := range w.targets {
		f := w.targets[i].far
		if f == nil {
			continue
		}
		if err := w.channel.AwaitCount(context.Background(), &f.markers, w.meetings); err != nil {
			return err
		}
		if err := f.target.await(f.target.lastCall.Load()); err != nil {
			return err
		}
		if result = cmp.Or(result, takeMiss(&f.target.missed)); (f.leftAt.Load() == w.meetings) != leaving {
			result = errUnlikeMeeting
		}
	}
	return result
}
