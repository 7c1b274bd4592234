package rma

import (
	"math"
	"sync/atomic"
	"unsafe"

	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/spin"
)

// Updates of one element are atomic instructions, and longer ones are plain vector code. A gate on
// each target keeps the two apart. A long update closes the gate, and then waits for the ranks
// that say they are updating that target. A single update says so first, and then looks at the
// gate. Single updates write only their own rank's word and the element, so they do not contend.
//
// Nobody waits for anything else while the gate is closed, so its waits need make no progress.

// longestUpdate is how many bytes are updated before the gate opens for others.
const longestUpdate = 64 << 10

func (t *target) closeGate() {
	t.shared.gate.Lock()
	ranks := t.window.control.targets
	for i := range ranks {
		for b := spin.Backoff(0); ranks[i].updating.Load() == uint32(t.rank+1); {
			b.Pause()
		}
	}
}

func (t *target) openGate() { t.shared.gate.Unlock() }

// passGate begins a single update. If it cannot, the caller closes the gate instead.
func (t *target) passGate() bool {
	updating := t.window.control.updating
	if !updating.CompareAndSwap(0, uint32(t.rank+1)) {
		return false
	}
	if t.shared.gate.Held() {
		t.leaveGate()
		return false
	}
	return true
}

func (t *target) leaveGate() { kernel.Publish32(t.window.control.updating, 0) }

// accumulateHere is the short way for plain elements in mapped memory. It reports false, having
// done nothing, if the general path must do the work or find the error.
func (t *target) accumulateHere(offset int, src []byte, reducer comm.Reducer) bool {
	w := t.window
	combine := kernel.For(reducer.Op(), w.scalar)
	if len(src) > longestUpdate || w.scalar == kernel.Opaque || reducer.IsUser() || combine == nil {
		return false
	}
	memory := t.memory[offset*w.elem:][:len(src)]
	t.closeGate()
	combine(memory, memory, src)
	t.openGate()
	return true
}

// word is an element of 4 or 8 bytes, as bits.
type word struct {
	at   unsafe.Pointer
	wide bool
}

func (t *target) wordAt(offset int) word {
	elem := t.window.elem
	return word{unsafe.Pointer(&t.memory[offset*elem]), elem == 8}
}

func (x word) load() uint64 {
	if x.wide {
		return (*atomic.Uint64)(x.at).Load()
	}
	return uint64((*atomic.Uint32)(x.at).Load())
}

func (x word) add(delta uint64) (old uint64) {
	if x.wide {
		return (*atomic.Uint64)(x.at).Add(delta) - delta
	}
	return uint64((*atomic.Uint32)(x.at).Add(uint32(delta)) - uint32(delta))
}

func (x word) swap(old, next uint64) bool {
	if x.wide {
		return (*atomic.Uint64)(x.at).CompareAndSwap(old, next)
	}
	return (*atomic.Uint32)(x.at).CompareAndSwap(uint32(old), uint32(next))
}

// updateWord is a single update of mapped memory. It reports false as accumulateHere does.
func (t *target) updateWord(offset int, operand uint64, reducer comm.Reducer) (old uint64, ok bool) {
	w, op := t.window, reducer.Op()
	if reducer.IsUser() || op != kernel.Sum && kernel.For(op, w.scalar) == nil || !t.passGate() {
		return 0, false
	}
	x := t.wordAt(offset)
	switch {
	case op == kernel.NoOp:
		old = x.load()
	case op == kernel.Sum && w.scalar == kernel.Float64:
		for old = x.load(); !x.swap(old, math.Float64bits(math.Float64frombits(old)+math.Float64frombits(operand))); {
			old = x.load()
		}
	case op == kernel.Sum && w.scalar != kernel.Float32:
		old = x.add(operand)
	default:
		next, with := kernel.Bytes(w.cell[:1])[:w.elem], kernel.Bytes(w.cell[1:])[:w.elem]
		for done := false; !done; done = x.swap(old, w.cell[0]) {
			old = x.load()
			w.cell = [2]uint64{old, operand}
			kernel.For(op, w.scalar)(next, next, with)
		}
	}
	t.leaveGate()
	return old, true
}

// swapWord is a compare-and-swap on mapped memory. It reports false as accumulateHere does.
func (t *target) swapWord(offset int, expected, desired uint64) (old uint64, ok bool) {
	if !t.passGate() {
		return 0, false
	}
	x := t.wordAt(offset)
	for old = expected; old == expected && !x.swap(expected, desired); {
		old = x.load()
	}
	t.leaveGate()
	return old, true
}
