// Package store is one rank's access to a file: views, and the ways to move the pieces of one.
// These are vectored system calls, data sieving for reads, and copies to and from a shared
// mapping. None of them writes a byte that it was not given.
package store

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// ErrShrunk is a read of bytes that were there when it began.
var ErrShrunk = fmt.Errorf("the file shrank during the read: %w", io.ErrUnexpectedEOF)

// Kind says how a file system keeps the views of several processes the same.
type Kind uint8

const (
	// Network is a file system whose hosts cache for themselves, or an unknown one.
	Network Kind = iota
	// Parallel is one that keeps the caches of its hosts coherent.
	Parallel
	// Local is one with a single page cache.
	Local
)

// Identity tells the files of a host apart, and nearly always those of different hosts.
type Identity struct{ Device, Inode uint64 }

// Store is an open file. Its methods take turns.
type Store struct {
	// Kind and Call may be changed before the first transfer, as tests do.
	Kind Kind
	Call func(fd int, pieces [][]byte, offset int, write bool) (int, error)

	Identity Identity

	mu       sync.Mutex
	file     *os.File
	fd       int
	writable bool
	vector   vector
	mapping  mapping
}

// Open opens a regular file with the flags of [os.OpenFile].
func Open(path string, flags int, mayMap bool) (*Store, error) {
	// Without O_NONBLOCK, opening a named pipe would wait for its other end.
	file, err := os.OpenFile(path, flags|unix.O_NONBLOCK, 0o666)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a regular file", path)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	access := flags & unix.O_ACCMODE
	s := &Store{Call: systemCall, file: file, fd: int(file.Fd()), writable: access != os.O_RDONLY}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		s.Identity = Identity{uint64(stat.Dev), stat.Ino} //nolint:unconvert // Dev is narrower on darwin
	}
	s.Kind, s.vector.store = kindOf(s.fd, s.writable), s
	s.mapping = mapping{store: s, windowBytes: windowBytes, off: !mayMap || !canMap || access == os.O_WRONLY}
	return s, nil
}

// Close closes the file.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mapping.drop()
	s.fd = -1
	return s.file.Close()
}

// Sync puts what was written on the device, and lets go of the file's pages.
func (s *Store) Sync() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mapping.drop()
	return s.file.Sync()
}

// Truncate sets the size of the file.
func (s *Store) Truncate(size int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mapping.drop()
	return s.file.Truncate(int64(size))
}

// Preallocate reserves space for the first size bytes, and makes the file at least that long.
func (s *Store) Preallocate(size int) error {
	return s.holding(Range{0, size}, true, func() error {
		if size == 0 {
			return nil
		}
		return s.failed("preallocate", s.allocate(size))
	})
}

// Size returns the size of the file.
func (s *Store) Size() (size int, err error) {
	err = s.holding(Range{MaxOffset, MaxOffset + 1}, s.writable, func() error {
		size, err = s.size()
		return err
	})
	return size, err
}

func (s *Store) size() (int, error) {
	var stat unix.Stat_t
	err := uninterrupted(func() error { return unix.Fstat(s.fd, &stat) })
	return int(stat.Size), s.failed("stat", err)
}

// Prepare shortens a read to the whole units that the file holds, and says what a mapping would
// do for the transfer.
func (s *Store) Prepare(t *Transfer, unit int) (Gain, error) {
	if t.Len == 0 {
		return NoGain, nil
	}
	if !t.Write {
		size, err := s.Size()
		if err != nil {
			return NoGain, err
		}
		t.Len = t.below(size) / unit * unit
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.mapping.gain(t), nil
}

// Move carries out a prepared transfer, and reports whether that was through a mapping.
func (s *Store) Move(t *Transfer, gain Gain) (mapped bool, err error) {
	if t.Len == 0 {
		return false, nil
	}
	bounds := t.Bounds()
	err = s.holding(bounds, t.Write, func() error {
		if gain == SparesCalls {
			// A mapping cannot make the file longer, so the last byte goes first.
			last := *t
			last.cut(t.Len - 1)
			if err := s.moveByCalls(&last); err != nil {
				return err
			}
		}
		// After a fault the system calls either succeed or name the cause.
		if mapped = gain != NoGain && s.mapping.move(t, bounds); mapped {
			return nil
		}
		return s.moveByCalls(t)
	})
	return mapped, err
}

// MoveImage reads or writes parts of an image of the file that starts at the offset base.
// The parts rise, and count from the start of the image.
func (s *Store) MoveImage(image []byte, base int, parts iter.Seq[Range], write bool) error {
	return s.holding(Range{base, base + len(image)}, write, func() error {
		s.vector.begin(write, 0)
		for part := range parts {
			s.vector.add(image[part.Start:part.End], base+part.Start)
		}
		return s.vector.finish()
	})
}

// holding runs f alone on this rank. On a network file system it also locks a range: that makes
// an NFS client forget what it has cached, write only the changed bytes of a page, and send them
// before the lock is released.
func (s *Store) holding(r Range, exclusive bool, f func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.Kind != Network {
		return f()
	}
	lock := unix.Flock_t{Type: unix.F_RDLCK, Start: int64(r.Start), Len: int64(r.Len())}
	if exclusive {
		lock.Type = unix.F_WRLCK
	}
	set := func() error {
		return s.failed("lock", uninterrupted(func() error { return unix.FcntlFlock(uintptr(s.fd), lockAndWait, &lock) }))
	}
	switch err := set(); {
	case errors.Is(err, errors.ErrUnsupported):
		return f()
	case err != nil:
		return err
	}
	err := f()
	lock.Type = unix.F_UNLCK
	return errors.Join(err, set())
}

func (s *Store) failed(op string, err error) error {
	if err == nil {
		return nil
	}
	return &os.PathError{Op: op, Path: s.file.Name(), Err: err}
}

func uninterrupted(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}
