package engine

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gobench/gobench/runtime/internal/kernel"
)

const (
	// longBurst is how many polls go between two rests on a core of one's own: a few microseconds.
	longBurst = 128
	// yieldAfter is when a rank with a core of its own starts to offer it to others.
	yieldAfter = 50 * time.Microsecond
	// sleepAfter is when a rank gives up polling.
	sleepAfter = time.Millisecond
	// gracePolls follow the arming of the bell; see [shm.Bell].
	gracePolls = 32
	// longestSleep bounds the cost of a ring that was missed.
	longestSleep = 50 * time.Millisecond
	// companyRests is for how many rests a rank assumes that goroutines seen waiting still are.
	companyRests = 16
)

// pacing is what the waiters of one rank share.
type pacing struct {
	crowding   int
	oneProcess bool
	burst      atomic.Int32  // polls between two rests
	turns      atomic.Uint32 // rests of all waiters
	company    atomic.Int32
	// lastRest is when a waiter last had nothing to do, and cpuTime what the rank had used by cpuReadAt.
	lastRest, cpuReadAt, cpuTime atomic.Int64
	idlePolls                    atomic.Uint32

	mu      sync.Mutex
	asleep  bool // one goroutine sleeps on the bell for all
	woken   sync.Cond
	soleCPU bool
}

func (p *pacing) init(config Config) {
	p.crowding, p.oneProcess = max(config.Crowding, 1), config.OneProcess
	p.woken.L = &p.mu
	p.soleCPU = runtime.GOMAXPROCS(0) == 1
	p.setCompany(0)
}

// setCompany records whether other goroutines of the rank wait too, and need their turns.
func (p *pacing) setCompany(rests int32) {
	p.company.Store(rests)
	if rests > 0 || p.crowding > 1 {
		p.burst.Store(0)
	} else {
		p.burst.Store(longBurst)
	}
}

// Patience is after how many polls a rank may be taken not to be waiting in the runtime. A Waiter
// always makes more before it sleeps.
func (e *Engine) Patience() int { return 4 * int(e.pacing.burst.Load()+1) }

// Waiter paces a loop that waits for a condition, and makes progress meanwhile:
//
//	for w := channel.Waiter(ctx); !condition(); {
//		if err := w.Pause(); err != nil {
//			return err
//		}
//	}
//
// It spins, then yields while yielding pays, then sleeps. Whoever makes the condition true must
// ring this rank's bell afterwards.
type Waiter struct {
	engine  *Engine
	channel *Channel // nil if the wait outlasts a revocation
	ctx     context.Context
	awaited *peer
	polls   int32 // since the last rest
	rests   int32 // since anything last happened
	grace   int32
	ticket  uint32 // zero while the bell is not armed
	since   time.Duration
}

// Waiter returns a Waiter that fails when the job does.
func (e *Engine) Waiter() Waiter { return Waiter{engine: e} }

// Waiter returns a Waiter that also fails when the communicator does, or ctx ends.
func (c *Channel) Waiter(ctx context.Context) Waiter {
	return Waiter{engine: c.Engine, channel: c, ctx: ctx}
}

// Pause lets a little time pass.
func (w *Waiter) Pause() error {
	e := w.engine
	if e.poll(w.awaited, w.grace > 0 || e.Crowded()) {
		w.Reset()
	} else if w.rests > 0 { // the first burst is too short to be in a hyperthread's way
		kernel.Pause()
	}
	if w.grace > 0 {
		w.grace--
		return nil
	}
	if w.polls++; w.polls <= e.pacing.burst.Load() {
		return nil
	}
	return w.rest()
}

// Reset says that the awaited work is getting on, so that this is no time to sleep.
func (w *Waiter) Reset() { w.rests, w.grace, w.ticket = -1, 0, 0 }

var started = time.Now()

func (w *Waiter) rest() error {
	if err := w.check(); err != nil {
		return err
	}
	e := w.engine
	w.polls = 0
	if w.ticket != 0 {
		w.sleep()
		return nil
	}
	e.pacing.giveWay(w.rests)
	if w.rests++; w.rests == 0 { // there was work since the last rest
		return nil
	}
	now := time.Since(started)
	if w.rests == 1 {
		w.since = now
		e.noteWork(now)
	}
	switch idle := now - w.since; {
	case e.remote.network != nil && e.remote.network.Greeting():
		w.arm()
	case !e.Crowded() && idle < yieldAfter:
	case idle < sleepAfter && e.yield(now):
	default:
		w.arm()
	}
	return nil
}

func (w *Waiter) check() error {
	switch err := w.engine.Err(); {
	case err != nil:
		return err
	case w.ctx != nil && w.ctx.Err() != nil:
		return w.ctx.Err()
	case w.channel != nil && w.channel.Revoked():
		return ErrRevoked
	}
	return nil
}

// giveWay lets the rank's other goroutines run. With several processors they rarely need that,
// and it would wake a thread that competes with other ranks.
func (p *pacing) giveWay(rests int32) {
	company := p.company.Load()
	if company == 0 && !p.soleCPU && !p.oneProcess && rests%16 != 15 {
		return
	}
	turn := p.turns.Add(1)
	runtime.Gosched()
	if p.turns.Load() != turn {
		p.setCompany(companyRests)
	} else if company > 0 {
		p.setCompany(company - 1)
	}
}

// giveWayInLoop rests as often as a Waiter would, and never sleeps.
func (e *Engine) giveWayInLoop() {
	p := &e.pacing
	if polls := p.idlePolls.Add(1); p.burst.Load() == 0 || polls%longBurst == 0 {
		p.giveWay(int32(polls / longBurst))
		if e.Crowded() {
			e.yield(time.Since(started))
		}
	}
}

func (w *Waiter) arm() {
	w.ticket, w.grace = w.engine.bell.Arm(), gracePolls
}

func (w *Waiter) sleep() {
	e := w.engine
	if w.ctx != nil && w.ctx.Done() != nil {
		defer context.AfterFunc(w.ctx, e.bell.Ring)()
	}
	p := &e.pacing
	p.mu.Lock()
	switch {
	case e.bell.Rung(w.ticket):
	case p.asleep:
		p.woken.Wait()
	default:
		p.asleep = true
		p.mu.Unlock()
		if e.remote.network == nil {
			e.bell.Sleep(w.ticket, longestSleep)
		} else {
			e.sleepOnSockets(w.ticket)
		}
		p.mu.Lock()
		p.asleep = false
		p.woken.Broadcast()
	}
	p.mu.Unlock()
	p.lastRest.Store(int64(time.Since(started)))
	if e.bell.Rung(w.ticket) {
		w.Reset()
	} else {
		w.arm()
	}
}
