package rma

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"sync/atomic"

	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/shape"
	"github.com/gobench/gobench/runtime/internal/spin"
	"github.com/gobench/gobench/runtime/internal/sys"
	"github.com/gobench/gobench/runtime/mpi"
)

// MaxRegions is how many regions a rank can have attached to a dynamic window at once.
const MaxRegions = 4096

// regionTable publishes a rank's attached regions, in order of offset, so that origins check
// their transfers themselves. Its owner changes it with the gate closed.
type regionTable struct {
	version atomic.Uint64 // odd during a change
	count   atomic.Int64
	entries [MaxRegions]regionEntry
}

type regionEntry struct {
	offset, length atomic.Int64 // in elements
	address        atomic.Uintptr
}

func (r *regionEntry) set(offset, length int64, address uintptr) {
	r.offset.Store(offset)
	r.length.Store(length)
	r.address.Store(address)
}

// find returns the last region that starts at or before an offset, or an empty one.
func (r *regionTable) find(offset int) (index int, region extent) {
	for b := spin.Backoff(0); ; b.Pause() {
		version := r.version.Load()
		index = sort.Search(int(r.count.Load()), func(i int) bool { return int(r.entries[i].offset.Load()) > offset }) - 1
		if region = (extent{}); index >= 0 {
			region = extent{int(r.entries[index].offset.Load()), int(r.entries[index].length.Load())}
		}
		if version%2 == 0 && r.version.Load() == version {
			return index, region
		}
	}
}

// reach is the distance from the start of a run to its end.
func reach(run shape.Run) int { return (run.Count-1)*run.Stride + run.Len }

// locate finds a run in the target's memory. The gate must be closed.
func (t *target) locate(run shape.Run) (site, error) {
	if t.regions == nil {
		return site{t, t.memory, t.address, run}, nil
	}
	w := t.window
	index, region := t.regions.find(run.Offset / w.elem)
	if !(extent{region.offset * w.elem, region.length * w.elem}).holds(run.Offset, reach(run)) {
		return site{}, errDetached
	}
	entry := &t.regions.entries[index]
	run.Offset -= region.offset * w.elem
	if t == w.self {
		return site{target: t, memory: w.attached[index], run: run}, nil
	}
	return site{target: t, address: entry.address.Load(), run: run}, nil
}

// Attach exposes a region through a dynamic window, and returns the offset of its first element,
// which the program passes on to origins. It involves no other rank. A transfer must lie within
// one region, and regions must not overlap.
func (w *Window[T]) Attach(region []T) (offset int, err error) {
	offset, err = w.attach(kernel.Bytes(region))
	return offset, w.fail("Attach", engine.Absent, err)
}

func (w *window) attach(region []byte) (offset int, err error) {
	err = w.changeRegions(func(table *regionTable) error {
		length := len(region) / w.elem
		switch {
		case len(w.attached) == MaxRegions:
			return comm.Invalid("%d regions are attached already, which is the limit", MaxRegions)
		case w.nextRegion > math.MaxInt/w.elem-length-2:
			return comm.Invalid("the window has used up its offsets")
		case slices.ContainsFunc(w.attached, func(other []byte) bool { return sys.Overlap(region, other) }):
			return comm.Invalid("the region overlaps one that is attached")
		}
		// The gap makes offset 0, and the element after a region, errors.
		offset = w.nextRegion + 1
		w.nextRegion = offset + length
		table.entries[len(w.attached)].set(int64(offset), int64(length), sys.Address(region))
		w.attached = append(w.attached, region)
		return nil
	})
	return offset, err
}

// Detach withdraws the region that Attach gave an offset. Once it returns no transfer touches the
// region: a late one gives [ErrRange] at its origin. Offsets are never used again.
func (w *Window[T]) Detach(offset int) error {
	return w.fail("Detach", engine.Absent, w.detach(offset))
}

func (w *window) detach(offset int) error {
	return w.changeRegions(func(table *regionTable) error {
		entries := table.entries[:len(w.attached)]
		index, found := sort.Find(len(entries), func(i int) int { return offset - int(entries[i].offset.Load()) })
		if !found {
			return fmt.Errorf("%w: no region starts at offset %d", ErrRange, offset)
		}
		for i := index; i+1 < len(entries); i++ {
			next := &entries[i+1]
			entries[i].set(next.offset.Load(), next.length.Load(), next.address.Load())
		}
		w.attached = slices.Delete(w.attached, index, index+1)
		return nil
	})
}

func (w *window) changeRegions(change func(*regionTable) error) error {
	switch {
	case w.freed.Load():
		return mpi.ErrFreed
	case w.kind != KindDynamic:
		return comm.Invalid("the window is of the kind %v, not dynamic", w.kind)
	}
	table := w.self.regions
	w.self.closeGate()
	defer w.self.openGate()
	table.version.Add(1)
	defer table.version.Add(1)
	err := change(table)
	table.count.Store(int64(len(w.attached)))
	return err
}
