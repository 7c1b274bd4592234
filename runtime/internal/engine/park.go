package engine

import "context"

// parkedList holds the requests whose goroutines have stopped polling. Of the goroutines that
// wait long for a request, one leads: it polls and sleeps for all, and a completion wakes only
// the goroutine that it concerns.
type parkedList struct {
	led        bool
	head, tail *request
}

// await waits until an operation is complete. It fails only if the job does.
func (e *Engine) await(ctx context.Context, h Handle) (err error) {
	const restsBeforeParking = 4
	w := Waiter{engine: e, ctx: ctx}
	leading := false
	if len(e.near) >= fewPeers || e.remote.network != nil {
		e.mu.Lock()
		w.awaited = h.r.awaitedPeer()
		e.mu.Unlock()
	}
	for h.Running() {
		if !leading && w.rests >= restsBeforeParking {
			leading = e.leadOrPark(&w, h)
		}
		if err = w.Pause(); err == nil {
			continue
		}
		if e.Err() != nil {
			break
		}
		h.Abandon(err)
		w.ctx, err = nil, nil
	}
	if leading {
		e.resign()
	}
	return err
}

func (r *request) awaitedPeer() *peer {
	if r.peer < 0 || r.peer == r.channel.Rank {
		return nil
	}
	return &r.engine.peers[r.channel.Group.Members()[r.peer]]
}

// leadOrPark returns true if the caller now leads. Otherwise it returns when there is a reason
// to look again.
func (e *Engine) leadOrPark(w *Waiter, h Handle) bool {
	r, list := h.r, &e.parked
	e.mu.Lock()
	if !list.led {
		list.led = true
		e.mu.Unlock()
		return true
	}
	if !h.Running() || r.parked {
		e.mu.Unlock()
		return false
	}
	if r.wake == nil {
		r.wake = make(chan struct{}, 1)
	}
	wake := r.wake
	r.parked, r.siblings.prev, r.siblings.next = true, list.tail, nil
	if list.tail == nil {
		list.head = r
	} else {
		list.tail.siblings.next = r
	}
	list.tail = r
	e.mu.Unlock()

	var cancelled <-chan struct{}
	if w.ctx != nil {
		cancelled = w.ctx.Done()
	}
	select {
	case <-wake:
	case <-cancelled:
		e.mu.Lock()
		if h.Running() && r.parked {
			e.unpark(r)
		}
		e.mu.Unlock()
		<-wake
	}
	if h.Running() {
		// The leader may have left, and the others depend on us to take over or pass that on.
		return e.tryLead()
	}
	e.passOn()
	return false
}

func (e *Engine) tryLead() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	leads := !e.parked.led
	e.parked.led = true
	return leads
}

func (e *Engine) resign() {
	e.mu.Lock()
	e.parked.led = false
	e.mu.Unlock()
	e.passOn()
}

// passOn wakes a parked goroutine to lead, if nobody does.
func (e *Engine) passOn() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.parked.led && e.parked.head != nil {
		e.unpark(e.parked.head)
	}
}

func (e *Engine) unpark(r *request) {
	prev, next := r.siblings.prev, r.siblings.next
	if prev == nil {
		e.parked.head = next
	} else {
		prev.siblings.next = next
	}
	if next == nil {
		e.parked.tail = prev
	} else {
		next.siblings.prev = prev
	}
	r.parked = false
	r.wake <- struct{}{}
	e.pacing.setCompany(companyRests)
}
