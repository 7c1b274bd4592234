package plan

// packedDest returns a packed vector to gather into: the destination if it is
// packed, and otherwise scratch memory that unpack copies there. Ranks may place
// their blocks differently, so this must not change which messages are sent.
func (b *builder) packedDest() vector {
	if b.Recv.packed() {
		return b.dest()
	}
	return b.packedScratch(b.Recv)
}

func (b *builder) unpack(all *vector) {
	b.endRound()
	if all.base != b.dst {
		dst := b.dest()
		b.copyBlocks(&dst, all)
	}
}

// stableSource returns the source's blocks where receiving cannot overwrite them.
func (b *builder) stableSource() vector {
	src := b.source()
	if !b.InPlace {
		return src
	}
	saved := b.packedScratch(b.Send)
	b.copyBlocks(&saved, &src)
	return saved
}

// copyBlocks copies every rank's block, in a round of its own.
func (b *builder) copyBlocks(into, from *vector) {
	for i := range b.Size {
		b.copyBlock(into, from, i)
	}
	b.endRound()
}

func (b *builder) copyBlock(into, from *vector, i int) {
	place, count := into.block(i)
	b.copy(place, from.base.at(from.Offset(i)), count)
}

// scatteredResult returns where ReduceScatter builds its result. In place that
// is scratch memory, since the destination covers input that is still needed.
func (b *builder) scatteredResult() Ref {
	if b.InPlace && b.Size > 1 {
		return b.scratch(b.Count)
	}
	return b.dst
}
