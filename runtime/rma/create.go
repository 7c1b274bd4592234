package rma

import (
	"math"

	"github.com/gobench/gobench/runtime/internal/agree"
	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/shm"
	"github.com/gobench/gobench/runtime/internal/sys"
	"github.com/gobench/gobench/runtime/mpi"
)

// Allocate returns a window with n zeroed elements on this rank; other ranks may choose other
// lengths. It is the fastest kind: a transfer is one copy by the origin.
//
// Like the other constructors it is collective, and an error on one rank is an error on all.
func Allocate[T any](c *mpi.Comm, n int) (*Window[T], error) {
	return newWindow[T](c, "Allocate", KindAllocated, n, nil)
}

// AllocateShared is [Allocate] with the ranks' parts end to end, and open to plain loads and
// stores through [Window.Shared].
func AllocateShared[T any](c *mpi.Comm, n int) (*Window[T], error) {
	return newWindow[T](c, "AllocateShared", KindShared, n, nil)
}

// Create returns a window over a slice that the program has already. Transfers to it are served
// by its owner while that waits in the runtime, and go through the kernel otherwise, so they cost
// more than on an allocated window unless the slice is from [mpi.Alloc].
func Create[T any](c *mpi.Comm, local []T) (*Window[T], error) {
	return newWindow(c, "Create", KindCreated, len(local), local)
}

// CreateDynamic returns a window without memory, to which each rank adds its own with
// [Window.Attach].
func CreateDynamic[T any](c *mpi.Comm) (*Window[T], error) {
	return newWindow[T](c, "CreateDynamic", KindDynamic, 0, nil)
}

func newWindow[T any](c *mpi.Comm, op string, kind Kind, n int, local []T) (*Window[T], error) {
	w := new(Window[T])
	memory := comm.Erase(local)
	w.channel, w.kind, w.elem = (*comm.Comm)(c).State().Messages.Apart(), kind, memory.Elem
	w.scalar, _ = kernel.TypeOf[T]()
	w.word = w.scalar != kernel.Opaque && w.scalar != kernel.Complex64 && (w.elem == 4 || w.elem == 8)
	if err := w.build(c, n, memory.Data); err != nil {
		_ = w.release() // the first error says more
		return nil, w.fail(op, engine.Absent, err)
	}
	return w, nil
}

// part is what a rank tells the others about its memory.
type part struct {
	length, elem int
	address      uintptr
	location     shm.Location
	id           uint32
	kind         Kind
	scalar       kernel.Type
}

func (w *window) build(c *mpi.Comm, length int, local []byte) error {
	host := w.channel.Engine.Host()
	w.targets = make([]target, c.Size())
	w.self = &w.targets[c.Rank()]
	var failure error
	if !w.allocates() {
		w.server = engine.Attachment[server](w.channel.Engine)
		w.self.id = w.server.add(w)
		failure = w.server.reserve(w.channel.Engine)
	}
	parts := make([]part, c.Size())
	own := part{length, w.elem, sys.Address(local), host.Heap.Locate(local), w.self.id, w.kind, w.scalar}
	if err := mpi.Allgather(c, parts, []part{own}); err != nil {
		return err
	}
	if err := checkParts(parts); err != nil {
		return err
	}
	offsets := w.dataOffsets(parts)
	dataSize := offsets[len(parts)]
	if err := w.shareSegment(c, dataSize, failure); err != nil {
		return err
	}
	w.control.plan(w.segment.Bytes, w.kind, len(parts), dataSize)
	w.control.updating = &w.control.targets[c.Rank()].updating
	for rank, p := range parts {
		t := &w.targets[rank]
		t.window, t.rank, t.length, t.address, t.id = w, rank, p.length, p.address, p.id
		t.shared, t.pair = &w.control.targets[rank], w.control.pair(rank, c.Rank())
		switch size := p.length * w.elem; {
		case w.allocates():
			t.memory = w.control.data[offsets[rank]:][:size:size]
		case t == w.self:
			t.memory = local
		case p.location != 0:
			t.memory = host.Neighbour(w.channel.Group.Members()[rank]).View(p.location, size)
		}
		w.route(t)
	}
	start, end := offsets[c.Rank()], offsets[c.Rank()+1]
	err := agree.OnError(c, w.segment.Reserve(w.control.dataAt+start, end-start))
	w.segment.Withdraw()
	return err
}

func (w *window) allocates() bool { return w.kind == KindAllocated || w.kind == KindShared }

// route chooses how transfers reach a target.
func (w *window) route(t *target) {
	t.mapped = t.length
	if w.kind == KindDynamic {
		t.regions, t.mapped = &w.control.regions[t.rank], -1
	}
	if w.allocates() || t == w.self {
		return
	}
	// This rank serves the other even if it has no need to call it.
	caller := w.server.connect(w.channel.Engine, w.channel.Group.Members()[t.rank])
	if t.memory == nil {
		t.caller, t.mapped = caller, -1
	}
}

// checkParts gives the same answer on every rank.
func checkParts(parts []part) error {
	first := parts[0]
	for rank, p := range parts {
		switch {
		case p.elem == 0:
			return comm.ErrElement
		case p.kind != first.kind:
			return comm.Invalid("rank 0 makes a window of the kind %v, and rank %d one of the kind %v", first.kind, rank, p.kind)
		case p.elem != first.elem || p.scalar != first.scalar:
			return comm.Invalid("ranks 0 and %d have different element types", rank)
		case p.length < 0:
			return comm.Invalid("rank %d asks for %d elements", rank, p.length)
		case p.length > math.MaxInt/2/len(parts)/p.elem:
			return mpi.ErrNoMemory
		}
	}
	return nil
}

// dataOffsets returns where each rank's allocated memory starts, and then where the last ends.
func (w *window) dataOffsets(parts []part) []int {
	offsets := make([]int, len(parts)+1)
	for rank, p := range parts {
		switch size := p.length * w.elem; w.kind {
		case KindAllocated:
			offsets[rank+1] = offsets[rank] + sys.RoundUp(size, sys.PageSize)
		case KindShared:
			offsets[rank+1] = offsets[rank] + size
		}
	}
	return offsets
}

// shareSegment gives every rank the window's segment, unless one of them has failed.
func (w *window) shareSegment(c *mpi.Comm, dataSize int, failure error) error {
	space := w.channel.Engine.Host().Space()
	ref := make([]shm.Ref, 1)
	if c.Rank() == 0 && failure == nil {
		size := w.control.plan(nil, w.kind, c.Size(), dataSize)
		if failure = shm.CheckRoom(size); failure == nil {
			w.segment, failure = space.Create(size)
		}
		if failure == nil {
			ref[0], failure = w.segment.Ref, w.segment.Reserve(0, w.control.dataAt)
		}
	}
	if err := mpi.Bcast(c, ref, 0); err != nil {
		return err
	}
	if c.Rank() != 0 && failure == nil && ref[0].Size > 0 {
		w.segment, failure = space.Open(ref[0])
	}
	return agree.OnError(c, failure)
}
