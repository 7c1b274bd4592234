package rma

import (
	"cmp"
	"fmt"
	"sync/atomic"

	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/shape"
	"github.com/gobench/gobench/runtime/internal/sys"
	"github.com/gobench/gobench/runtime/mpi"
)

// MaxUpdateElement is the largest element, in bytes, that the atomic updates take.
const MaxUpdateElement = 128

// order is a transfer as the program asked for it.
type order struct {
	name    string
	action  action
	epoch   epochID
	rank    int
	offset  int
	reducer comm.Reducer
	// missed is where a detached region is reported, or nil for the next flush.
	missed *atomic.Bool
}

// transfer is an order that has been checked.
type transfer struct {
	effect
	target   *target
	missed   *atomic.Bool
	src, dst shape.Buffer // at the origin
	remote   *shape.Shape
	offset   int // in bytes, as is size
	size     int
}

// transfer is the general path: any action, window and layouts.
func (w *window) transfer(o *order, dst, src []byte, opts []mpi.Option) error {
	t, err := w.enter(o.name, o.epoch, o.rank)
	if t == nil {
		return err
	}
	x := transfer{
		effect: effect{action: o.action}, target: t, missed: cmp.Or(o.missed, &t.missed),
		src: shape.Buffer{Data: src, Elem: w.elem}, dst: shape.Buffer{Data: dst, Elem: w.elem},
	}
	if err = x.check(o, opts); err == nil && x.size > 0 {
		err = x.run()
	}
	if err != nil {
		return w.fail(o.name, o.rank, err)
	}
	return nil
}

func (x *transfer) check(o *order, opts []mpi.Option) error {
	w := x.target.window
	if x.action.updates() {
		if err := x.setOperation(w, o.reducer); err != nil {
			return err
		}
	}
	if len(opts) > 0 {
		if err := x.lay(opts); err != nil {
			return err
		}
	}
	if x.size = x.src.Len(); x.action.fetches() {
		x.size = x.dst.Len()
	}
	if x.action == fetch && x.op != kernel.NoOp {
		if x.src.Len() != x.size {
			return comm.Invalid("src has %d elements and dst %d", x.src.Len()/w.elem, x.size/w.elem)
		}
		if x.src.Shape == nil && x.dst.Shape == nil && sys.Overlap(x.src.Data, x.dst.Data) {
			return comm.Invalid("src and dst overlap")
		}
	}
	span := x.size / w.elem
	if x.remote != nil {
		if x.remote.Size() != span {
			return comm.Invalid("the origin has %d elements and the target's layout %d", span, x.remote.Size())
		}
		span = x.remote.Span()
	}
	x.offset = o.offset * w.elem
	return x.target.checkRange(o.offset, span)
}

func (x *transfer) lay(opts []mpi.Option) error {
	var options comm.Options
	allowed := comm.FromOption | comm.IntoOption
	if x.action == fetch {
		allowed |= comm.ResultOption
	}
	if err := comm.Collect(&options, opts, allowed); err != nil {
		return err
	}
	src, dst := options.From, options.Result
	if x.remote = options.Into; x.action == get {
		src, dst, x.remote = nil, options.Into, options.From
	}
	if x.remote != nil && x.remote.Err() != nil {
		return comm.Invalid("%w", x.remote.Err())
	}
	if x.action != get {
		if err := comm.CheckDestination(x.remote); err != nil {
			return err
		}
	}
	if err := comm.LaySource(&x.src, src); err != nil {
		return err
	}
	return comm.LayDestination(&x.dst, dst)
}

func (t *target) checkRange(offset, n int) (err error) {
	var inside bool
	switch {
	case t.window.kind != KindDynamic:
		if !(extent{0, t.length}).holds(offset, n) {
			return fmt.Errorf("%w: %d elements at offset %d, and the target has %d", ErrRange, n, offset, t.length)
		}
		return nil
	case n == 0:
		return nil
	case t.far != nil:
		inside, err = t.far.hasRegion(offset, n)
	default:
		_, region := t.regions.find(offset)
		inside = region.holds(offset, n)
	}
	if err == nil && !inside {
		err = fmt.Errorf("%w: %d elements at offset %d are not inside one attached region", ErrRange, n, offset)
	}
	return err
}

// extent is a range of elements, or of bytes.
type extent struct{ offset, length int }

func (e extent) holds(offset, n int) bool {
	return offset >= e.offset && offset-e.offset <= e.length && n <= e.length-(offset-e.offset)
}

func (x *transfer) run() (err error) {
	t, elem := x.target, x.src.Elem
	whole := shape.Run{Offset: x.offset, Len: x.size, Stride: x.size, Count: 1}
	switch {
	case x.size >= leastHelped && x.remote == nil && x.src.Shape == nil && x.dst.Shape == nil && t.canBeHelped(x.effect):
		return x.runHelped(whole)
	case t.mapped >= 0 && !x.action.updates():
		return x.copyHere()
	case x.remote == nil:
		return x.runPieces(whole, 0)
	}
	at := 0
	x.remote.Runs(elem, 0, x.size, func(run shape.Run) bool {
		run.Offset += x.offset
		err = x.runPieces(run, at)
		at += run.Len * run.Count
		return err == nil
	})
	return err
}

func (x *transfer) copyHere() error {
	memory := x.target.memory[x.offset:]
	if x.remote == nil {
		memory = memory[:x.size]
	}
	remote, err := shape.Lay(memory, x.remote, x.src.Elem)
	if err != nil {
		return err
	}
	dst, src := &remote, &x.src
	if x.action == get {
		dst, src = &x.dst, &remote
	}
	if dst.Shape == nil && src.Shape == nil {
		move(dst.Data, src.Data)
	} else {
		shape.Copy(dst, src, 0, x.size)
	}
	return nil
}

// runPieces does one run of the target's layout, which starts at a position of the packed data.
func (x *transfer) runPieces(run shape.Run, at int) error {
	for done := 0; done < run.Len*run.Count; {
		var n int
		var err error
		switch t := x.target; {
		case t.caller != nil:
			n, err = t.caller.issue(x, run, done, at+done)
		case t.far != nil:
			n, err = t.far.issue(x, run, done, at+done)
		default:
			n, err = x.execute(run, done, at+done)
		}
		if err != nil {
			return err
		}
		done += n
	}
	return nil
}

// cut returns the part of a run that follows its first done bytes: at most limit bytes, in whole
// elements unless those are longer.
func (x *transfer) cut(run shape.Run, done, limit int) shape.Run {
	if done == 0 && run.Len*run.Count <= limit {
		return run
	}
	if elem := x.src.Elem; elem <= limit {
		limit -= limit % elem
	}
	piece, within := done/run.Len, done%run.Len
	run.Offset += piece*run.Stride + within
	if within > 0 || run.Len > limit {
		run.Len, run.Count = min(limit, run.Len-within), 1
	} else {
		run.Count = min(run.Count-piece, limit/run.Len)
	}
	return run
}

// execute does the next part of a run without the target's help, and returns its size.
func (x *transfer) execute(run shape.Run, done, at int) (int, error) {
	const longestCopy = 1 << 20
	limit := longestCopy
	if x.action.updates() || x.src.Shape != nil || x.dst.Shape != nil {
		limit = longestUpdate
	}
	run = x.cut(run, done, limit)
	size := run.Len * run.Count
	inSize, outSize := x.sizes(size)
	var in, out []byte
	if x.src.Shape == nil && x.dst.Shape == nil {
		if inSize > 0 {
			in = x.src.Data[at:][:inSize]
		}
		if outSize > 0 {
			out = x.dst.Data[at:][:outSize]
		}
		return size, x.target.apply(x.effect, run, out, in)
	}
	scratch := engine.Borrow(inSize + outSize)
	defer scratch.Return()
	in, out = scratch.Bytes[:inSize], scratch.Bytes[inSize:]
	if inSize > 0 {
		x.src.ReadAt(in, at)
	}
	err := x.target.apply(x.effect, run, out, in)
	if err == nil && outSize > 0 {
		x.dst.WriteAt(out, at)
	}
	return size, err
}
