package mpiio

import (
	"os"
	"sync"
	"sync/atomic"

	"github.com/gobench/gobench/runtime/internal/agree"
	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/shape"
	"github.com/gobench/gobench/runtime/internal/store"
	"github.com/gobench/gobench/runtime/internal/twophase"
	"github.com/gobench/gobench/runtime/layout"
	"github.com/gobench/gobench/runtime/mpi"
)

// File is a file that the ranks of a communicator have open together. It is safe for concurrent
// use, but all ranks must make its collective calls in the same order.
type File struct {
	comm    *mpi.Comm // the file's own, so that its messages never meet the program's
	channel *engine.Channel
	path    string
	mode    Mode
	hints   Hints
	local   bool // the file system is, on every rank
	store   *store.Store
	shared  sharedState
	method  atomic.Uint32

	// Independent calls have a queue of their own, so that they never wait for another rank's arrival.
	independent, collective queue
	// These belong to the running collective call.
	exchange *twophase.Exchange
	shares   []twophase.Share // one for each rank, and then this rank's again

	mu      sync.Mutex
	view    *store.View
	pointer int64
	atomic  bool
	closed  bool
}

func (f *File) fail(op string, cause error) error {
	if cause == nil {
		return nil
	}
	return f.channel.Fail(op, engine.Absent, engine.Absent, cause)
}

// currentView fails if the file is closed.
func (f *File) currentView() (*store.View, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return nil, os.ErrClosed
	}
	return f.view, nil
}

// together runs a collective call that is no transfer, after this rank's earlier calls.
func (f *File) together(op string, do func() error) error {
	f.independent.drain()
	f.collective.enter()
	defer f.collective.leave()
	if _, err := f.currentView(); err != nil {
		return f.fail(op, err)
	}
	return f.fail(op, do())
}

// SetView makes this rank see the elements of type T that a layout selects. The layout starts at
// the byte offset displacement and repeats, one extent after another; nil selects every element.
// Its offsets must rise, and it may be empty. Both pointers go back to 0.
//
// SetView is collective. Ranks may give different layouts and displacements, but their elements
// must have one size. If it fails, all keep their views.
func SetView[T any](f *File, displacement int64, l *layout.Layout) error {
	return f.setView(int(displacement), comm.Erase[T](nil).Elem, (*shape.Shape)(l))
}

func (f *File) setView(displacement, elem int, pattern *shape.Shape) error {
	return f.together("SetView", func() error {
		if err := same(f.comm, "sizes of element", elem); err != nil {
			return err
		}
		if elem == 0 {
			return comm.ErrElement
		}
		view, err := store.NewView(displacement, elem, pattern)
		if err != nil {
			err = comm.Invalid("%w", err)
		}
		if err := agree.OnError(f.comm, err); err != nil {
			return err
		}
		f.mu.Lock()
		f.view, f.pointer = view, 0
		f.mu.Unlock()
		return f.onRankZero(func() error { return f.shared.set(0) })
	})
}

// Size returns the length of the file in bytes.
func (f *File) Size() (int64, error) {
	size, err := 0, error(nil)
	if _, err = f.currentView(); err == nil {
		size, err = f.store.Size()
	}
	return int64(size), f.fail("Size", err)
}

// Truncate cuts the file to a length in bytes, or extends it with zeros. It is collective.
func (f *File) Truncate(size int64) error { return f.resize("Truncate", size, f.store.Truncate) }

// Preallocate reserves space for the file's first size bytes, and extends it with zeros if it is
// shorter. It is collective. Where the file system cannot, it fails with [errors.ErrUnsupported].
func (f *File) Preallocate(size int64) error {
	return f.resize("Preallocate", size, f.store.Preallocate)
}

func (f *File) resize(op string, size int64, change func(int) error) error {
	return f.together(op, func() error {
		switch err := same(f.comm, "sizes", size); {
		case err != nil:
			return err
		case size < 0:
			return comm.Invalid("the size is %d", size)
		case f.mode&ReadOnly != 0:
			return errReadOnly
		}
		return f.onRankZero(func() error { return change(int(size)) })
	})
}

// Sync returns once all that any rank has written is on the device. It is collective.
func (f *File) Sync() error {
	return f.together("Sync", func() error { return agree.OnError(f.comm, f.store.Sync()) })
}

// SetAtomic turns atomic mode on or off. It is collective. In atomic mode each rank's transfer
// happens all at once as far as the other transfers on this File can tell, and writes take turns.
func (f *File) SetAtomic(on bool) error {
	return f.together("SetAtomic", func() error {
		if err := same(f.comm, "settings", on); err != nil {
			return err
		}
		f.mu.Lock()
		defer f.mu.Unlock()
		f.atomic = on
		return nil
	})
}

// Atomic reports whether atomic mode is on.
func (f *File) Atomic() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.atomic
}
