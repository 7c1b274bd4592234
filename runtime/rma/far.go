package rma

import (
	"slices"
	"sync/atomic"

	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/shape"
)

// far is this rank's dealings, in one window, with a rank that shares no memory. The engine's lock
// guards it, and its methods need that lock unless they say that they wait.
type far struct {
	target *target
	engine *engine.Engine
	world  int

	// This rank as the origin.
	asked     uint64
	answers   atomic.Uint64
	awaited   queue[awaited]
	dirty     bool   // something was sent that no answer will confirm
	underWay  int    // bytes since the last flush was asked for
	lastFlush uint64 // that was asked for to bound those
	holdsLock bool
	regions   []extent // that the target is known to have had

	// This rank as the target.
	visitor
}

// awaited says what to do with an answer.
type awaited struct {
	dst      shape.Buffer
	at, size int
	missed   *atomic.Bool
}

// queue is a first-in, first-out list that reuses its storage.
type queue[T any] struct {
	items []T
	head  int
}

func (q *queue[T]) empty() bool { return q.head == len(q.items) }

func (q *queue[T]) push(item T) {
	if q.head > len(q.items)/2 {
		q.items, q.head = slices.Delete(q.items, 0, q.head), 0
	}
	q.items = append(q.items, item)
}

func (q *queue[T]) pop() (item T) {
	item, q.items[q.head] = q.items[q.head], item
	q.head++
	return item
}

func newFar(t *target) *far {
	channel := t.window.channel
	return &far{target: t, engine: channel.Engine, world: channel.Group.Members()[t.rank]}
}

func (f *far) locked(do func(*far)) {
	f.engine.Lock()
	do(f)
	f.engine.Unlock()
}

// eachFar takes the lock once for all far targets, and then sends what they have been told.
func (w *window) eachFar(do func(*far)) {
	if !w.spansHosts() {
		return
	}
	e := w.channel.Engine
	e.Lock()
	for i := range w.targets {
		if f := w.targets[i].far; f != nil {
			do(f)
		}
	}
	e.Hurry()
	e.Unlock()
}

// send queues a note, and returns it with the room for its data.
func (f *far) send(n note, size int) (*note, []byte) {
	bytes := f.engine.Note(f.world, noteSize+size)
	n.window = f.target.id
	clear(bytes[:noteSize])
	*noteIn(bytes) = n
	return noteIn(bytes), bytes[noteSize:]
}

// tell sends a note without data or answer.
func (f *far) tell(n note) {
	f.send(n, 0)
	f.underWay += noteCost
	f.dirty = f.dirty || n.kind != markFence && n.kind != markFree
}

// expect records that the note just sent will be answered, which confirms all before it.
func (f *far) expect(a awaited) uint64 {
	f.awaited.push(a)
	f.asked++
	f.dirty = false
	f.target.lastCall.Store(f.asked)
	return f.asked
}

func (f *far) askIfDirty() {
	if f.dirty {
		f.send(note{kind: askFlush}, 0)
		f.expect(awaited{})
	}
}

// An origin has at most twice mostUnderWay bytes on their way to a target, or back. That bounds
// what the target holds back, and both ends' buffers.
const mostUnderWay, noteCost = 1 << 20, 128

// throttle waits, if much is under way, until the older half has arrived.
func (f *far) throttle() error {
	var older uint64
	f.locked(func(f *far) {
		if f.underWay >= mostUnderWay {
			f.askIfDirty()
			older, f.lastFlush, f.underWay = f.lastFlush, f.asked, 0
		}
	})
	return f.target.await(older)
}

// issue starts the next part of a run, and returns its size. It may wait.
func (f *far) issue(x *transfer, run shape.Run, done, at int) (int, error) {
	run = x.cut(run, done, f.engine.LongestNoteData(f.world))
	size := run.Len * run.Count
	inSize, outSize := x.sizes(size)
	f.engine.Lock()
	_, data := f.send(note{
		kind: askTransfer, effect: x.effect,
		offset: int64(run.Offset), stride: int64(run.Stride), blockLen: uint32(run.Len), blocks: uint32(run.Count),
	}, inSize)
	if inSize > 0 {
		x.src.ReadAt(data, at)
	}
	if f.dirty = true; outSize > 0 {
		f.target.lastFetch.Store(f.expect(awaited{x.dst, at, outSize, x.missed}))
	}
	f.underWay += inSize + outSize + noteCost
	full := f.underWay >= mostUnderWay
	f.engine.Unlock()
	if full {
		return size, f.throttle()
	}
	return size, nil
}

// lock asks for the lock. It takes the engine's.
func (f *far) lock(mode LockMode) {
	f.locked(func(f *far) {
		f.holdsLock = true
		f.tell(note{kind: askLock, mode: mode})
	})
}

// confirmLock waits until the lock is granted, if this rank still wants it.
func (f *far) confirmLock() error {
	var call uint64
	f.locked(func(f *far) {
		if f.holdsLock {
			f.askIfDirty()
			call = f.asked
		}
	})
	return f.target.await(call)
}

func (f *far) release() {
	if f.holdsLock {
		f.holdsLock = false
		f.tell(note{kind: askRelease})
		f.askIfDirty()
	}
}

// hasRegion reports whether elements lie in a region that the target has attached, or had when it
// was last asked. It may wait.
func (f *far) hasRegion(offset, n int) (known bool, err error) {
	const mostRemembered = 64
	var call uint64
	var found []extent
	f.locked(func(f *far) {
		if known = slices.ContainsFunc(f.regions, func(e extent) bool { return e.holds(offset, n) }); !known {
			found = make([]extent, 1)
			bytes := kernel.Bytes(found)
			f.send(note{kind: askRegion, offset: int64(offset)}, 0)
			call = f.expect(awaited{dst: shape.Buffer{Data: bytes, Elem: 1}, size: len(bytes)})
		}
	})
	if err := f.target.await(call); known || err != nil || !found[0].holds(offset, n) {
		return known, err
	}
	f.locked(func(f *far) { f.regions = append(f.regions[max(0, len(f.regions)-mostRemembered):], found[0]) })
	return true, nil
}

// takeAnswer reports false if none like it is awaited.
func (f *far) takeAnswer(n *note, data []byte) bool {
	if f.awaited.empty() {
		return false
	}
	a := f.awaited.pop()
	switch {
	case len(data) != a.size || n.missed != 0 && a.missed == nil:
		return false
	case n.missed != 0:
		a.missed.Store(true)
	case a.size > 0:
		a.dst.WriteAt(data, a.at)
	}
	if n.missedEarlier != 0 {
		f.target.missed.Store(true)
	}
	if n.missed|n.missedEarlier != 0 {
		f.regions = nil
	}
	f.answers.Add(1)
	return true
}
