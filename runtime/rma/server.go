package rma

import (
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/shape"
	"github.com/gobench/gobench/runtime/internal/shm"
	"github.com/gobench/gobench/runtime/internal/spin"
)

// call is one part of a transfer to private memory, as it lies in a slot. Its payload is the data
// for the target, and then room for the answer.
type call struct {
	offset, stride int64
	window         uint32
	payloadAt      uint32
	blockLen       uint16
	blocks         uint16
	effect
	missed bool
	inline [24]byte
}

func callIn(slot *shm.CallSlot) *call {
	return (*call)(unsafe.Pointer((*[unsafe.Sizeof(call{})]byte)(slot.Body[:])))
}

func (c *call) run() shape.Run {
	return shape.Run{Offset: int(c.offset), Len: int(c.blockLen), Stride: int(c.stride), Count: int(c.blocks)}
}

func (c *call) payload(area *shm.CallArea) (out, in []byte) {
	inSize, outSize := c.sizes(int(c.blockLen) * int(c.blocks))
	payload := c.inline[:]
	if inSize+outSize > len(payload) {
		payload = area.Bulk[c.payloadAt:]
	}
	return payload[inSize:][:outSize], payload[:inSize]
}

func slotOf(area *shm.CallArea, number uint64) *shm.CallSlot {
	return &area.Slots[number&uint64(len(area.Slots)-1)]
}

func postedStamp(number uint64) uint64   { return 2 * number }
func answeredStamp(number uint64) uint64 { return 2*number + 1 }

// server answers other ranks' calls on this rank's private windows, whenever the rank makes progress.
type server struct {
	engine  *engine.Engine
	inboxes atomic.Pointer[[]inbox] // nil while there is no window

	mu      spin.Mutex
	windows []*window // by id
	freeIDs []uint32

	unconfirmed atomic.Pointer[far] // the target that this rank locked last, in any window, if that is far

	held []*far // origins whose notes wait, guarded by the engine's lock

	install  sync.Once
	setUp    sync.Mutex
	reserved bool
	callers  map[int]*caller // by world rank
	known    []inbox
}

type inbox struct {
	area shm.CallArea
	bell *shm.Bell
}

func (s *server) add(w *window) (id uint32) {
	s.install.Do(func() {
		s.engine = w.channel.Engine
		s.engine.SetService(s)
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := len(s.freeIDs) - 1; last >= 0 {
		id, s.freeIDs = s.freeIDs[last], s.freeIDs[:last]
		s.windows[id] = w
		return id
	}
	s.windows = append(s.windows, w)
	return uint32(len(s.windows) - 1)
}

// window returns the window with an id, if it is in use. The caller holds s.mu.
func (s *server) window(id uint32) *window {
	if int(id) >= len(s.windows) || s.windows[id] == nil || !s.windows[id].ready.Load() {
		return nil
	}
	return s.windows[id]
}

func (s *server) remove(id uint32) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.windows[id] = nil
	if s.freeIDs = append(s.freeIDs, id); len(s.freeIDs) == len(s.windows) {
		s.inboxes.Store(nil)
	}
}

// reserve readies this rank to make and answer calls.
func (s *server) reserve(e *engine.Engine) error {
	s.setUp.Lock()
	defer s.setUp.Unlock()
	if s.reserved {
		return nil
	}
	if err := e.Host().ReserveCalls(); err != nil {
		return err
	}
	s.reserved, s.callers = true, map[int]*caller{}
	return nil
}

// connect starts to answer a rank that has reserved its calls, and returns the way to call it.
func (s *server) connect(e *engine.Engine, rank int) *caller {
	s.setUp.Lock()
	defer s.setUp.Unlock()
	if s.callers[rank] == nil {
		s.callers[rank] = newCaller(e, rank)
		s.known = append(s.known, inbox{e.Calls(rank, e.Rank()), e.Neighbour(rank).Bell()})
	}
	known := slices.Clip(s.known)
	s.inboxes.Store(&known)
	return s.callers[rank]
}

// Serve implements [engine.Service].
func (s *server) Serve() (worked bool) {
	worked = len(s.held) > 0 && s.resumeHeld()
	inboxes := s.inboxes.Load()
	if inboxes == nil {
		return worked
	}
	for i := range *inboxes {
		if in := &(*inboxes)[i]; in.next() != 0 {
			s.answer(in)
			worked = true
		}
	}
	return worked
}

// next returns the number of a call that waits, or 0.
func (in *inbox) next() uint64 {
	number := in.area.Claims.Last() + 1
	if slotOf(&in.area, number).Stamp.Load() != postedStamp(number) {
		return 0
	}
	return number
}

func (s *server) answer(in *inbox) {
	const most = 64
	s.mu.Lock()
	for range most {
		number := in.next()
		if number == 0 || !in.area.Claims.Move(number-1, number) {
			break
		}
		slot := slotOf(&in.area, number)
		if c := callIn(slot); c.action != probe {
			out, data := c.payload(&in.area)
			if s.windows[c.window].self.apply(c.effect, c.run(), out, data) != nil {
				c.missed = true
			}
		}
		kernel.Publish64(&slot.Stamp, answeredStamp(number))
	}
	s.mu.Unlock()
	in.bell.Ring()
}
