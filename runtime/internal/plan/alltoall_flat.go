package plan

// alltoallFlat starts all receives and sends at once. Each rank begins with a
// different peer, so that none is everyone's first.
//
// Source: Thakur, Rabenseifner and Gropp, 2005.
// Restrictions: none. In place it copies the whole buffer first.
// Cost: (p-1)(α + nβ), with the latencies overlapping.
func alltoallFlat(b *builder) {
	src, dst := b.stableSource(), b.dest()
	for distance := 1; distance < b.Size; distance++ {
		b.recvBlock(b.behind(distance), &dst, b.behind(distance))
	}
	for distance := 1; distance < b.Size; distance++ {
		b.sendBlock(b.ahead(distance), &src, b.ahead(distance))
	}
	if !b.InPlace {
		b.copyBlock(&dst, &src, b.Rank)
	}
}
