// Package shm is the transport between the ranks of one host: shared segments, the rings in
// them, and the ways to reach a neighbour's memory.
package shm

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"unsafe"

	"github.com/gobench/gobench/runtime/internal/sys"
	"github.com/gobench/gobench/runtime/machine"
)

// LineSize is the size of a cache line. Fields that different ranks write are kept two lines
// apart, since processors fetch lines in pairs.
const LineSize = 64

// ErrNoMemory reports a request that the host cannot back with memory.
var ErrNoMemory = errors.New("not enough memory")

// Ref names a segment to the other ranks of the host. It holds no pointers.
type Ref struct {
	File sys.FileID
	Size int
}

// Segment is zeroed memory that several ranks see.
type Segment struct {
	Bytes []byte
	Ref   Ref
	file  *os.File // nil on the Go heap
	space *Space
}

// Space makes and opens segments. A nil Space uses the system's shared memory. Any other keeps
// segments on the Go heap, for ranks in one process, where the race detector sees them.
type Space struct {
	mu       sync.Mutex
	made     uint64
	segments map[uint64][]byte
}

// NewHeapSpace returns a Space on the Go heap.
func NewHeapSpace() *Space { return &Space{segments: map[uint64][]byte{}} }

// Create returns a segment of at least size bytes. Each part must be reserved before its first use.
func (s *Space) Create(size int) (*Segment, error) {
	size = sys.RoundUp(max(size, 1), sys.PageSize)
	if s != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.made++
		s.segments[s.made] = make([]byte, size)
		return &Segment{Bytes: s.segments[s.made], Ref: Ref{sys.FileID{Inode: s.made}, size}, space: s}, nil
	}
	file, id, err := sys.CreateMemory(size)
	if err != nil {
		return nil, err
	}
	return mapped(file, Ref{id, size})
}

// Open maps a segment that another rank made and has not yet withdrawn.
func (s *Space) Open(ref Ref) (*Segment, error) {
	if s != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		bytes, ok := s.segments[ref.File.Inode]
		if !ok {
			return nil, os.ErrNotExist
		}
		return &Segment{Bytes: bytes, Ref: ref, space: s}, nil
	}
	file, err := sys.OpenFile(ref.File)
	if err != nil {
		return nil, fmt.Errorf("cannot open the memory of process %d (GOBENCH_TRANSPORT=tcp does without): %w", ref.File.PID, err)
	}
	return mapped(file, ref)
}

func mapped(file *os.File, ref Ref) (*Segment, error) {
	bytes, err := sys.Map(file, ref.Size)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Segment{Bytes: bytes, Ref: ref, file: file}, nil
}

// CheckRoom refuses a size that the host has no memory for. Asking the kernel for it would end
// in the out-of-memory killer rather than in an error.
func CheckRoom(size int) error {
	const negligible = 1 << 20
	if size < negligible {
		return nil
	}
	free, err := machine.AvailableMemory()
	if err == nil && int64(size) > free {
		return fmt.Errorf("%w: %d bytes wanted, %d available", ErrNoMemory, size, free)
	}
	return nil
}

// Reserve backs a range with pages near the calling rank.
func (s *Segment) Reserve(offset, size int) error {
	if s.file == nil {
		return nil
	}
	// Other ranks may be reserving too, so look again as the work goes on.
	const step = 64 << 20
	for done := 0; done < size; done += step {
		if done > 0 {
			if err := CheckRoom(size - done); err != nil {
				return err
			}
		}
		if err := sys.Reserve(s.file, offset+done, min(step, size-done)); err != nil {
			return fmt.Errorf("%w: %w", ErrNoMemory, err)
		}
	}
	return nil
}

// discard returns a range of whole pages to the system, and so zeroes it.
func (s *Segment) discard(offset, size int) error {
	if s.file == nil {
		clear(s.Bytes[offset : offset+size])
		return nil
	}
	return sys.Discard(s.file, offset, size)
}

// Withdraw keeps the memory and gives up the descriptor, after which nobody can open the
// segment through this rank, and this rank can reserve no more of it.
func (s *Segment) Withdraw() {
	if s.file != nil {
		_ = s.file.Close() // a memory file has nothing to write back
		return
	}
	s.space.mu.Lock()
	defer s.space.mu.Unlock()
	delete(s.space.segments, s.Ref.File.Inode)
}

// sealed holds the addresses of the segments closed last, so that a slice which outlives its
// window faults rather than reach into a newer one.
var sealed struct {
	sync.Mutex
	ranges [][]byte
	bytes  int
}

// Close gives up this rank's view of the segment.
func (s *Segment) Close() error {
	const mostRanges, mostBytes = 1024, 64 << 30
	s.Withdraw()
	if s.file == nil {
		return nil
	}
	if err := sys.Seal(s.Bytes); err != nil {
		return err
	}
	sealed.Lock()
	defer sealed.Unlock()
	for len(sealed.ranges) == mostRanges || sealed.bytes > mostBytes {
		sys.Unmap(sealed.ranges[0])
		sealed.bytes -= len(sealed.ranges[0])
		sealed.ranges = sealed.ranges[1:]
	}
	sealed.ranges = append(sealed.ranges, s.Bytes)
	sealed.bytes += len(s.Bytes)
	return nil
}

// Plan lays values out in a segment. Run the same calls twice: on the zero Plan to learn the
// size, and then on the memory.
type Plan struct {
	Memory []byte
	Size   int
}

// Align moves on to a multiple of unit.
func (p *Plan) Align(unit int) { p.Size = sys.RoundUp(p.Size, unit) }

// Place returns the next n values of a pointer-free type, or nil if the plan has no memory yet.
func Place[T any](p *Plan, n int) []T {
	var zero T
	size := n * int(unsafe.Sizeof(zero))
	at := p.Size
	p.Size += size
	if p.Memory == nil || n == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&p.Memory[at:p.Size][0])), n)
}
