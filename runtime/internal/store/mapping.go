package store

import (
	"runtime/debug"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/gobench/gobench/runtime/internal/sys"
)

const (
	// A file has at most maxWindows mappings of windowBytes each. That bounds its address space,
	// its page tables and the pages that count as this process's.
	windowBytes, maxWindows = 16 << 20, 8
	// fewestPieces and fewestBytes: a transfer needs one or the other to repay the checks.
	fewestPieces, fewestBytes = 16, 64 << 10
	// closeSpacing is the distance between pieces up to which the first touch of a resident page
	// costs no more than the system calls that it spares.
	closeSpacing = 8 << 10
	// tightSpacing is the same for writes to a page that has to be read or made first.
	tightSpacing = 512
	// probes is how many pages stand for a transfer when asking whether it is resident.
	probes = 8
)

// Gain is what a mapping does for a transfer.
type Gain uint8

const (
	// NoGain means that system calls are faster, or that the file may not be mapped.
	NoGain Gain = iota
	// SparesCalls is a write of pieces so close that even slow page faults beat a call for each.
	SparesCalls
	// Resident is data in the page cache, for which nothing beats a plain copy.
	Resident
)

// mapping is the shared mappings of a file. What it assumes about the page cache decides only
// its speed: a page that has gone is faulted in, and a fault that fails is caught.
type mapping struct {
	store       *Store
	off         bool
	windowBytes int
	windows     []window // the last used comes last
	// read and written hold the latest transfers. Long pieces repay their page faults only if
	// they are used again, and having been used before is the sign of that.
	read, written Range
}

type window struct {
	base  int
	bytes []byte
}

func (m *mapping) gain(t *Transfer) Gain {
	pieces := t.Pieces()
	if m.off || m.store.Kind != Local || pieces < fewestPieces && t.Len < fewestBytes {
		return NoGain
	}
	bounds := t.Bounds()
	spacing := bounds.Len() / pieces
	switch {
	case (m.revisits(bounds, t.Write) || spacing <= closeSpacing) && m.resident(t, bounds):
		return Resident
	case t.Write && spacing <= tightSpacing:
		return SparesCalls
	}
	return NoGain
}

// revisits notes a transfer, and reports whether it lies among earlier ones that all fit the windows.
func (m *mapping) revisits(bounds Range, write bool) bool {
	seen := &m.read
	if write {
		seen = &m.written
	}
	before := *seen
	if *seen = before.Union(bounds); (seen.End-1)/m.windowBytes-seen.Start/m.windowBytes >= maxWindows {
		*seen = bounds
		return false
	}
	return *seen == before
}

func (m *mapping) resident(t *Transfer, bounds Range) bool {
	if !m.exists(bounds) {
		return false
	}
	for i := range probes {
		offset := t.View.Offset(t.At + (t.Len-1)/(probes-1)*i)
		w, err := m.window(offset)
		if err != nil || !inPageCache(w.bytes[(offset-w.base)&^(sys.PageSize-1):]) {
			return false
		}
	}
	return true
}

func (m *mapping) exists(bounds Range) bool {
	size, err := m.store.size()
	return err == nil && bounds.End <= size
}

// window returns the mapping that holds a file offset.
func (m *mapping) window(offset int) (window, error) {
	w := window{base: offset - offset%m.windowBytes}
	if i := slices.IndexFunc(m.windows, func(old window) bool { return old.base == w.base }); i >= 0 {
		w = m.windows[i]
		m.windows = append(slices.Delete(m.windows, i, i+1), w)
		return w, nil
	}
	if len(m.windows) == maxWindows {
		m.unmap(1)
	}
	protection := unix.PROT_READ
	if m.store.writable {
		protection |= unix.PROT_WRITE
	}
	var err error
	if w.bytes, err = unix.Mmap(m.store.fd, int64(w.base), m.windowBytes, protection, unix.MAP_SHARED); err == nil {
		m.windows = append(m.windows, w)
	}
	return w, err
}

// unmap removes the n windows that were used longest ago.
func (m *mapping) unmap(n int) {
	for _, w := range m.windows[:n] {
		_ = unix.Munmap(w.bytes) // fails only for memory that is no mapping
	}
	m.windows = slices.Delete(m.windows, 0, n)
}

func (m *mapping) drop() {
	m.unmap(len(m.windows))
	m.read, m.written = Range{}, Range{}
}

// move carries out a transfer by copying, and reports whether all of it is done.
func (m *mapping) move(t *Transfer, bounds Range) (done bool) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			if !m.faulted(cause) {
				panic(cause)
			}
			m.drop()
		}
	}()
	// The rest of a truncated file's last page does not fault, hence the second look at the size.
	// A store to a page that is dirty already does not set the modification time.
	return t.staged(m.copy) == nil && m.exists(bounds) && (!t.Write || touch(m.store.fd))
}

func (m *mapping) copy(t Transfer) error {
	for t.Len > 0 {
		w, err := m.window(t.View.Offset(t.At))
		if err != nil {
			return err
		}
		part := t.CutBelow(w.base + len(w.bytes))
		part.copyWith(w.bytes, w.base)
	}
	return nil
}

// faulted reports whether a panic is a memory fault in one of the windows.
func (m *mapping) faulted(cause any) bool {
	fault, ok := cause.(interface{ Addr() uintptr })
	return ok && slices.ContainsFunc(m.windows, func(w window) bool {
		return fault.Addr()-sys.Address(w.bytes) < uintptr(len(w.bytes))
	})
}
