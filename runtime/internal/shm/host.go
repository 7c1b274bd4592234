package shm

import (
	"math/bits"
	"os"
	"sync/atomic"

	"github.com/gobench/gobench/runtime/internal/sys"
)

// MaxRanks is the most ranks that share one host.
const MaxRanks = 1024

// Geometry sizes the rings of one ordered pair of ranks. All fields are powers of two.
type Geometry struct {
	Slots     int // frames, or one-sided calls, in flight
	Bulk      int // and their bytes
	MaxFrame  int
	FirstHeap int // bytes in the first arena of shared buffers
}

// DefaultGeometry divides a fixed budget for each rank among its neighbours.
func DefaultGeometry(ranks int) Geometry {
	share := func(budget, least, most int) int {
		return min(most, max(least, budget>>bits.Len(uint(max(ranks, 2)-2))))
	}
	bulk := share(4<<20, 4<<10, 1<<20)
	return Geometry{
		Slots:     share(4096, 16, 512),
		Bulk:      bulk,
		MaxFrame:  min(bulk/4, 64<<10),
		FirstHeap: 16 << 20,
	}
}

// member is what a rank publishes to its host.
type member struct {
	bell   Bell
	pid    int64
	arenas [maxArenas]Ref
	_      [2*LineSize - 8]byte
}

// Climate is what the ranks of a host have learnt about its scheduler.
type Climate struct {
	// NoYieldUntil is a time, in nanoseconds since 1970, before which yielding the CPU is taken
	// to hand it to a process that keeps it.
	NoYieldUntil atomic.Int64
	// Penalty is the length of the last such ban.
	Penalty atomic.Int64
	_       [2*LineSize - 16]byte
}

// Host is one rank's view of the segment that joins the ranks of a host. It numbers them from 0.
type Host struct {
	Climate *Climate
	Heap    Heap

	space      *Space
	segment    *Segment
	geometry   Geometry
	rank       int
	members    []member
	neighbours []Neighbour
	ringsAt    int
	ringSize   int
	callsAt    int
	callSize   int
}

func (h *Host) plan(memory []byte, ranks int) int {
	p := Plan{Memory: memory}
	if climate := Place[Climate](&p, 1); climate != nil {
		h.Climate = &climate[0]
	}
	h.members = Place[member](&p, ranks)
	p.Align(sys.PageSize)
	var one, calls Plan
	placeCalls(&calls, h.geometry)
	placeRing(&one, h.geometry.Slots, h.geometry.Bulk)
	h.ringsAt, h.ringSize = p.Size, one.Size
	pairs := ranks * (ranks - 1)
	h.callsAt, h.callSize = sys.RoundUp(h.ringsAt+pairs*h.ringSize, sys.PageSize), calls.Size
	return h.callsAt + pairs*h.callSize
}

// pair numbers the ordered pairs of distinct ranks, those from one rank next to each other.
func (h *Host) pair(from, to int) int {
	if to > from {
		to--
	}
	return from*(len(h.members)-1) + to
}

func (h *Host) ring(from, to int) ring {
	return placeRing(&Plan{h.segment.Bytes, h.ringsAt + h.pair(from, to)*h.ringSize}, h.geometry.Slots, h.geometry.Bulk)
}

// CreateHost makes the segment for a host's ranks. One of them calls it.
func CreateHost(space *Space, ranks int, geometry Geometry) (*Segment, error) {
	h := Host{geometry: geometry}
	size := h.plan(nil, ranks)
	if err := CheckRoom(h.callsAt); err != nil {
		return nil, err
	}
	segment, err := space.Create(size)
	if err != nil {
		return nil, err
	}
	return segment, segment.Reserve(0, h.ringsAt)
}

// Join enters this rank into the segment. No rank may use the result before all have joined.
func Join(space *Space, segment *Segment, rank, ranks int, geometry Geometry, access Access) (*Host, error) {
	h := &Host{space: space, segment: segment, geometry: geometry, rank: rank, neighbours: make([]Neighbour, ranks)}
	h.plan(segment.Bytes, ranks)
	if err := segment.Reserve(h.ringsAt+rank*(ranks-1)*h.ringSize, (ranks-1)*h.ringSize); err != nil {
		return nil, err
	}
	self := &h.members[rank]
	self.pid = int64(os.Getpid())
	h.Heap = Heap{space: space, published: &self.arenas, nextSize: geometry.FirstHeap}
	for other := range h.neighbours {
		n := &h.neighbours[other]
		n.space, n.member, n.access = space, &h.members[other], access
		if other != rank {
			n.Link = newLink(h.ring(rank, other), h.ring(other, rank), rank < other, n.Bell(), geometry.MaxFrame)
		}
	}
	return h, nil
}

// Space returns where the host's segments live.
func (h *Host) Space() *Space { return h.space }

// Neighbour returns a rank of the host. This rank's own entry has no Link.
func (h *Host) Neighbour(rank int) *Neighbour { return &h.neighbours[rank] }
