package plan

// gatherFlat has every rank send straight to the root.
//
// Source: folklore.
// Restrictions: none.
// Cost: (p-1)(α + nβ).
func gatherFlat(b *builder) {
	if b.Rank != b.Root {
		b.send(b.Root, b.src, b.Count)
		return
	}
	dst := b.dest()
	for distance := 1; distance < b.Size; distance++ {
		b.recvBlock(b.ahead(distance), &dst, b.ahead(distance))
	}
	own, count := dst.block(b.Rank)
	b.copy(own, b.src, count)
}
