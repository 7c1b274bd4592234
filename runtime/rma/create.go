package rma

import (
	"context"
	"math"
	"slices"

	"github.com/gobench/gobench/runtime/internal/agree"
	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/group"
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
// stores through [Window.Shared]. All ranks must share memory.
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
	e := w.channel.Engine
	w.targets = make([]target, c.Size())
	w.self = &w.targets[c.Rank()]
	near := w.findNear()
	var failure error
	w.server = engine.Attachment[server](e)
	w.self.id = w.server.add(w)
	if !w.allocates() {
		failure = w.server.reserve(e)
	}
	parts := make([]part, c.Size())
	own := part{length, w.elem, sys.Address(local), e.Host().Heap.Locate(local), w.self.id, w.kind, w.scalar}
	if err := mpi.Allgather(c, parts, []part{own}); err != nil {
		return err
	}
	if err := checkParts(parts); err != nil {
		return err
	}
	if w.kind == KindShared && w.spansHosts() {
		return comm.Invalid("the ranks do not all share memory, since they are on several hosts or the transport is tcp; take a communicator from SplitHost")
	}
	offsets := w.dataOffsets(parts, near)
	dataSize := offsets[len(near)]
	if err := w.shareSegment(c, near, dataSize, failure); err != nil {
		return err
	}
	if w.spansHosts() && c.Size() > mostMarkedRanks {
		var err error
		if w.meetingComm, err = c.Dup(); err != nil {
			return err
		}
		w.meetingComm = w.meetingComm.WithContext(context.Background())
	}
	w.control.plan(w.segment.Bytes, w.kind, len(near), dataSize)
	w.control.updating = &w.control.targets[w.near.Rank].updating
	w.direct = true
	for rank, p := range parts {
		t := &w.targets[rank]
		t.window, t.rank, t.length, t.address, t.id, t.mapped = w, rank, p.length, p.address, p.id, -1
		if place := w.near.Group.Position(w.channel.Group.Members()[rank]); place == group.None {
			t.far = newFar(t)
		} else {
			w.placeNear(t, place, p.location, local, offsets[place])
		}
		w.direct = w.direct && t.mapped >= 0
	}
	w.ready.Store(true)
	start, end := offsets[w.near.Rank], offsets[w.near.Rank+1]
	err := agree.OnError(c, w.segment.Reserve(w.control.dataAt+start, end-start))
	w.segment.Withdraw()
	return err
}

// findNear sets w.near, and returns its members' ranks in the window.
func (w *window) findNear() (ranks []int) {
	var members []int
	for rank, member := range w.channel.Group.Members() {
		if w.channel.Near(rank) {
			ranks, members = append(ranks, rank), append(members, member)
		}
	}
	if w.near = w.channel; len(ranks) < len(w.targets) {
		w.near = w.channel.Apart()
		w.near.Group, w.near.Rank = group.Of(members), slices.Index(ranks, w.channel.Rank)
	}
	return ranks
}

func (w *window) allocates() bool { return w.kind == KindAllocated || w.kind == KindShared }

// placeNear chooses how transfers reach a target that has a place among the near ranks.
func (w *window) placeNear(t *target, place int, location shm.Location, local []byte, dataAt int) {
	e, member := w.channel.Engine, w.near.Group.Members()[place]
	t.shared, t.pair = &w.control.targets[place], w.control.pair(place, w.near.Rank)
	switch size := t.length * w.elem; {
	case w.allocates():
		t.memory = w.control.data[dataAt:][:size:size]
	case t == w.self:
		t.memory = local
	default:
		// This rank serves the other even if it has no need to call it.
		caller := w.server.connect(e, member)
		if location != 0 {
			t.memory = e.Neighbour(member).View(location, size)
		}
		if t.memory == nil {
			t.caller = caller
		}
	}
	if w.kind == KindDynamic {
		t.regions = &w.control.regions[place]
	} else if t.caller == nil {
		t.mapped = t.length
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

// dataOffsets returns where each near rank's allocated memory starts, and then where the last ends.
func (w *window) dataOffsets(parts []part, near []int) []int {
	offsets := make([]int, len(near)+1)
	for place, rank := range near {
		switch size := parts[rank].length * w.elem; w.kind {
		case KindAllocated:
			offsets[place+1] = offsets[place] + sys.RoundUp(size, sys.PageSize)
		case KindShared:
			offsets[place+1] = offsets[place] + size
		}
	}
	return offsets
}

// shareSegment gives the ranks of each host the window's segment there, unless any rank has failed.
func (w *window) shareSegment(c *mpi.Comm, near []int, dataSize int, failure error) error {
	space := w.channel.Engine.Host().Space()
	refs := make([]shm.Ref, c.Size())
	ref := &refs[near[0]]
	if c.Rank() == near[0] && failure == nil {
		size := w.control.plan(nil, w.kind, len(near), dataSize)
		if failure = shm.CheckRoom(size); failure == nil {
			w.segment, failure = space.Create(size)
		}
		if failure == nil {
			*ref, failure = w.segment.Ref, w.segment.Reserve(0, w.control.dataAt)
		}
	}
	if err := mpi.Allgather(c, refs, refs[c.Rank():][:1]); err != nil {
		return err
	}
	if c.Rank() != near[0] && failure == nil && ref.Size > 0 {
		w.segment, failure = space.Open(*ref)
	}
	return agree.OnError(c, failure)
}
