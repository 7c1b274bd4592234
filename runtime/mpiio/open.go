package mpiio

import (
	"cmp"
	"errors"
	"io"
	"math/bits"
	"os"
	"path/filepath"
	"slices"

	"github.com/gobench/gobench/runtime/internal/agree"
	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/store"
	"github.com/gobench/gobench/runtime/internal/twophase"
	"github.com/gobench/gobench/runtime/mpi"
	"github.com/gobench/gobench/runtime/rma"
)

// Mode is how a file is opened: one of ReadOnly, WriteOnly and ReadWrite, and any of the others.
type Mode uint

// The parts of a mode.
const (
	ReadOnly      Mode = 1 << iota
	WriteOnly          // slower than ReadWrite on cached data, which it cannot map
	ReadWrite          // both
	Create             // make the file if it does not exist
	Exclusive          // with Create: fail if it does
	Truncate           // empty the file
	Append             // start the pointers at the end of the file
	DeleteOnClose      // remove the file in Close

	allModes = DeleteOnClose<<1 - 1
)

func (m Mode) check() error {
	switch {
	case m&^allModes != 0 || bits.OnesCount(uint(m&(ReadOnly|WriteOnly|ReadWrite))) != 1:
		return comm.Invalid("a mode needs exactly one of ReadOnly, WriteOnly and ReadWrite")
	case m&ReadOnly != 0 && m&(Create|Truncate) != 0:
		return comm.Invalid("ReadOnly does not go with Create or Truncate")
	case m&(Create|Exclusive) == Exclusive:
		return comm.Invalid("Exclusive needs Create")
	}
	return nil
}

var openFlags = map[Mode]int{
	WriteOnly: os.O_WRONLY, ReadWrite: os.O_RDWR, Create: os.O_CREATE, Exclusive: os.O_EXCL, Truncate: os.O_TRUNC,
}

func (m Mode) flags() (flags int) {
	for mode, flag := range openFlags {
		if m&mode != 0 {
			flags |= flag
		}
	}
	return flags
}

// Open opens a regular file on all ranks of c. It is collective. The ranks give the same mode and
// hints, and paths that lead to the same file. The view starts out as all of the file's bytes.
func Open(c *mpi.Comm, path string, mode Mode, hints Hints) (*File, error) {
	own, err := c.Dup()
	if err != nil {
		return nil, err
	}
	f := &File{comm: own, channel: &(*comm.Comm)(own).State().Messages, mode: mode, hints: hints}
	if err := f.open(path); err != nil {
		f.abandon()
		return nil, f.fail("Open", err)
	}
	return f, nil
}

func (f *File) open(path string) (err error) {
	type arguments struct {
		mode  Mode
		hints Hints
	}
	if err := same(f.comm, "modes or hints", arguments{f.mode, f.hints}); err != nil {
		return err
	}
	if err := cmp.Or(f.mode.check(), f.hints.check()); err != nil {
		return err
	}
	// Rank 0 goes first, and is alone in creating and emptying the file.
	if err := f.onRankZero(func() error { return f.openStore(path, f.mode) }); err != nil {
		return err
	}
	if f.comm.Rank() != 0 {
		err = f.openStore(path, f.mode&^(Create|Exclusive|Truncate))
	}
	if err := agree.OnError(f.comm, err); err != nil {
		return err
	}
	if f.local, err = f.sharesPageCache(); err != nil {
		return err
	}
	f.shares = make([]twophase.Share, f.comm.Size()+1)
	f.exchange = twophase.New(f.comm, f.store, f.hints.domains(f.comm.Hosts(), f.local))
	if f.view, err = store.NewView(0, 1, nil); err != nil {
		return err
	}
	if f.shared.window, err = rma.Allocate[int64](f.comm, 1); err != nil || f.mode&Append == 0 {
		return err
	}
	f.pointer, err = f.seekShared(0, io.SeekEnd)
	return err
}

func (f *File) openStore(path string, mode Mode) (err error) {
	if f.store, err = store.Open(path, mode.flags(), !f.hints.NoMapping); err != nil || filepath.IsAbs(path) {
		f.path = path
		return err
	}
	// Not filepath.Abs, whose cleaning of ".." could lead past a symbolic link to another file.
	folder, err := os.Getwd()
	f.path = folder + string(filepath.Separator) + path
	return err
}

// same fails on all ranks unless they all give the same value.
func same[T comparable](c *mpi.Comm, what string, own T) error {
	all := make([]T, c.Size())
	if err := mpi.Allgather(c, all, []T{own}); err != nil {
		return err
	}
	if rank := slices.IndexFunc(all, func(v T) bool { return v != all[0] }); rank >= 0 {
		return comm.Invalid("ranks 0 and %d give different %s", rank, what)
	}
	return nil
}

// onRankZero runs do on rank 0, and gives every rank its result.
func (f *File) onRankZero(do func() error) (err error) {
	if f.comm.Rank() == 0 {
		err = do()
	}
	return agree.OnError(f.comm, err)
}

// Close waits for this rank's non-blocking calls and closes the file. It is collective. It does
// not put the data on the device; [File.Sync] does.
func (f *File) Close() error {
	return f.together("Close", func() error {
		f.mu.Lock()
		f.closed = true
		f.mu.Unlock()
		err := agree.OnError(f.comm, f.store.Close())
		if f.mode&DeleteOnClose != 0 {
			err = errors.Join(err, f.onRankZero(func() error { return os.Remove(f.path) }))
		}
		return errors.Join(err, f.shared.window.Free(), f.comm.Free())
	})
}

// abandon undoes an Open that has failed, whose error says more than any that could follow.
func (f *File) abandon() {
	if f.store != nil {
		_ = f.store.Close()
	}
	if f.shared.window != nil {
		_ = f.shared.window.Free()
	}
	_ = f.comm.Free()
}

// Delete removes a file, once for all ranks of c. It is collective.
func Delete(c *mpi.Comm, path string) (err error) {
	if err := mpi.Barrier(c); err != nil {
		return err
	}
	if c.Rank() == 0 {
		err = os.Remove(path)
	}
	if err := agree.OnError(c, err); err != nil {
		return (*comm.Comm)(c).State().Messages.Fail("Delete", engine.Absent, engine.Absent, err)
	}
	return nil
}
