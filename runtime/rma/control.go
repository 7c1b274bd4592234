package rma

import (
	"sync/atomic"
	"unsafe"

	"github.com/gobench/gobench/runtime/internal/shm"
	"github.com/gobench/gobench/runtime/internal/spin"
	"github.com/gobench/gobench/runtime/internal/sys"
)

// Every kind of window has a segment on each host, which its ranks there map, so that synchronization
// among them never needs the target's help. Windows that allocate their memory keep it there too.
type control struct {
	meetings *meetingControl
	targets  []targetControl
	updating *atomic.Uint32 // this rank's entry in targets
	pairs    []pairControl
	regions  []regionTable
	data     []byte
	dataAt   int
}

// spacing keeps words that different ranks write out of each other's pair of cache lines.
const spacing = 2 * shm.LineSize

// meetingControl serves Fence and Free, which all ranks must call in the same order.
type meetingControl struct {
	arrivals atomic.Uint64
	// lastMeeting is the first meeting to which a rank came from Free, and leavers counts those that did.
	lastMeeting, leavers atomic.Uint64
	_                    [spacing - 24]byte
}

type targetControl struct {
	lock epochLock
	_    [spacing - 24]byte
	gate spin.Mutex
	_    [spacing - 4]byte
	// updating is one more than the target on which this rank is making a single update, or 0.
	updating atomic.Uint32
	_        [spacing - 4]byte
	plea     plea
	_        [spacing - unsafe.Sizeof(plea{})]byte
}

// pairControl counts the posts and completes between two ranks, by the writer's side. They share
// a cache line on purpose: the answer goes out on the line that has just come in.
type pairControl struct {
	posts, completes [2]atomic.Uint64
	knocked          [2]atomic.Bool // the writer has pleaded for help, and the reader has not looked yet
	_                [shm.LineSize - 40]byte
}

func side(writer, reader int) int {
	if writer < reader {
		return 0
	}
	return 1
}

func (c *control) pair(a, b int) *pairControl {
	low, high := min(a, b), max(a, b)
	return &c.pairs[high*(high+1)/2+low]
}

// plan lays the segment out in memory, which may be nil, and returns its size.
func (c *control) plan(memory []byte, kind Kind, ranks, dataSize int) int {
	p := shm.Plan{Memory: memory}
	if meetings := shm.Place[meetingControl](&p, 1); meetings != nil {
		c.meetings = &meetings[0]
	}
	c.targets = shm.Place[targetControl](&p, ranks)
	c.pairs = shm.Place[pairControl](&p, ranks*(ranks+1)/2)
	if kind == KindDynamic {
		c.regions = shm.Place[regionTable](&p, ranks)
	}
	p.Align(sys.PageSize)
	c.dataAt = p.Size
	c.data = shm.Place[byte](&p, dataSize)
	return p.Size
}
