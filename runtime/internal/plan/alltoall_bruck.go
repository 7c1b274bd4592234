package plan

// alltoallBruck moves each block 1, 2, 4, ... ranks ahead, as the bits of the
// distance to its destination say. Between hops, a block that has distance d in
// all waits in the place of the block that will come from d ranks behind, which
// saves the usual two rotations.
//
// Source: Bruck, Ho, Kipnis, Upfal and Weathersby, 1997.
// Restrictions: equal blocks, since ranks forward blocks that are not theirs.
// Cost: lg p·(α + nβp/2).
func alltoallBruck(b *builder) {
	src, dst := b.stableSource(), b.dest()
	most := b.Size / 2 * b.Count
	outgoing, incoming := b.scratch(most), b.scratch(most)
	b.copyBlock(&dst, &src, b.Rank)
	for hop := 1; hop < b.Size; hop *= 2 {
		length := 0
		for distance := hop; distance < b.Size; distance = (distance + 1) | hop {
			block, _ := dst.block(b.behind(distance))
			if firstHop := distance&(hop-1) == 0; firstHop {
				block, _ = src.block(b.ahead(distance))
			}
			b.copy(outgoing.at(length), block, b.Count)
			length += b.Count
		}
		b.endRound()
		b.send(b.ahead(hop), outgoing, length)
		b.recv(b.behind(hop), incoming, length)
		b.endRound()
		length = 0
		for distance := hop; distance < b.Size; distance = (distance + 1) | hop {
			block, _ := dst.block(b.behind(distance))
			b.copy(block, incoming.at(length), b.Count)
			length += b.Count
		}
		b.endRound()
	}
}
