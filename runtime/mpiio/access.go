package mpiio

import (
	"cmp"
	"os"
	"slices"

	"github.com/gobench/gobench/runtime/internal/agree"
	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/shape"
	"github.com/gobench/gobench/runtime/internal/store"
	"github.com/gobench/gobench/runtime/internal/twophase"
	"github.com/gobench/gobench/runtime/mpi"
	"github.com/gobench/gobench/runtime/rma"
)

var (
	errReadOnly  = comm.Invalid("the file is open only for reading")
	errWriteOnly = comm.Invalid("the file is open only for writing")
)

// form is what tells the calls that transfer data apart.
type form uint8

const (
	reading form = 0
	writing form = 1 << iota
	collective
	ownPointer
	sharedPointer
)

// access is one call that transfers data.
type access struct {
	store.Transfer
	form   form
	atomic bool
	// err is a fault in the arguments. A collective call goes on with it, to tell the other ranks.
	err error
}

// transfer is the core of the blocking calls.
func (f *File) transfer(op string, form form, memory shape.Buffer, offset int64, opts []mpi.Option) (int, error) {
	a := access{form: form}
	if !f.begin(&a, memory, offset, opts) {
		return 0, f.fail(op, a.err)
	}
	if form&collective != 0 {
		f.collective.enter()
		defer f.collective.leave()
	}
	n, err := f.complete(&a)
	return n, f.fail(op, err)
}

// write is transfer without the count.
func (f *File) write(op string, form form, memory shape.Buffer, offset int64, opts []mpi.Option) error {
	_, err := f.transfer(op, form, memory, offset, opts)
	return err
}

// start is the core of the non-blocking calls.
func (f *File) start(op string, form form, memory shape.Buffer, offset int64, opts []mpi.Option) mpi.Request {
	a := &access{form: form}
	if !f.begin(a, memory, offset, opts) {
		return mpi.Request(engine.Failed(f.fail(op, a.err)))
	}
	queue := &f.independent
	if form&collective != 0 {
		queue = &f.collective
	}
	handle, finish := f.channel.Pending(op)
	queue.start(func() { finish(f.complete(a)) })
	return mpi.Request(handle)
}

// begin does what cannot wait: it checks the arguments, and takes the call's place in the file.
// It reports whether the call goes on.
func (f *File) begin(a *access, memory shape.Buffer, offset int64, opts []mpi.Option) bool {
	a.Memory, a.Write = memory, a.form&writing != 0
	f.mu.Lock()
	if f.closed {
		f.mu.Unlock()
		a.err = os.ErrClosed
		return false
	}
	a.View, a.atomic = f.view, f.atomic
	if a.err = a.lay(f.mode, opts); a.form&ownPointer != 0 {
		a.place(f.pointer)
		f.pointer += a.elements()
	}
	f.mu.Unlock()
	switch {
	case a.form&(ownPointer|sharedPointer) == 0:
		a.place(offset)
	case a.form&(collective|sharedPointer) == sharedPointer && a.err == nil:
		offset, a.err = f.shared.advance(a.elements())
		a.place(offset)
	}
	return a.err == nil || a.form&collective != 0
}

// lay applies the options to the memory, and sets the length if all is well.
func (a *access) lay(mode Mode, opts []mpi.Option) error {
	var options comm.Options
	var err error
	switch {
	case a.Write && mode&ReadOnly != 0:
		return errReadOnly
	case !a.Write && mode&WriteOnly != 0:
		return errWriteOnly
	case a.Write:
		err = comm.Collect(&options, opts, comm.FromOption)
		err = cmp.Or(err, comm.LaySource(&a.Memory, options.From))
	default:
		err = comm.Collect(&options, opts, comm.IntoOption)
		err = cmp.Or(err, comm.LayDestination(&a.Memory, options.Into))
	}
	if err != nil {
		return err
	}
	if a.Memory.Len()%a.View.Elem() != 0 {
		return comm.Invalid("%d bytes are not a whole number of the view's %d-byte elements", a.Memory.Len(), a.View.Elem())
	}
	a.Len = a.Memory.Len()
	return nil
}

// elements returns the length in elements of the view.
func (a *access) elements() int64 { return int64(a.Len / a.View.Elem()) }

func (a *access) place(offset int64) {
	if a.err = cmp.Or(a.err, checkWithin(a.View, offset, a.elements())); a.err != nil || a.Len == 0 {
		a.Len = 0
		return
	}
	a.At = int(offset) * a.View.Elem()
}

// complete carries the call out, and returns how many elements of memory it has moved.
func (f *File) complete(a *access) (n int, err error) {
	if a.form&collective != 0 {
		err = f.moveTogether(a)
	} else {
		err = f.moveAlone(a)
	}
	if err != nil {
		return 0, err
	}
	return a.Len / a.Memory.Elem, nil
}

func (f *File) moveAlone(a *access) error {
	prepareAndMove := func(rma.Epoch[int64]) error {
		gain, err := f.store.Prepare(&a.Transfer, a.Memory.Elem)
		if err != nil {
			return err
		}
		return f.move(a, gain)
	}
	switch {
	case !a.atomic:
		return prepareAndMove(rma.Epoch[int64]{})
	case a.Write:
		return f.shared.locked(rma.Exclusive, prepareAndMove)
	}
	return f.shared.locked(rma.Shared, prepareAndMove)
}

func (f *File) move(a *access, gain store.Gain) error {
	mapped, err := f.store.Move(&a.Transfer, gain)
	method := ByCalls
	if mapped {
		method = ByMapping
	}
	f.method.Store(uint32(method))
	return err
}

func (f *File) moveTogether(a *access) error {
	if a.form&sharedPointer != 0 {
		if err := f.placeInOrder(a); err != nil {
			return err
		}
	}
	gain := store.NoGain
	if a.err == nil && !a.atomic {
		gain, a.err = f.store.Prepare(&a.Transfer, a.Memory.Elem)
	}
	shares, own := f.shares[:f.comm.Size()], f.shares[f.comm.Size():]
	own[0] = twophase.Share{Bounds: a.Bounds(), Bytes: a.Len, Pieces: a.Pieces(), Gain: gain, Write: a.Write, Failed: a.err != nil}
	if err := mpi.Allgather(f.comm, shares, own); err != nil {
		return err
	}
	switch strategy := f.hints.Strategy; {
	case slices.ContainsFunc(shares, func(s twophase.Share) bool { return s.Write != a.Write }):
		return comm.Invalid("some ranks read while others write")
	case slices.ContainsFunc(shares, func(s twophase.Share) bool { return s.Failed }):
	case a.atomic:
		a.err = f.moveAlone(a)
	case strategy == TwoPhase || strategy == Automatic && twophase.Pays(shares, f.local):
		f.method.Store(uint32(ByTwoPhase))
		a.err = f.exchange.Run(a.Transfer, twophase.Bounds(shares))
	default:
		a.err = f.move(a, gain)
	}
	return agree.OnError(f.comm, a.err)
}

// placeInOrder gives the ranks consecutive places from the shared pointer on. The last rank, which
// has heard from all the others, moves the pointer.
func (f *File) placeInOrder(a *access) error {
	if err := agree.OnError(f.comm, a.err); err != nil {
		return err
	}
	end, start, last := []int64{a.elements()}, []int64{0}, f.comm.Size()-1
	if err := mpi.Scan(f.comm, end, end, mpi.Sum); err != nil {
		return err
	}
	if f.comm.Rank() == last {
		start[0], a.err = f.shared.advance(end[0])
	}
	if err := mpi.Bcast(f.comm, start, last); err != nil {
		return err
	}
	a.place(start[0] + end[0] - a.elements())
	return nil
}
