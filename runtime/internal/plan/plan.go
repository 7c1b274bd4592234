// Package plan holds the collective algorithms. An algorithm moves no data: it
// writes down, for one rank, the steps that would, over symbolic buffers. The
// same plan then serves the blocking, non-blocking and persistent calls, and
// the checker in this package's tests.
//
// Each algorithm's file gives its cost for p ranks and n bytes, where a message
// costs α + nβ, reducing costs nγ, and lg is the base-2 logarithm rounded up.
// For collectives with a block for each rank, n is one block.
package plan

// Area names one of the buffers that a plan works on.
type Area uint8

// The areas. Source is never written. Bcast has only a Dest.
const (
	Source Area = iota
	Dest
	Scratch
	// Incoming stands for the message itself among the operands of RecvReduce.
	Incoming
)

// Ref is a position in an area, in elements.
type Ref struct {
	Area   Area
	Offset int
}

func (r Ref) at(offset int) Ref { return Ref{r.Area, r.Offset + offset} }

// Kind says what a step does.
type Kind uint8

// The kinds of step. The Dst of a reduction is either exactly one of its
// operands or apart from both.
const (
	Send       Kind = iota // A goes to Peer
	Recv                   // Dst = the message from Peer
	RecvReduce             // Dst = A op B, where one of them is Incoming from Peer
	Combine                // Dst = A op B
	Copy                   // Dst = A
)

// Step is one transfer or computation over Count elements.
type Step struct {
	Kind Kind
	// EndsRound marks the last step of a round.
	EndsRound bool
	Peer      int
	Count     int
	Dst, A, B Ref
}

// Plan is what one rank does in one collective call.
//
// The steps of a round start together, in order, and the next round starts when
// all are done. Within a round, messages come before local steps, no step writes
// what another touches, and at most one is a RecvReduce. Messages between two
// ranks match in order, and a send may wait for its receive.
type Plan struct {
	Steps []Step
	// Scratch is the number of elements that the Scratch area needs.
	Scratch int

	builder builder
}

// Call describes one rank's part in a collective call.
type Call struct {
	Rank, Size, Root int
	// Count is the length of the vector in Bcast, Reduce, Allreduce and the
	// scans. Elsewhere it is the length of a buffer that holds a single block.
	Count int
	// Send and Recv divide the source and the destination where these hold a
	// block for each rank or neighbour.
	Send, Recv Blocks
	// InPlace says that this rank's source and destination are the same memory,
	// or that the smaller is this rank's block of the larger. The destination of
	// ReduceScatter may lie anywhere in the source. Ranks need not agree.
	InPlace     bool
	Commutative bool
	// Segment, if positive, cuts the vector into pieces of that many elements,
	// for the algorithms that are Segmented.
	Segment int
	// Radix is the radix of a k-nomial tree; below 2 it means DefaultRadix.
	Radix     int
	Neighbors Neighbors
	// Hosts is needed by the two-level algorithms.
	Hosts *Hosts
}

// Neighbors lists the ranks that a neighbourhood collective receives from and
// sends to, in block order. A negative entry is the null rank.
type Neighbors struct {
	Sources, Destinations []int
	// Cartesian says that both lists hold the lower and then the upper
	// neighbour of each dimension.
	Cartesian bool
}

// MaxSegments bounds the length of a plan: segments grow to stay within it.
const MaxSegments = 4096

// Build replaces p with the steps of algorithm a for the call. It reuses p's
// storage, so that it allocates nothing once p has held a plan as long.
func (p *Plan) Build(a *Algorithm, call *Call) {
	b := &p.builder
	b.start(call, p.Steps[:0])
	if b.InPlace {
		b.alias(a.Collective)
	}
	if b.Segment <= 0 || !a.Segmented() {
		b.Segment = b.Count
	}
	b.Segment = max(b.Segment, (b.Count+MaxSegments-1)/MaxSegments)
	if a.Pipelined || b.Segment >= b.Count {
		a.build(b)
		b.endRound()
	} else {
		b.eachSegment(a.build)
	}
	p.Steps, p.Scratch = b.steps, b.scratchUsed
}
