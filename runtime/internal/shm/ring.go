package shm

import (
	"sync/atomic"

	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/sys"
	"github.com/gobench/gobench/runtime/internal/wire"
)

const inlineSize = 32

// slot is one frame in one cache line, so that a small message costs a single transfer between
// cores. Larger payloads lie in the ring's bulk area, in the order of their slots.
type slot struct {
	stamp  atomic.Uint32 // the frame's number, counted from 1; written last
	size   uint32
	header wire.Header
	inline [inlineSize]byte
}

// ringControl is what the two ends of a ring tell each other beside the frames.
type ringControl struct {
	// released counts slots in its high half and bulk bytes in its low half. The writer reads
	// it only when the ring looks full.
	released atomic.Uint64
	starved  atomic.Uint32 // the writer waits for room
	_        [2*LineSize - 12]byte
	claims   Claims
	slow     atomic.Bool // the reader finds the bulk area slow to read
	_        [2*LineSize - 4]byte
}

// ring is one end's view of a queue with one writer and one reader. Both lengths are powers of
// two, so the counters may wrap.
type ring struct {
	control *ringControl
	slots   []slot
	bulk    []byte
	frames  uint32 // slots written or released by this end
	bytes   uint32 // and bulk bytes
}

func placeRing(p *Plan, slots, bulk int) (r ring) {
	if control := Place[ringControl](p, 1); control != nil {
		r.control = &control[0]
	}
	r.slots = Place[slot](p, slots)
	r.bulk = placeBulk(p, bulk)
	return r
}

// placeBulk starts a large area on a page, as buffers do: hardware prefetchers stop at each one's end.
func placeBulk(p *Plan, size int) []byte {
	if size > 8*sys.PageSize {
		p.Align(sys.PageSize)
	}
	return Place[byte](p, size)
}

func (r *ring) slot(frame uint32) *slot { return &r.slots[frame&uint32(len(r.slots)-1)] }

// NextPayload places size bytes in a circular area at or after position, whole and on a cache
// line. It returns their offset and the position after them.
func NextPayload(area []byte, position, size uint32) (offset, end uint32) {
	capacity := uint32(len(area))
	offset = position & (capacity - 1)
	if offset+size > capacity {
		position += capacity - offset
		offset = 0
	}
	return offset, position + (size+LineSize-1)&^(LineSize-1)
}

// Link is the pair of rings between this rank and a neighbour. It implements [wire.Link].
type Link struct {
	out, in  ring
	bell     *Bell
	released uint64 // the last reading of out.control.released
	outSize  uint32 // of the reserved frame
	outEnd   uint32
	inEnd    uint32
	maxFrame int
}

// MaxPayload is small enough for several frames to be under way at once.
func (l *Link) MaxPayload() int { return l.maxFrame }

// Reserve implements [wire.Link].
func (l *Link) Reserve(size int) ([]byte, bool) {
	r := &l.out
	var payload []byte
	l.outSize, l.outEnd = uint32(size), r.bytes
	if size <= inlineSize {
		payload = r.slot(r.frames).inline[:size]
	} else {
		var offset uint32
		offset, l.outEnd = NextPayload(r.bulk, r.bytes, uint32(size))
		payload = r.bulk[offset:][:size]
	}
	return payload, l.fits() || l.refresh()
}

func (l *Link) fits() bool {
	return l.out.frames-uint32(l.released>>32) < uint32(len(l.out.slots)) &&
		l.outEnd-uint32(l.released) <= uint32(len(l.out.bulk))
}

func (l *Link) refresh() bool {
	control := l.out.control
	l.released = control.released.Load()
	if !l.fits() && control.starved.Load() == 0 {
		control.starved.Store(1)
		l.released = control.released.Load()
	}
	return l.fits()
}

// Commit implements [wire.Link].
func (l *Link) Commit(header wire.Header) {
	l.out.bytes = l.outEnd
	l.publish(l.out.slot(l.out.frames), header, l.outSize)
	l.bell.Ring()
}

func (l *Link) publish(s *slot, header wire.Header, size uint32) {
	s.size, s.header.Kind, s.header.Tag, s.header.Context, s.header.Length = size, header.Kind, header.Tag, header.Context, header.Length
	l.out.frames++
	kernel.Publish32(&s.stamp, l.out.frames)
}

// Send is Reserve, a copy and Commit.
func (l *Link) Send(header wire.Header, payload []byte) bool {
	if r := &l.out; len(payload) <= inlineSize && r.frames-uint32(l.released>>32) < uint32(len(r.slots)) {
		s := r.slot(r.frames)
		kernel.CopyShort(s.inline[:], payload)
		l.publish(s, header, uint32(len(payload)))
	} else {
		room, ok := l.Reserve(len(payload))
		if !ok {
			return false
		}
		kernel.Copy(room, payload)
		r.bytes = l.outEnd
		l.publish(r.slot(r.frames), header, l.outSize)
	}
	l.bell.Ring()
	return true
}

// Arrived reports whether Peek has a frame.
func (l *Link) Arrived() bool { return l.in.slot(l.in.frames).stamp.Load() == l.in.frames+1 }

// Peek implements [wire.Link].
func (l *Link) Peek() (*wire.Header, []byte) {
	r := &l.in
	s := r.slot(r.frames)
	if s.stamp.Load() != r.frames+1 {
		return nil, nil
	}
	if s.size <= inlineSize {
		return &s.header, s.inline[:s.size]
	}
	var offset uint32
	offset, l.inEnd = NextPayload(r.bulk, r.bytes, s.size)
	return &s.header, r.bulk[offset:][:s.size]
}

// Release implements [wire.Link].
func (l *Link) Release() {
	r := &l.in
	r.frames++
	r.bytes = l.inEnd
	kernel.Publish64(&r.control.released, uint64(r.frames)<<32|uint64(r.bytes))
	if r.control.starved.Load() != 0 {
		r.control.starved.Store(0)
		l.bell.Ring()
	}
}

// Slow reports what the neighbour last said with SetSlow.
func (l *Link) Slow() bool { return l.out.control.slow.Load() }

// SetSlow tells the neighbour whether its frames are slow to read.
func (l *Link) SetSlow(slow bool) {
	if flag := &l.in.control.slow; flag.Load() != slow {
		flag.Store(slow)
	}
}

// Offered returns the claims on work that this rank offers to the neighbour.
func (l *Link) Offered() *Claims { return &l.out.control.claims }

// Asked returns the claims on work that the neighbour offers to this rank.
func (l *Link) Asked() *Claims { return &l.in.control.claims }

// Claims settles which of two ranks does a piece of work that either could do. Pieces are
// numbered from 1, and claimed in order.
type Claims struct {
	last atomic.Uint64
	_    [2*LineSize - 8]byte
}

// Last returns the number of the last piece claimed.
func (c *Claims) Last() uint64 { return c.last.Load() }

// Move makes to the last piece claimed, if from still is.
func (c *Claims) Move(from, to uint64) bool { return c.last.CompareAndSwap(from, to) }
