package plan

// A two-level algorithm is a series of stages, each of which is a plain algorithm run by the
// ranks of one host, or by one leader from each host. Costs are for h hosts of m ranks, and count
// only what passes between hosts.

// group is some ranks of a call, numbered anew.
type group struct {
	members    []int
	rank, root int
}

// levels is one rank's view of the two levels.
type levels struct {
	// host is rooted at its leader: the call's root if that is there, or else its first rank.
	host, leaders group
	// places are those of the host's ranks, in host order.
	places       span
	leads, alone bool
}

func (b *builder) levels() levels {
	h := b.Hosts
	b.leaders = b.leaders[:0]
	for _, start := range h.starts[:h.count()] {
		b.leaders = append(b.leaders, h.ranks[start])
	}
	b.leaders[h.of[b.Root]] = b.Root
	host := h.of[b.Rank]
	places, leader := h.places(host), b.leaders[host]
	return levels{
		host:    group{h.ranks[places.first:places.end], h.place[b.Rank] - places.first, h.place[leader] - places.first},
		leaders: group{b.leaders, host, h.of[b.Root]},
		places:  places, leads: leader == b.Rank, alone: places.len() == 1,
	}
}

// stage is the arguments of an algorithm that a group runs. blocks divides whichever buffers
// hold a block for each member.
type stage struct {
	dst, src Ref
	count    int
	blocks   Blocks
}

// run adds the rounds of an algorithm among a group. Its scratch memory is free again afterwards.
// The stage is not InPlace, so its buffers may coincide only where the algorithm does not ask.
func (b *builder) run(g group, build func(*builder), s stage) {
	call, dst, src, scratchNext := b.Call, b.dst, b.src, b.scratchNext
	b.Rank, b.Size, b.Root, b.members = g.rank, len(g.members), g.root, g.members
	b.dst, b.src, b.Count, b.Send, b.Recv, b.InPlace = s.dst, s.src, s.count, s.blocks, s.blocks, false
	build(b)
	b.endRound()
	b.Call, b.dst, b.src, b.scratchNext, b.members = call, dst, src, scratchNext, nil
}

// toLeader gathers or reduces count elements of each source on the host into the leader's into.
// It returns where they are: a rank that is alone leaves them in its source.
func (b *builder) toLeader(l *levels, build func(*builder), into Ref, count int) Ref {
	if l.alone {
		return b.src
	}
	b.run(l.host, build, stage{into, b.src, count, Equal(count)})
	return into
}

// leaderScratch reserves count elements on a leader, and none on other ranks.
func (b *builder) leaderScratch(l *levels, count int) Ref {
	if !l.leads {
		count = 0
	}
	return b.scratch(count)
}

// hostBlocks returns a packed block for each host, of count elements for each of its ranks.
func (b *builder) hostBlocks(count int) Blocks {
	b.hostCounts, b.hostOffsets = b.hostCounts[:0], b.hostOffsets[:0]
	for host := range b.Hosts.count() {
		places := b.Hosts.places(host)
		b.hostCounts, b.hostOffsets = append(b.hostCounts, places.len()*count), append(b.hostOffsets, places.first*count)
	}
	return Listed(b.hostCounts, b.hostOffsets)
}

// hostOrdered returns where a block for each rank lies in host order: in the buffer that holds
// them in rank order, if that is the same, and otherwise in scratch memory.
func (b *builder) hostOrdered(byRank Ref) Ref {
	if b.Hosts.consecutive {
		return byRank
	}
	return b.scratch(b.Size * b.Count)
}

// permute copies block from[i] of src to block i of dst, in a round of its own.
func (b *builder) permute(dst, src Ref, from []int) {
	if dst == src {
		return
	}
	for i, block := range from {
		b.copy(dst.at(i*b.Count), src.at(block*b.Count), b.Count)
	}
	b.endRound()
}

// hostRoom returns where a leader keeps a block for each rank, in host order. The root has all of
// them, as hostOrdered gives them; other leaders have only those of their own host.
func (b *builder) hostRoom(l *levels, byRank Ref) Ref {
	if b.Rank == b.Root {
		return b.hostOrdered(byRank)
	}
	return b.leaderScratch(l, l.places.len()*b.Count).at(-l.places.first * b.Count)
}
