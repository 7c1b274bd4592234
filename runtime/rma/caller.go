package rma

import (
	"errors"
	"sync/atomic"

	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/shape"
	"github.com/gobench/gobench/runtime/internal/shm"
	"github.com/gobench/gobench/runtime/internal/spin"
)

// caller makes this rank's transfers to another rank's private memory.
//
// It posts them for the target to do, which is fastest while that waits in the runtime. If no
// answer comes soon, it claims its calls back and does them through the kernel, and does the next
// ones that way too until the target answers a probe. If the kernel refuses, the calls wait for
// the target's background goroutine.
type caller struct {
	mu        spin.Mutex
	engine    *engine.Engine
	neighbour *shm.Neighbour
	area      shm.CallArea
	pending   []pendingCall // by slot
	posted    uint64        // calls are numbered from 1
	retired   atomic.Uint64
	bulkEnd   uint32 // positions in the bulk area
	bulkStart uint32
	probe     uint64 // the target counts as absent until this call is answered
	silence   int    // polls since the last answer
}

// pendingCall is what only the origin knows about a call.
type pendingCall struct {
	target  *target
	missed  *atomic.Bool
	dst     shape.Buffer
	at      int
	bulkEnd uint32
}

func newCaller(e *engine.Engine, rank int) *caller {
	area := e.Calls(e.Rank(), rank)
	return &caller{engine: e, neighbour: e.Neighbour(rank), area: area, pending: make([]pendingCall, len(area.Slots))}
}

// issue starts the next part of a run, and returns its size.
func (c *caller) issue(x *transfer, run shape.Run, done, at int) (int, error) {
	for {
		c.mu.Lock()
		if c.absent() {
			if n, err := x.execute(run, done, at); !errors.Is(err, errUnreachable) {
				c.mu.Unlock()
				return n, err
			}
		}
		n := c.post(x, x.cut(run, done, c.area.MaxPiece), at)
		oldest := c.retired.Load() + 1
		c.mu.Unlock()
		if n > 0 {
			return n, nil
		}
		if err := x.target.await(oldest); err != nil {
			return 0, err
		}
	}
}

// absent reports whether transfers should bypass the target. No call of ours is under way then.
func (c *caller) absent() bool {
	return c.probe > c.retired.Load() && !c.retire() && c.neighbour.Reachable()
}

// post returns the size of the call that it posted, or 0 if there is no room.
func (c *caller) post(x *transfer, run shape.Run, at int) int {
	size := run.Len * run.Count
	inSize, outSize := x.sizes(size)
	payloadAt, bulkEnd := uint32(0), c.bulkEnd
	if inSize+outSize > len(call{}.inline) {
		payloadAt, bulkEnd = shm.NextPayload(c.area.Bulk, c.bulkEnd, uint32(inSize+outSize))
	}
	if c.posted-c.retired.Load() == uint64(len(c.pending)) || bulkEnd-c.bulkStart > uint32(len(c.area.Bulk)) {
		return 0
	}
	c.bulkEnd = bulkEnd
	number := c.posted + 1
	t := x.target
	if inSize > 0 && inSize+outSize > len(call{}.inline) {
		x.src.ReadAt(c.area.Bulk[payloadAt:][:inSize], at)
	}
	p := &c.pending[number&uint64(len(c.pending)-1)]
	p.target, p.missed, p.bulkEnd = t, x.missed, bulkEnd
	if kernel.Publish64(&t.lastCall, number); outSize > 0 {
		p.dst, p.at = x.dst, at
		kernel.Publish64(&t.lastFetch, number)
	}
	// The target polls this line, so write it in one go.
	body := callIn(slotOf(&c.area, number))
	body.offset, body.stride, body.window, body.payloadAt = int64(run.Offset), int64(run.Stride), t.id, payloadAt
	body.blockLen, body.blocks, body.effect, body.missed = uint16(run.Len), uint16(run.Count), x.effect, false
	if inSize > 0 && inSize+outSize <= len(body.inline) {
		x.src.ReadAt(body.inline[:inSize], at)
	}
	c.commit()
	return size
}

func (c *caller) commit() {
	c.posted++
	kernel.Publish64(&slotOf(&c.area, c.posted).Stamp, postedStamp(c.posted))
	c.neighbour.Bell().Ring()
}

// retire takes the answers that have come, and reports whether there were any.
func (c *caller) retire() bool {
	first := c.retired.Load() + 1
	number := first
	for ; number <= c.posted && slotOf(&c.area, number).Stamp.Load() == answeredStamp(number); number++ {
		body, p := callIn(slotOf(&c.area, number)), &c.pending[number&uint64(len(c.pending)-1)]
		if body.missed {
			p.missed.Store(true)
		} else if body.action.fetches() {
			out, _ := body.payload(&c.area)
			p.dst.WriteAt(out, p.at)
		}
		c.bulkStart = p.bulkEnd
		p.target, p.missed, p.dst.Data = nil, nil, nil
	}
	if number == first {
		return false
	}
	c.silence = 0
	kernel.Publish64(&c.retired, number-1)
	c.engine.Ring() // another goroutine may sleep on one of these
	return true
}

// poll reports whether a call is answered.
func (c *caller) poll(number uint64) bool {
	if c.retired.Load() < number && c.mu.TryLock() {
		if !c.retire() && c.retired.Load() < number {
			if c.silence++; c.silence >= c.engine.Patience() && c.neighbour.Reachable() {
				c.takeBack()
			}
		}
		c.mu.Unlock()
	}
	return c.retired.Load() >= number
}

// takeBack does the unanswered calls through the kernel, unless the target is at work on one.
func (c *caller) takeBack() {
	first := c.retired.Load() + 1
	if !c.area.Claims.Move(first-1, c.posted) {
		return
	}
	for number := first; number <= c.posted; number++ {
		slot := slotOf(&c.area, number)
		if body := callIn(slot); body.action != probe {
			out, in := body.payload(&c.area)
			err := c.pending[number&uint64(len(c.pending)-1)].target.apply(body.effect, body.run(), out, in)
			if errors.Is(err, errUnreachable) {
				c.area.Claims.Move(c.posted, number-1)
				c.neighbour.Bell().Ring()
				return
			}
			body.missed = err != nil
		}
		kernel.Publish64(&slot.Stamp, answeredStamp(number))
	}
	c.retire()
	c.probe = c.posted + 1
	*callIn(slotOf(&c.area, c.probe)) = call{}
	c.pending[c.probe&uint64(len(c.pending)-1)].bulkEnd = c.bulkEnd
	c.commit()
}
