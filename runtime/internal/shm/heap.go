package shm

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gobench/gobench/runtime/internal/sys"
)

// Each arena is at least twice the size of the one before, so few are ever needed.
const maxArenas = 32

// ErrNotAllocated reports memory that is not the start of a live shared buffer.
var ErrNotAllocated = errors.New("not the start of a live shared buffer")

// Location names a place in a rank's shared buffers to its neighbours. Zero is nowhere.
type Location uint64

const arenaShift = 56

func locate(arena, offset int) Location { return Location(arena+1)<<arenaShift | Location(offset) }
func (l Location) arena() int           { return int(l>>arenaShift) - 1 }
func (l Location) offset() int          { return int(l & (1<<arenaShift - 1)) }

// Add returns the place n bytes on.
func (l Location) Add(n int) Location { return l + Location(n) }

type extent struct {
	at   Location
	size int
}

// Heap hands out a rank's shared buffers in whole pages. Freed pages go back to the system, but
// arenas stay mapped, so a neighbour's mapping never goes stale.
type Heap struct {
	space     *Space
	published *[maxArenas]Ref
	count     atomic.Int32
	arenas    [maxArenas]*Segment

	mu       sync.Mutex
	nextSize int
	free     []extent // in order of place
	live     map[Location]int
}

// Alloc returns size zeroed bytes, which must be more than none.
func (h *Heap) Alloc(size int) ([]byte, error) {
	if err := CheckRoom(size); err != nil {
		return nil, err
	}
	rounded := sys.RoundUp(size, sys.PageSize)
	h.mu.Lock()
	defer h.mu.Unlock()
	i := slices.IndexFunc(h.free, func(e extent) bool { return e.size >= rounded })
	if i < 0 {
		if err := h.grow(rounded); err != nil {
			return nil, err
		}
		i = len(h.free) - 1
	}
	at := h.free[i].at
	arena := h.arenas[at.arena()]
	if err := arena.Reserve(at.offset(), rounded); err != nil {
		return nil, errors.Join(err, arena.discard(at.offset(), rounded))
	}
	if h.free[i] = (extent{at.Add(rounded), h.free[i].size - rounded}); h.free[i].size == 0 {
		h.free = slices.Delete(h.free, i, i+1)
	}
	h.live[at] = rounded
	return arena.Bytes[at.offset():][:size:size], nil
}

func (h *Heap) grow(size int) error {
	index := int(h.count.Load())
	if index == maxArenas {
		return fmt.Errorf("%w: all %d arenas are in use", ErrNoMemory, maxArenas)
	}
	arena, err := h.space.Create(max(size, h.nextSize))
	if err != nil {
		return err
	}
	if h.live == nil {
		h.live = map[Location]int{}
	}
	h.nextSize = 2 * len(arena.Bytes)
	h.arenas[index], h.published[index] = arena, arena.Ref
	h.count.Add(1)
	h.free = append(h.free, extent{locate(index, 0), len(arena.Bytes)})
	return nil
}

// Free returns a buffer from Alloc.
func (h *Heap) Free(buffer []byte) error {
	at := h.Locate(buffer)
	h.mu.Lock()
	defer h.mu.Unlock()
	size, ok := h.live[at]
	if !ok {
		return ErrNotAllocated
	}
	if err := h.arenas[at.arena()].discard(at.offset(), size); err != nil {
		return err
	}
	delete(h.live, at)
	i, _ := slices.BinarySearchFunc(h.free, at, func(e extent, at Location) int { return int(e.at) - int(at) })
	h.free = slices.Insert(h.free, i, extent{at, size})
	h.mergeWithNext(i)
	h.mergeWithNext(i - 1)
	return nil
}

func (h *Heap) mergeWithNext(i int) {
	if i >= 0 && i+1 < len(h.free) && h.free[i].at.Add(h.free[i].size) == h.free[i+1].at {
		h.free[i].size += h.free[i+1].size
		h.free = slices.Delete(h.free, i+1, i+2)
	}
}

// Locate returns where b starts, or zero if that is not in a shared buffer of this rank.
func (h *Heap) Locate(b []byte) Location {
	for i, arena := range h.arenas[:h.count.Load()] {
		if offset := sys.Address(b) - sys.Address(arena.Bytes); offset < uintptr(len(arena.Bytes)) {
			return locate(i, int(offset))
		}
	}
	return 0
}
