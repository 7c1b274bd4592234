package plan

import "slices"

// builder is what an algorithm writes its steps to. It drops steps that would
// do nothing, so algorithms need no cases for empty blocks or calls in place.
type builder struct {
	Call
	src, dst Ref
	// members has the communicator's rank for each rank of a stage; nil outside one.
	members []int

	steps       []Step
	firstLocal  int // where the open round's local steps start
	scratchNext int
	scratchUsed int

	children []branch // storage for tree
	offsets  []int    // storage for packedScratch

	leaders, hostCounts, hostOffsets []int // storage for levels and hostBlocks
}

func (b *builder) start(call *Call, steps []Step) {
	b.Call = *call
	b.src, b.dst = Ref{Area: Source}, Ref{Area: Dest}
	b.steps, b.firstLocal = steps, 0
	b.scratchNext, b.scratchUsed = 0, 0
}

// alias makes the references of a call in place equal where its memory is.
func (b *builder) alias(c Collective) {
	switch c {
	case Gather, Gatherv, Allgather, Allgatherv:
		b.src = b.dst.at(b.Recv.Offset(b.Rank))
	case Scatter, Scatterv:
		b.dst = b.src.at(b.Send.Offset(b.Rank))
	case ReduceScatter, ReduceScatterv:
		if b.Size == 1 {
			b.src = b.dst
		}
	default:
		b.src = b.dst
	}
}

// eachSegment runs a whole algorithm on one segment after another. The segments
// share their scratch memory.
func (b *builder) eachSegment(build func(*builder)) {
	src, dst, total := b.src, b.dst, b.Count
	for at := 0; at < total; at += b.Segment {
		b.src, b.dst, b.Count = src.at(at), dst.at(at), min(b.Segment, total-at)
		b.scratchNext = 0
		build(b)
		b.endRound()
	}
}

// source and dest return the caller's buffers as vectors of blocks.
func (b *builder) source() vector { return vector{b.src, b.Send} }
func (b *builder) dest() vector   { return vector{b.dst, b.Recv} }

// ahead and behind return the rank at a distance of at most Size round the ring.
func (b *builder) ahead(distance int) int  { return (b.Rank + distance) % b.Size }
func (b *builder) behind(distance int) int { return b.ahead(b.Size - distance) }

// scratch reserves count elements. A reservation beyond the last one that a step
// writes costs nothing.
func (b *builder) scratch(count int) Ref {
	b.scratchNext += count
	return Ref{Scratch, b.scratchNext - count}
}

// scratchFor reserves part of a vector, and returns where the whole would start.
func (b *builder) scratchFor(elements span) Ref {
	return b.scratch(elements.len()).at(-elements.first)
}

// packedScratch reserves a packed vector with a block, as long as in like, for each rank.
func (b *builder) packedScratch(like Blocks) vector {
	if like.counts != nil {
		b.offsets = b.offsets[:0]
		next := 0
		for _, count := range like.counts {
			b.offsets = append(b.offsets, next)
			next += count
		}
		like.offsets = b.offsets
	}
	return vector{b.scratch(like.cut(b.Size)), like}
}

func (b *builder) add(s Step) {
	if s.Dst.Area == Scratch {
		b.scratchUsed = max(b.scratchUsed, s.Dst.Offset+s.Count)
	}
	if s.Kind == Combine || s.Kind == Copy {
		b.steps = append(b.steps, s)
		return
	}
	if b.members != nil {
		s.Peer = b.members[s.Peer]
	}
	b.steps = slices.Insert(b.steps, b.firstLocal, s)
	b.firstLocal++
}

func (b *builder) endRound() {
	if n := len(b.steps); n > 0 {
		b.steps[n-1].EndsRound = true
		b.firstLocal = n
	}
}

// signal and await are the two ends of an empty message.
func (b *builder) signal(peer int) { b.add(Step{Kind: Send, Peer: peer, A: b.dst}) }
func (b *builder) await(peer int)  { b.add(Step{Kind: Recv, Peer: peer, Dst: b.dst}) }

func (b *builder) send(peer int, from Ref, count int) {
	if count > 0 {
		b.add(Step{Kind: Send, Peer: peer, A: from, Count: count})
	}
}

func (b *builder) recv(peer int, into Ref, count int) {
	if count > 0 {
		b.add(Step{Kind: Recv, Peer: peer, Dst: into, Count: count})
	}
}

func (b *builder) sendBlock(peer int, v *vector, i int) {
	from, count := v.block(i)
	b.send(peer, from, count)
}

func (b *builder) recvBlock(peer int, v *vector, i int) {
	into, count := v.block(i)
	b.recv(peer, into, count)
}

func (b *builder) sendRun(peer int, v *vector, blocks span) {
	from, count := v.run(blocks)
	b.send(peer, from, count)
}

func (b *builder) recvRun(peer int, v *vector, blocks span) {
	into, count := v.run(blocks)
	b.recv(peer, into, count)
}

// recvReduce combines peer's message with mine. The lower rank's data is the
// left operand, so two ranks that exchange data compute the same bits.
func (b *builder) recvReduce(peer int, into, mine Ref, count int) {
	left, right := mine, Ref{Area: Incoming}
	if peer < b.Rank {
		left, right = right, left
	}
	b.recvCombine(peer, into, left, right, count)
}

func (b *builder) recvCombine(peer int, into, left, right Ref, count int) {
	if count > 0 {
		b.add(Step{Kind: RecvReduce, Peer: peer, Dst: into, A: left, B: right, Count: count})
	}
}

func (b *builder) reduce(into, left, right Ref, count int) {
	if count > 0 {
		b.add(Step{Kind: Combine, Dst: into, A: left, B: right, Count: count})
	}
}

func (b *builder) copy(into, from Ref, count int) {
	if count > 0 && into != from {
		b.add(Step{Kind: Copy, Dst: into, A: from, Count: count})
	}
}

// alternate picks where a partial result goes while the last one, in current,
// is being sent. It takes turns between dst and spare so that, where it can,
// the result is in dst after left more turns.
func (b *builder) alternate(current, spare Ref, left int) Ref {
	if current == b.dst || (current != spare && left%2 == 1) {
		return spare
	}
	return b.dst
}
