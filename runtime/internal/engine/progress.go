package engine

import (
	"time"

	"github.com/gobench/gobench/runtime/internal/wire"
)

// Nudge does whatever work there is now, for a program that polls in a loop. If there is none, it
// lets the goroutines and ranks run that the program may be waiting for. It fails if the job has.
func (e *Engine) Nudge() error {
	if !e.poll(nil, true) {
		e.giveWayInLoop()
	}
	return e.Err()
}

// poll makes progress unless another goroutine is at it, and reports whether there was any.
func (e *Engine) poll(awaited *peer, thorough bool) bool {
	if !e.mu.TryLock() {
		return false
	}
	worked := e.progress(awaited, thorough)
	e.mu.Unlock()
	return worked
}

// fewPeers is how many rings can be polled as cheaply as one.
const fewPeers = 8

// progress looks at the awaited peer, which may be nil. Unless it is thorough, it looks only now
// and then at what is costly to look at: many rings, or sockets beside rings.
func (e *Engine) progress(awaited *peer, thorough bool) (worked bool) {
	const sweepPeriod = 8
	e.polls++
	thorough = thorough || e.polls%sweepPeriod == 0
	if thorough || awaited == nil || len(e.near) < fewPeers {
		for _, p := range e.near {
			worked = p.ring.Arrived() && e.drain(p) || worked
		}
	} else if awaited.stream == nil {
		worked = e.drain(awaited)
	}
	if e.remote.network != nil && (thorough || len(e.near) == 0 || awaited != nil && awaited.stream != nil) {
		worked = e.readStreams() || worked
	}
	if e.copying.count > 0 {
		e.copyNext()
		worked = true
	} else if e.chores.count > 0 {
		e.doChore()
		worked = true
	}
	if len(e.ready)+len(e.failing) > 0 && e.advanceTasks() {
		worked = true
	}
	if len(e.stalled) > 0 && e.pushStalled() {
		worked = true
	}
	if e.service != nil && e.service.Serve() {
		worked = true
	}
	return e.remote.network != nil && e.remote.network.Flush() || worked
}

// readFrom handles what one peer has sent.
func (e *Engine) readFrom(p *peer) bool {
	if p.stream != nil {
		return e.readStreams()
	}
	return e.drain(p)
}

// drain handles the frames in a neighbour's ring. It stops once the last posted receive is
// matched: what follows is cheaper to take when its receive has come.
func (e *Engine) drain(p *peer) bool {
	const most = 64
	count := 0
	for ring := p.ring; count < most && ring.Arrived(); {
		header, payload := ring.Peek()
		received := e.deliverShort(p, header, payload) || e.handle(p, header, payload)
		ring.Release()
		if count++; received && e.posted.count == 0 && p.filling == nil {
			break
		}
	}
	if count > 0 {
		e.bell.Ring() // another goroutine may sleep on what deliverShort completed
	}
	return count > 0
}

// handle acts on one frame, and reports whether that went to a receive.
func (e *Engine) handle(p *peer, header *wire.Header, payload []byte) bool {
	switch header.Kind {
	case kindEager, kindOffer, kindAttached:
		return e.arrive(p, header, payload)
	case kindData:
		e.fill(p, e.handles.get(uint32(header.Tag)), payload)
		return true
	case kindMore:
		if r := p.filling; r != nil {
			if p.stream == nil {
				e.fillFromRing(p, r, payload)
			} else {
				e.fill(p, r, payload)
			}
			return true
		}
		if p.keeping != nil { // nil if the message was discarded
			p.keepMore(p.keeping, payload)
		}
	case kindAccept:
		e.accepted(termsIn(payload), int(header.Length))
	case kindShare:
		e.share(p, header, termsIn(payload))
	case kindShared:
		e.shareDone(termsIn(payload), header.Length > 0)
	case kindTaken:
		e.sent(e.handles.get(termsIn(payload).send))
	case kindCancel:
		e.withdraw(p, termsIn(payload).send)
	case kindWithdrawn:
		e.withdrawn(e.handles.get(termsIn(payload).send))
	case kindRevoke:
		e.markRevoked(header.Context)
	case kindNote:
		e.takeNote(p, payload)
	case kindCredit:
		p.credit += int(header.Length)
	}
	return false
}

// attend makes progress for a rank that computes, or is blocked elsewhere, so that its peers'
// operations finish without it. It runs on a timer: a goroutine in a futex would hold on to the
// only processor of a rank that is bound to one core.
func (e *Engine) attend() {
	const busyPeriod, linger = time.Millisecond, 100 * time.Microsecond
	idlePeriod := min(100, 5*time.Duration(e.pacing.crowding)) * time.Millisecond
	timer := time.NewTimer(idlePeriod)
	defer timer.Stop()
	var seen uint32 // the count of polls after our last one
	for period := idlePeriod; ; timer.Reset(period) {
		select {
		case <-e.closed:
			return
		case <-timer.C:
		}
		period = min(2*period, idlePeriod)
		for deadline := time.Now(); e.mu.TryLock(); {
			unattended := e.polls == seen
			if unattended && e.progress(nil, true) {
				period, deadline = busyPeriod, time.Now().Add(linger)
			}
			seen = e.polls
			e.mu.Unlock()
			if !unattended || time.Now().After(deadline) {
				break
			}
		}
	}
}
