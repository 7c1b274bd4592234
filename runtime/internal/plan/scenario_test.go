package plan

// scenario is one collective call on all ranks. It states what each collective
// means, apart from any algorithm.
type scenario struct {
	collective        Collective
	size, root, count int
	inPlace           uint64 // a bit for each rank
	commutative       bool
	segment, radix    int
	hosts             *Hosts
}

func inputs(rank, count int) []cell {
	cells := make([]cell, count)
	for i := range cells {
		cells[i].value = input(rank, i)
	}
	return cells
}

// expect wants the cells to hold the positions from first on, reduced over some ranks.
func expect(cells []cell, ranks uint64, first int) {
	for i := range cells {
		cells[i].want = value{ranks: ranks, position: first + i}
	}
}

func blockOf(cells []cell, blocks Blocks, i int) []cell {
	return cells[blocks.Offset(i):][:blocks.Count(i)]
}

// blocks returns a rank's division of a buffer, and the buffer's length. Listed
// counts are uneven, some are zero, and they depend on salt. Two ranks in three
// place their blocks backwards, with gaps.
func (s *scenario) blocks(rank, salt int) (Blocks, int) {
	if !s.collective.Listed() {
		return Equal(s.count), s.count * s.size
	}
	packed := rank%3 == 1 || s.collective == ReduceScatterv
	counts, offsets, length := make([]int, s.size), make([]int, s.size), 0
	for i := range s.size {
		if !packed {
			i = s.size - 1 - i
			length++
		}
		counts[i], offsets[i] = (i+salt+s.size)*5%7%(s.count+1), length
		length += counts[i]
	}
	return Listed(counts, offsets), length
}

// setUp returns a rank's call and buffers.
func (s *scenario) setUp(rank int) (call Call, src, dst []cell) {
	call = Call{
		Rank: rank, Size: s.size, Root: s.root, Count: s.count, InPlace: s.inPlace>>rank&1 == 1,
		Commutative: s.commutative, Segment: s.segment, Radix: s.radix, Hosts: s.hosts,
	}
	switch s.collective {
	case Barrier:
	case Bcast:
		call.InPlace, dst = false, inputs(rank, s.count)
		if rank != s.root {
			expect(dst, 1<<s.root, 0)
		}
	case Reduce, Allreduce, Scan, Exscan:
		src, dst = s.reduction(&call)
	case Gather, Gatherv, Allgather, Allgatherv:
		src, dst = s.gather(&call)
	case Scatter, Scatterv, ReduceScatter, ReduceScatterv:
		src, dst = s.scatter(&call)
	default:
		src, dst = s.alltoall(&call)
	}
	return call, src, dst
}

func (s *scenario) reduction(call *Call) (src, dst []cell) {
	src, dst = inputs(call.Rank, s.count), make([]cell, s.count)
	if s.collective == Reduce && call.Rank != s.root {
		call.InPlace = false
		return src, nil
	}
	if call.InPlace {
		dst = src
	}
	ranks := s.size
	switch s.collective {
	case Scan:
		ranks = call.Rank + 1
	case Exscan:
		ranks = call.Rank
	}
	expect(dst, 1<<ranks-1, 0)
	return src, dst
}

func (s *scenario) gather(call *Call) (src, dst []cell) {
	blocks, length := s.blocks(call.Rank, 0)
	call.Count = blocks.Count(call.Rank)
	src = inputs(call.Rank, call.Count)
	if s.collective <= Gatherv && call.Rank != s.root {
		call.InPlace = false
		return src, nil
	}
	call.Recv, dst = blocks, make([]cell, length)
	if call.InPlace {
		src = append(blockOf(dst, blocks, call.Rank)[:0], src...)
	}
	for from := range s.size {
		expect(blockOf(dst, blocks, from), 1<<from, 0)
	}
	return src, dst
}

func (s *scenario) scatter(call *Call) (src, dst []cell) {
	blocks, length := s.blocks(s.root, 0)
	call.Count = blocks.Count(call.Rank)
	dst = make([]cell, call.Count)
	reduces := s.collective.Reduces()
	if reduces || call.Rank == s.root {
		call.Send, src = blocks, inputs(call.Rank, length)
	}
	switch {
	case src == nil:
		call.InPlace = false
	case call.InPlace && reduces && call.Rank%4 < 2:
		dst = src[:call.Count]
	case call.InPlace:
		dst = blockOf(src, blocks, call.Rank)
	}
	if reduces {
		expect(dst, 1<<s.size-1, blocks.Offset(call.Rank))
	} else {
		expect(dst, 1<<s.root, blocks.Offset(call.Rank))
	}
	return src, dst
}

// alltoall labels an element by its destination and its place in the block.
func (s *scenario) alltoall(call *Call) (src, dst []cell) {
	blocks, length := s.blocks(call.Rank, call.Rank)
	call.Send, call.Recv = blocks, blocks
	src = make([]cell, length)
	if call.InPlace {
		dst = src
	} else {
		call.Recv, length = s.blocks(call.Rank+1, call.Rank)
		dst = make([]cell, length)
	}
	for peer := range s.size {
		outgoing := blockOf(src, call.Send, peer)
		for i := range outgoing {
			outgoing[i].value = input(call.Rank, peer*s.count+i)
		}
		expect(blockOf(dst, call.Recv, peer), 1<<peer, call.Rank*s.count)
	}
	return src, dst
}

func newProcess(a *Algorithm, call *Call, src, dst []cell) process {
	var p Plan
	p.Build(a, call)
	return process{steps: p.Steps, areas: [Incoming][]cell{src, dst, make([]cell, p.Scratch)}}
}

// verify checks an algorithm in the scenario.
func (s *scenario) verify(a *Algorithm) error {
	world := make([]process, s.size)
	for rank := range world {
		call, src, dst := s.setUp(rank)
		world[rank] = newProcess(a, &call, src, dst)
	}
	if err := check(world, s.commutative); err != nil {
		return err
	}
	switch s.collective {
	case Allreduce:
		return checkAgreement(world)
	case Barrier:
		return checkBarrier(world)
	}
	return nil
}
