package plan

// reduceRound passes partial results round the ring until each rank has the
// reduction of its own block of src. partial says where a block goes in a step;
// the last step, Size-1, is the rank's own block. A block meets the ranks in
// rotated order, so the operation must be commutative.
func (b *builder) reduceRound(src *vector, partial func(step, block int) Ref) {
	outgoing, count := src.block(b.behind(1))
	if b.Size == 1 {
		b.copy(partial(0, 0), outgoing, count)
	}
	for step := 1; step < b.Size; step++ {
		b.send(b.ahead(1), outgoing, count)
		block := b.behind(step + 1)
		outgoing, count = partial(step, block), src.Count(block)
		b.recvReduce(b.behind(1), outgoing, src.base.at(src.Offset(block)), count)
		b.endRound()
	}
}

// passRound passes the blocks of all round the ring until each rank has every
// one. This rank's block starts out at own. No rank is sent a block that it
// holds already: those in held for this one, and in nextHeld for the next.
func (b *builder) passRound(all *vector, own Ref, held, nextHeld span) {
	place, count := all.block(b.Rank)
	b.copy(place, own, count)
	for step := range b.Size - 1 {
		if !nextHeld.has(b.behind(step)) {
			b.send(b.ahead(1), own, count)
		}
		block := b.behind(step + 1)
		own, count = all.block(block)
		if !held.has(block) {
			b.recv(b.behind(1), own, count)
		}
		b.endRound()
	}
}
