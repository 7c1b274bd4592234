package shm

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/gobench/gobench/runtime/internal/sys"
)

// CrossCopy moves bytes between local memory and a span of another process, and may stop short.
type CrossCopy func(pid int, local []byte, remote sys.Span) (int, error)

// Access is the way into a neighbour's private memory. The zero value allows none.
type Access struct{ Read, Write CrossCopy }

// SystemAccess uses process_vm_readv and process_vm_writev.
var SystemAccess = Access{Read: sys.ReadPeer, Write: sys.WritePeer}

var errRefused = errors.New("no access to the memory of other ranks")

// Neighbour is a rank on this host.
type Neighbour struct {
	Link Link

	space   *Space
	member  *member
	access  Access
	refused atomic.Bool

	opening sync.Mutex
	arenas  [maxArenas]atomic.Pointer[Segment]
}

// Bell returns the neighbour's bell.
func (n *Neighbour) Bell() *Bell { return &n.member.bell }

// Reachable reports whether Read and Write are worth trying. One refusal ends that for good.
func (n *Neighbour) Reachable() bool { return n.access.Read != nil && !n.refused.Load() }

// Read fills dst from the neighbour's private memory.
func (n *Neighbour) Read(dst []byte, src sys.Span) error {
	_, err := n.cross(n.access.Read, dst, src)
	return err
}

// Write copies src into the neighbour's private memory, and returns how much of it got there.
func (n *Neighbour) Write(dst sys.Span, src []byte) (int, error) {
	return n.cross(n.access.Write, src, dst)
}

func (n *Neighbour) cross(move CrossCopy, local []byte, remote sys.Span) (done int, err error) {
	// The call cannot be preempted, so it must not hold up the collector for long.
	const longest = 2 << 20
	if !n.Reachable() {
		return 0, errRefused
	}
	for done < len(local) {
		piece, within := done/remote.Len, done%remote.Len
		rest := remote
		rest.Address += uintptr(piece*remote.Stride + within)
		if rest.Count -= piece; within > 0 {
			rest.Len, rest.Count = remote.Len-within, 1
		}
		moved, err := move(int(n.member.pid), local[done:min(len(local), done+longest)], rest)
		if err != nil {
			n.refused.Store(true)
			return done, err
		}
		done += moved
	}
	return done, nil
}

// View returns size bytes of one of the neighbour's shared buffers, or nil if they cannot be mapped.
func (n *Neighbour) View(at Location, size int) []byte {
	arena := n.arenas[at.arena()].Load()
	if arena == nil {
		if arena = n.open(at.arena()); arena == nil {
			return nil
		}
	}
	return arena.Bytes[at.offset():][:size:size]
}

func (n *Neighbour) open(arena int) *Segment {
	n.opening.Lock()
	defer n.opening.Unlock()
	if segment := n.arenas[arena].Load(); segment != nil {
		return segment
	}
	segment, err := n.space.Open(n.member.arenas[arena])
	if err != nil {
		return nil
	}
	if segment.file != nil {
		segment.Withdraw()
	}
	n.arenas[arena].Store(segment)
	return segment
}
