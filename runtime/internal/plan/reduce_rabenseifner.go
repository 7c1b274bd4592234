package plan

// reduceRabenseifner reduces by recursive halving, then gathers the shares up a
// binomial tree.
//
// Source: Rabenseifner, "Optimization of collective reduction operations", 2004.
// Restrictions: none.
// Cost: 2 lg p·α + (2β + γ)n(p-1)/p, and α + nβ + nγ more unless p is a power of two.
func reduceRabenseifner(b *builder) {
	s := b.evenShares(b.Root)
	sum := b.dst
	if b.Rank != b.Root {
		sum = b.halvingScratch(&s)
	}
	mine := b.fold(&s.cube, sum, b.Count)
	if !s.active {
		return
	}
	b.halve(&s, mine, sum, sum)
	fromRoot := s.corner ^ s.cornerOf(b.Root)
	for width := 1; width < s.size; width *= 2 {
		peer := s.rank(s.corner ^ width)
		if fromRoot&width != 0 {
			held := s.elements(s.corner, width)
			b.send(peer, sum.at(held.first), held.len())
			return
		}
		missing := s.elements(s.corner^width, width)
		b.recv(peer, sum.at(missing.first), missing.len())
		b.endRound()
	}
}
