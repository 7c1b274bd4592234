package plan

// reduceScatterRecursiveHalving gives away half of what a rank still holds along
// each dimension of a hypercube, farthest ranks first.
//
// Source: Thakur, Rabenseifner and Gropp, 2005.
// Restrictions: a commutative operation.
// Cost: lg p·α + (p-1)n(β + γ), and 2α + pn(β + γ) more unless p is a power of two.
func reduceScatterRecursiveHalving(b *builder) {
	s := b.rankShares(b.Send)
	total, own := b.Send.cut(b.Size), b.Send.Offset(b.Rank)
	if s.partner < 0 {
		result := b.scatteredResult()
		b.halve(&s, b.src, b.halvingScratch(&s), result.at(-own))
		b.copy(b.dst, result, b.Count)
		return
	}
	sum := vector{b.halvingScratch(&s), b.Send}
	mine := b.fold(&s.cube, sum.base, total)
	if !s.active {
		b.recv(s.partner, b.dst, b.Count)
		return
	}
	b.halve(&s, mine, sum.base, sum.base)
	b.sendBlock(s.partner, &sum, s.partner)
	b.copy(b.dst, sum.base.at(own), b.Count)
}
