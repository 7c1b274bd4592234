package coll

import (
	"sync"

	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/plan"
	"github.com/gobench/gobench/runtime/internal/shape"
	"github.com/gobench/gobench/runtime/internal/tuning"
)

// operation is a plan bound to buffers: the engine's task for every form of every collective.
type operation struct {
	plan    plan.Plan
	planned planKey
	home    *sync.Pool // nil for a persistent operation
	tag     int

	dst, src  shape.Buffer
	combine   kernel.Func
	bcastRoot bool
	unit      int // bytes in an element of the plan

	next      int // the first step of the next round
	areas     [plan.Incoming][]byte
	borrowed  [plan.Incoming]*engine.Scratch
	reduction engine.Reduction
}

// planKey is all that the plan of a fixed-count call without neighbours depends on.
type planKey struct {
	algorithm                               *plan.Algorithm
	hosts                                   *plan.Hosts
	rank, size, root, count, segment, radix int
	inPlace, commutative                    bool
}

// spares keeps finished operations by collective, at the root and elsewhere, so that a repeated call finds its plan built.
// The collector trims them.
var spares [plan.Collectives][2]sync.Pool

func spareOperation(c plan.Collective, atRoot bool) *operation {
	home := &spares[c][0]
	if atRoot {
		home = &spares[c][1]
	}
	if o, ok := home.Get().(*operation); ok {
		return o
	}
	return &operation{home: home}
}

// load binds the operation to a checked call.
func (o *operation) load(r *Runner, k *Call, choice *tuning.Choice) {
	o.dst, o.src, o.combine = k.Dst, k.Src, k.combine
	o.bcastRoot = k.Collective == plan.Bcast && r.rank == k.Root
	key := planKey{
		algorithm: choice.Algorithm, hosts: r.hosts, rank: r.rank, size: r.size, root: k.Root, count: k.length / k.Src.Elem,
		radix: choice.Radix, inPlace: k.inPlace, commutative: k.commutative,
	}
	// An empty call runs the plan for one element of no bytes, so that a rank that passed nil by
	// mistake meets the others' data and gets an error.
	if o.unit = k.Src.Elem; key.count == 0 && k.Collective != plan.Barrier && k.Collective.SharesSize() && !k.Collective.Listed() {
		key.count, o.unit = 1, 0
	}
	if choice.Segment > 0 {
		key.segment = max(1, choice.Segment/k.Src.Elem)
	}
	neighborly := k.Collective >= plan.NeighborAllgather
	if key == o.planned && !k.Collective.Listed() && !neighborly {
		return
	}
	call := plan.Call{
		Rank: key.rank, Size: key.size, Root: key.root, Count: key.count, Segment: key.segment, Radix: key.radix,
		Send: k.Send.division(key.count), Recv: k.Recv.division(key.count), InPlace: key.inPlace, Commutative: key.commutative,
		Hosts: key.hosts,
	}
	if t := r.state.Topology; neighborly {
		call.Neighbors = plan.Neighbors{Sources: t.Sources, Destinations: t.Destinations, Cartesian: t.Cartesian}
	}
	o.plan.Build(key.algorithm, &call)
	o.planned = key
}

// start runs the plan. A plan knows no layouts, so a buffer that has one is packed first, or
// unpacked last.
func (o *operation) start(channel *engine.Channel, name string) engine.Handle {
	o.next = 0
	o.areas[plan.Source], o.areas[plan.Dest] = o.src.Data, o.dst.Data
	if o.src.Shape != nil {
		o.src.ReadAt(o.borrow(plan.Source, o.src.Len()), 0)
	}
	if o.dst.Shape != nil {
		o.borrow(plan.Dest, o.dst.Len())
	}
	if o.bcastRoot {
		o.areas[plan.Dest] = o.areas[plan.Source]
	}
	if o.plan.Scratch > 0 {
		o.borrow(plan.Scratch, o.plan.Scratch*o.unit)
	}
	return channel.Start(name, o)
}

func (o *operation) borrow(area plan.Area, size int) []byte {
	o.borrowed[area] = engine.Borrow(size)
	o.areas[area] = o.borrowed[area].Bytes
	return o.areas[area]
}

func (o *operation) bytes(at plan.Ref, count int) []byte {
	return o.areas[at.Area][at.Offset*o.unit:][:count*o.unit]
}

// Advance starts the plan's next round.
func (o *operation) Advance(round *engine.Round) (done bool) {
	if round.Err() != nil || o.next == len(o.plan.Steps) {
		if round.Err() == nil && o.dst.Shape != nil {
			o.unpack()
		}
		o.release()
		return true
	}
	for ended := false; !ended; o.next++ {
		step := &o.plan.Steps[o.next]
		o.take(round, step)
		ended = step.EndsRound
	}
	round.Worked()
	return false
}

func (o *operation) take(round *engine.Round, s *plan.Step) {
	if s.Kind == plan.Send {
		round.Send(&shape.Buffer{Data: o.bytes(s.A, s.Count), Elem: o.src.Elem}, s.Peer, o.tag)
		return
	}
	dst := shape.Buffer{Data: o.bytes(s.Dst, s.Count), Elem: o.src.Elem}
	switch s.Kind {
	case plan.Recv:
		round.Recv(&dst, s.Peer, o.tag, nil)
	case plan.RecvReduce:
		incomingFirst, with := s.A.Area == plan.Incoming, s.A
		if incomingFirst {
			with = s.B
		}
		o.reduction = engine.Reduction{Func: o.combine, With: o.bytes(with, s.Count), IncomingFirst: incomingFirst}
		round.Recv(&dst, s.Peer, o.tag, &o.reduction)
	case plan.Combine:
		o.combine(dst.Data, o.bytes(s.A, s.Count), o.bytes(s.B, s.Count))
	case plan.Copy:
		round.Copy(dst.Data, o.bytes(s.A, s.Count))
	}
}

// unpack moves the result into a destination with a layout. A reduction fills all of it. Other
// plans may leave gaps, which must keep their contents.
func (o *operation) unpack() {
	if o.combine != nil {
		o.dst.WriteAt(o.areas[plan.Dest], 0)
		return
	}
	for i := range o.plan.Steps {
		if s := &o.plan.Steps[i]; s.Kind != plan.Send && s.Dst.Area == plan.Dest {
			o.dst.WriteAt(o.bytes(s.Dst, s.Count), s.Dst.Offset*o.unit)
		}
	}
}

func (o *operation) release() {
	for area, scratch := range o.borrowed {
		if scratch != nil {
			scratch.Return()
		}
		o.borrowed[area], o.areas[area] = nil, nil
	}
	o.reduction.With = nil
	if o.home != nil {
		o.dst.Data, o.src.Data = nil, nil
		o.home.Put(o)
	}
}
