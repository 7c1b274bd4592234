package rma

import (
	"unsafe"

	"github.com/gobench/gobench/runtime/internal/shape"
)

// Ranks that share no memory do everything by notes, which each target handles in the order of
// their sending. Synchronization travels with the transfers: where an origin could not go on
// without the target's consent, it goes on anyway, and the target holds its later notes back.
type noteKind uint8

const (
	askTransfer noteKind = iota + 1 // with its data; answered if it fetches
	askFlush                        // answered
	askRegion                       // answered with the region at offset
	askLock                         // holds until it is granted
	askRelease
	markStart // holds until the target has posted as often as offset says
	markComplete
	markFence // holds until the target has left the meeting
	markFree
	answer // with the data that was fetched
)

// note is followed by its data. Ranks must agree on the order of bytes, as they do for messages.
type note struct {
	offset, stride   int64
	blockLen, blocks uint32
	window           uint32 // its id at the receiver
	kind             noteKind
	effect
	mode LockMode
	// In an answer: a region was detached before this fetch, or before an earlier transfer, reached it.
	missed, missedEarlier uint8
}

const noteSize = int(unsafe.Sizeof(note{}))

func noteIn(bytes []byte) *note { return (*note)(unsafe.Pointer(&bytes[:noteSize][0])) }

func (n *note) run() shape.Run {
	return shape.Run{Offset: int(n.offset), Len: int(n.blockLen), Stride: int(n.stride), Count: int(n.blocks)}
}
