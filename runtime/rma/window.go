package rma

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/shm"
	"github.com/gobench/gobench/runtime/internal/spin"
	"github.com/gobench/gobench/runtime/mpi"
)

// The causes of failure that are particular to windows. An [mpi.Error] wraps them.
var (
	// ErrEpoch is a transfer outside its epoch, or a synchronization that the open epochs forbid.
	ErrEpoch = errors.New("wrong synchronization")
	// ErrRange is a transfer that reaches outside the target's memory.
	ErrRange = errors.New("outside the window")
)

// Kind says where a window's memory came from.
type Kind uint8

// The kinds of window.
const (
	KindAllocated Kind = iota + 1 // from [Allocate]
	KindCreated                   // from [Create]
	KindShared                    // from [AllocateShared]
	KindDynamic                   // from [CreateDynamic]
)

// String returns "allocate", "create", "shared" or "dynamic".
func (k Kind) String() string {
	if k < KindAllocated || k > KindDynamic {
		return fmt.Sprintf("Kind(%d)", k)
	}
	return [...]string{"allocate", "create", "shared", "dynamic"}[k-KindAllocated]
}

// Model is a window's memory model.
type Model string

// Unified says that transfers and the owner's loads and stores act on one copy of the memory.
const Unified Model = "unified"

// Window is memory that the ranks of a communicator expose to each other.
type Window[T any] struct{ window }

// window is the part of a Window that does not depend on the element type.
type window struct {
	// open is the epoch that covers all targets, or 0.
	open    atomic.Uint64
	targets []target
	channel *engine.Channel
	near    *engine.Channel // of the ranks that share memory with this one
	direct  bool            // all targets are mapped here
	// meetingComm serves the meetings of a large window over several hosts.
	meetingComm *mpi.Comm
	leavers     [1]int
	ready       atomic.Bool   // for notes
	met         atomic.Uint64 // meetings that are over
	self        *target
	kind        Kind
	elem        int
	scalar      kernel.Type
	word        bool // the processor can update one element atomically

	segment *shm.Segment
	control control
	cell    [2]uint64 // operands of a single update, guarded by control.updating
	server  *server
	// attached holds the regions of a dynamic window in the order of self.regions, and is
	// guarded by this rank's gate.
	attached   [][]byte
	nextRegion int

	mu       spin.Mutex
	freed    atomic.Bool
	meeting  atomic.Uint32 // 1 while a goroutine is in Fence
	meetings uint64
	epochs   uint64
	locks    int
	access   epochID // opened by Start
	accessed []int
	exposed  bool
	exposure []int
}

// target is this rank's view of one rank's part of a window.
type target struct {
	// open is the epoch that covers this target alone, or 0.
	open   atomic.Uint64
	memory []byte // nil unless it is mapped here
	mapped int    // elements in memory, or -1
	length int    // in elements
	rank   int
	window *window
	shared *targetControl // nil if it is far
	pair   *pairControl
	starts atomic.Uint64 // how often this rank has named it in Start
	posts  atomic.Uint64 // and in Post

	share int // of a long transfer that it is offered; guarded by this rank's plea

	// The rest serves a target whose memory is private to it.
	regions   *regionTable
	address   uintptr
	id        uint32  // of the window at its server
	caller    *caller // if it is near
	far       *far    // if it shares no memory
	lastCall  atomic.Uint64
	lastFetch atomic.Uint64
	missed    atomic.Bool // a call found its region detached
}

func (w *window) fail(op string, peer int, cause error) error {
	if cause == nil {
		return nil
	}
	return w.channel.Fail(op, peer, engine.Absent, cause)
}

// Kind returns where the window's memory came from.
func (w *Window[T]) Kind() Kind { return w.kind }

// Model returns the window's memory model, which is always [Unified].
func (w *Window[T]) Model() Model { return Unified }

// Len returns how many elements a rank exposes. It is 0 for a dynamic window, and for a rank
// that is not in the window.
func (w *Window[T]) Len(rank int) int {
	if uint(rank) >= uint(len(w.targets)) {
		return 0
	}
	return w.targets[rank].length
}

// Local returns this rank's part of the window, or nil if the window is dynamic or freed. Memory
// that the window allocated must not be used after Free.
func (w *Window[T]) Local() []T {
	if w.freed.Load() {
		return nil
	}
	return kernel.Slice[T](w.self.memory)
}

// Shared returns a rank's part of a shared window, which may be empty, for plain loads and
// stores. The parts lie end to end in rank order, and [Window.All] returns them as one.
// The slice must not be used after Free.
func (w *Window[T]) Shared(rank int) ([]T, error) {
	if err := errors.Join(w.checkShared(), comm.CheckRank("rank", rank, len(w.targets))); err != nil {
		return nil, w.fail("Shared", rank, err)
	}
	return kernel.Slice[T](w.targets[rank].memory), nil
}

// All returns the parts of all ranks of a shared window as one slice.
func (w *Window[T]) All() ([]T, error) {
	if err := w.checkShared(); err != nil {
		return nil, w.fail("All", engine.Absent, err)
	}
	return kernel.Slice[T](w.control.data), nil
}

func (w *window) checkShared() error {
	switch {
	case w.freed.Load():
		return mpi.ErrFreed
	case w.kind != KindShared:
		return comm.Invalid("the window is of the kind %v, not shared", w.kind)
	}
	return nil
}

// Sync orders this rank's plain loads and stores on the window's memory before it against those
// after it. A loop that waits for a value to change should call it each time round.
func (w *Window[T]) Sync() {
	kernel.Fence()
	_ = w.channel.Engine.Nudge() // the next call that waits reports a failed job
}

// Free ends the window, and releases the memory that it allocated. It is collective, and refuses
// while this rank has an epoch open.
func (w *Window[T]) Free() error { return w.fail("Free", engine.Absent, w.free()) }

func (w *window) free() error {
	w.mu.Lock()
	err := w.checkClosed()
	if err == nil {
		err = w.dropFence()
	}
	if err == nil {
		w.freed.Store(true)
	}
	w.mu.Unlock()
	if err != nil {
		return err
	}
	if err = w.meet(true); err != nil && !errors.Is(err, errUnlikeMeeting) && !errors.Is(err, ErrRange) {
		return err
	}
	return errors.Join(err, w.release())
}

func (w *window) release() error {
	w.server.remove(w.self.id)
	var err error
	if w.meetingComm != nil {
		err = w.meetingComm.Free()
	}
	if w.segment != nil {
		err = errors.Join(err, w.segment.Close())
	}
	return err
}
