package plan

// scatterFlat has the root send straight to every rank.
//
// Source: folklore.
// Restrictions: none.
// Cost: (p-1)(α + nβ).
func scatterFlat(b *builder) {
	if b.Rank != b.Root {
		b.recv(b.Root, b.dst, b.Count)
		return
	}
	src := b.source()
	for distance := 1; distance < b.Size; distance++ {
		b.sendBlock(b.ahead(distance), &src, b.ahead(distance))
	}
	own, count := src.block(b.Rank)
	b.copy(b.dst, own, count)
}
