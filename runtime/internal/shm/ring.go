package shm

import (
	"sync/atomic"

	"github.com/gobench/gobench/runtime/internal/sys"
	"github.com/gobench/gobench/runtime/internal/wire"
)

const inlineSize = 32

// slot is one frame in one cache line, so that a small message costs a single transfer between
// cores. Larger payloads lie in the ring's bulk area, in the order of their slots.
type slot struct {
	stamp  atomic.Uint32 // the frame's number, counted from 1; written last
	size   uint32        // and the flags of a frame in a baton
	header wire.Header
	inline [inlineSize]byte
}

// ringControl is what the two ends of a ring tell each other beside the frames.
type ringControl struct {
	// The compiler's nil checks read the first byte, so what rarely changes comes first.
	slow atomic.Bool // the reader finds the bulk area slow to read
	_    [2*LineSize - 4]byte
	// released counts slots in its high half and bulk bytes in its low half. The writer reads
	// it only when the ring looks full.
	released atomic.Uint64
	starved  atomic.Uint32 // the writer waits for room
	_        [2*LineSize - 12]byte
	claims   Claims
}

// ring is one end's view of a queue with one writer and one reader. Both lengths are powers of
// two, so the counters may wrap.
type ring struct {
	control *ringControl
	slots   []slot
	bulk    []byte
	batons  [][]byte // that its writer starts with
	frames  uint32   // slots written or released by this end
	bytes   uint32   // and bulk bytes
}

func placeRing(p *Plan, slots, bulk int) (r ring) {
	if control := Place[ringControl](p, 1); control != nil {
		r.control = &control[0]
	}
	r.slots = Place[slot](p, slots)
	r.bulk = placeBulk(p, bulk)
	r.batons = placeBatons(p, bulk)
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
