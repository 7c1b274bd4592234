package plan

// reduceScatterPairwise sends each block straight to its owner, one in each
// round. Contributions arrive in falling rank order, first from the lower ranks
// and then from the higher, which are summed apart if order matters.
//
// Source: Thakur, Rabenseifner and Gropp, 2005.
// Restrictions: none.
// Cost: (p-1)(α + nβ + nγ).
func reduceScatterPairwise(b *builder) {
	src := b.source()
	result := b.scatteredResult()
	higher, incoming := b.scratch(b.Count), Ref{Area: Incoming}
	mine, _ := src.block(b.Rank)
	for distance := 1; distance < b.Size; distance++ {
		b.sendBlock(b.ahead(distance), &src, b.ahead(distance))
		switch from := b.behind(distance); {
		case from < b.Rank || b.Commutative:
			b.recvReduce(from, result, mine, b.Count)
			mine = result
		case from == b.Size-1:
			b.recv(from, higher, b.Count)
		default:
			b.recvCombine(from, higher, incoming, higher, b.Count)
		}
		b.endRound()
	}
	if !b.Commutative && b.Rank < b.Size-1 {
		b.reduce(result, mine, higher, b.Count)
		b.endRound()
		mine = result
	}
	b.copy(b.dst, mine, b.Count)
}
