package plan

// exscanLinear and exscanRecursiveDoubling move every vector one rank up, and
// then run the scan of the same name on all ranks but the first, whose
// destination stays as it is.
//
// Source: folklore.
// Restrictions: none.
// Cost: α + nβ, and that of the scan on p-1 ranks.
func exscanLinear(b *builder)            { b.shiftThen((*builder).scanChain) }
func exscanRecursiveDoubling(b *builder) { b.shiftThen((*builder).scanDoubling) }

func (b *builder) shiftThen(scan func(b *builder, first int, mine Ref)) {
	sends := b.Rank+1 < b.Size
	if sends {
		b.send(b.Rank+1, b.src, b.Count)
	}
	if b.Rank == 0 {
		return
	}
	shifted := b.dst
	if b.InPlace && sends {
		shifted = b.scratch(b.Count)
	}
	b.recv(b.Rank-1, shifted, b.Count)
	b.endRound()
	scan(b, 1, shifted)
}
