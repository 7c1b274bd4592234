package plan

// reduceScatterRing reduces each block on a trip round a ring that ends at its owner.
//
// Source: Patarasuk and Yuan, 2009.
// Restrictions: a commutative operation.
// Cost: (p-1)(α + nβ + nγ).
func reduceScatterRing(b *builder) {
	src := b.source()
	result := b.scatteredResult()
	longest := 0
	for i := range b.Size {
		longest = max(longest, src.Count(i))
	}
	partials := b.scratch(2 * longest)
	b.reduceRound(&src, func(step, block int) Ref {
		if block == b.Rank {
			return result
		}
		return partials.at((step - 1) % 2 * longest)
	})
	b.copy(b.dst, result, b.Count)
}
