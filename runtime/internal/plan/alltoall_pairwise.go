package plan

// alltoallPairwise swaps blocks with one peer in each round, so that in place it
// needs room for only one block.
//
// Source: Thakur, Rabenseifner and Gropp, 2005.
// Restrictions: none.
// Cost: (p-1)(α + nβ), and one round more unless p is a power of two.
func alltoallPairwise(b *builder) {
	src, dst := b.source(), b.dest()
	saved := b.scratch(0) // the only reservation, so it may be of any length
	b.copyBlock(&dst, &src, b.Rank)
	for round := range b.Size {
		peer := (round + b.Size - b.Rank) % b.Size
		if b.Size&(b.Size-1) == 0 {
			peer = round ^ b.Rank
		}
		if peer == b.Rank {
			continue
		}
		outgoing, count := src.block(peer)
		if b.InPlace {
			b.copy(saved, outgoing, count)
			b.endRound()
			outgoing = saved
		}
		b.send(peer, outgoing, count)
		b.recvBlock(peer, &dst, peer)
		b.endRound()
	}
}
