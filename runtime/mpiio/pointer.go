package mpiio

import (
	"errors"
	"io"
	"sync"

	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/store"
	"github.com/gobench/gobench/runtime/mpi"
	"github.com/gobench/gobench/runtime/rma"
)

// sharedState is a window whose element on rank 0 is the shared pointer, and whose lock on that
// rank also makes transfers atomic. It needs nothing of the file system.
type sharedState struct {
	mu     sync.Mutex // a rank may hold only one lock on a target
	window *rma.Window[int64]
}

func (s *sharedState) locked(mode rma.LockMode, do func(rma.Epoch[int64]) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	epoch, err := s.window.Lock(0, mode)
	if err != nil {
		return err
	}
	return errors.Join(do(epoch), epoch.Unlock())
}

func (s *sharedState) update(value int64, op mpi.Op[int64]) (old int64, err error) {
	err = s.locked(rma.Shared, func(epoch rma.Epoch[int64]) error {
		old, err = epoch.FetchOp(value, 0, 0, op)
		return err
	})
	return old, err
}

// advance moves the pointer on, and returns where it was.
func (s *sharedState) advance(n int64) (int64, error) { return s.update(n, mpi.Sum) }

func (s *sharedState) set(position int64) error {
	_, err := s.update(position, mpi.Replace)
	return err
}

// Seek moves this rank's pointer as [io.Seeker] does, but in elements of the view. The end is the
// first element of the view that lies wholly past the end of the file.
func (f *File) Seek(offset int64, whence int) (int64, error) {
	view, err := f.currentView()
	if err != nil {
		return 0, f.fail("Seek", err)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	position, err := f.resolve(view, f.pointer, offset, whence)
	if err == nil {
		f.pointer = position
	}
	return position, f.fail("Seek", err)
}

// SeekShared is [File.Seek] for the shared pointer. It is collective, with the same arguments on
// all ranks.
func (f *File) SeekShared(offset int64, whence int) (position int64, err error) {
	err = f.together("SeekShared", func() error {
		position, err = f.seekShared(offset, whence)
		return err
	})
	return position, err
}

func (f *File) seekShared(offset int64, whence int) (int64, error) {
	if err := same(f.comm, "positions", [2]int64{offset, int64(whence)}); err != nil {
		return 0, err
	}
	position := make([]int64, 1)
	err := f.onRankZero(func() error {
		current, err := f.shared.advance(0)
		if err != nil {
			return err
		}
		if position[0], err = f.resolve(f.view, current, offset, whence); err != nil {
			return err
		}
		return f.shared.set(position[0])
	})
	if err == nil {
		err = mpi.Bcast(f.comm, position, 0)
	}
	return position[0], err
}

// SharedPosition returns the shared pointer.
func (f *File) SharedPosition() (position int64, err error) {
	if _, err = f.currentView(); err == nil {
		position, err = f.shared.advance(0)
	}
	return position, f.fail("SharedPosition", err)
}

// ByteOffset returns where in the file an element of the view lies.
func (f *File) ByteOffset(offset int64) (int64, error) {
	view, err := f.currentView()
	if err == nil {
		err = checkWithin(view, offset, 1)
	}
	if err != nil {
		return 0, f.fail("ByteOffset", err)
	}
	return int64(view.Offset(int(offset) * view.Elem())), nil
}

func (f *File) resolve(view *store.View, current, offset int64, whence int) (int64, error) {
	var from int64
	switch whence {
	case io.SeekStart:
	case io.SeekCurrent:
		from = current
	case io.SeekEnd:
		size, err := f.store.Size()
		if err != nil {
			return 0, err
		}
		from = int64((view.Before(size) + view.Elem() - 1) / view.Elem())
	default:
		return 0, comm.Invalid("whence is %d", whence)
	}
	if offset < -from || offset > store.MaxOffset-from {
		return 0, comm.Invalid("%d elements on from %d is not from 0 to 2^62", offset, from)
	}
	return from + offset, nil
}

// checkWithin refuses n elements from offset on unless the view has them all.
func checkWithin(view *store.View, offset, n int64) error {
	switch length := int64(view.Len() / view.Elem()); {
	case offset < 0:
		return comm.Invalid("the offset is %d", offset)
	case n > 0 && length == 0:
		return comm.Invalid("the view is empty")
	case n > 0 && offset > length-n:
		return comm.Invalid("%d elements from the offset %d reach past the file offset 2^62", n, offset)
	}
	return nil
}
