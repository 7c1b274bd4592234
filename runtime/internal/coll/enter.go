package coll

import (
	"fmt"
	"math"

	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/plan"
	"github.com/gobench/gobench/runtime/internal/sys"
	"github.com/gobench/gobench/runtime/internal/tuning"
)

// precedent is a call that passed its checks. Programs repeat their calls, and one that is alike
// in all that check and choose look at takes over their results, which is much quicker.
type precedent struct {
	binding, blocking     bool
	elements              kernel.Type
	elem, dst, src, shift int
	reducer               comm.Reducer
	wish                  tuning.Wish

	findings
	choice tuning.Choice
}

var errBusy = fmt.Errorf("%w: another goroutine is in a collective call on this communicator; give each its own with Dup",
	comm.ErrArgument)

// enter takes the runner, checks the call and chooses its algorithm. Unless it fails, the caller
// must leave, and the choice is valid until then.
func (r *Runner) enter(name string, k *Call, o *comm.Options, blocking bool) (*tuning.Choice, error) {
	if !r.busy.CompareAndSwap(0, 1) {
		return nil, r.channel.Fail(name, engine.Absent, engine.Absent, errBusy)
	}
	p := r.precedentOf(k)
	if p.binding && p.dst == len(k.Dst.Data) && p.src == len(k.Src.Data) && p.shift == k.shift() &&
		p.elem == k.Src.Elem && p.elements == k.Type && p.reducer == k.Reducer && p.blocking == blocking &&
		p.wishedBy(o) && o.From == nil && o.Into == nil && uint(k.Root) < uint(r.size) && !r.state.Freed.Load() {
		k.findings = p.findings
		k.dropUnused()
		return &p.choice, nil
	}
	if err := r.judge(p, k, o, blocking); err != nil {
		r.leave()
		return nil, r.channel.Fail(name, engine.Absent, engine.Absent, err)
	}
	return &p.choice, nil
}

func (r *Runner) leave() { kernel.Publish32(&r.busy, 0) }

func (r *Runner) precedentOf(k *Call) *precedent {
	pair := r.precedents[k.Collective]
	if pair == nil {
		pair = new([2]precedent)
		r.precedents[k.Collective] = pair
	}
	if k.Root == r.rank {
		return &pair[1]
	}
	return &pair[0]
}

// judge checks a call, chooses its algorithm, and records both in p.
func (r *Runner) judge(p *precedent, k *Call, o *comm.Options, blocking bool) (err error) {
	*p = precedent{
		blocking: blocking, elements: k.Type, elem: k.Src.Elem, dst: len(k.Dst.Data), src: len(k.Src.Data),
		shift: k.shift(), reducer: k.Reducer, wish: WishOf(o),
	}
	r.offsets = r.offsets[:0]
	if err = r.check(k, o); err != nil {
		return err
	}
	p.findings = k.findings
	p.choice, err = r.choose(k, o, blocking)
	// Layouts, blocks and neighbours are not on record, so a call that has any binds no other.
	p.binding = err == nil && o.From == nil && o.Into == nil && !k.Collective.Listed() && k.Collective < plan.NeighborAllgather
	return err
}

// wishedBy is p.wish == WishOf(o), with no call in the usual case.
func (p *precedent) wishedBy(o *comm.Options) bool {
	return p.wish.Segment == o.Segment && p.wish.Radix == o.Radix &&
		(len(p.wish.Algorithm)+len(o.Algorithm) == 0 || p.wish.Algorithm == o.Algorithm)
}

// shift returns how far Src lies after Dst if they overlap, and otherwise a value that none has.
func (k *Call) shift() int {
	shift := int(sys.Address(k.Src.Data) - sys.Address(k.Dst.Data))
	if shift >= len(k.Dst.Data) || -shift >= len(k.Src.Data) {
		return math.MinInt
	}
	return shift
}
