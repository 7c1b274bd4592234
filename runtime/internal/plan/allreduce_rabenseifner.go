package plan

// allreduceRabenseifner reduces by recursive halving, then hands the shares out
// by recursive doubling.
//
// Source: Rabenseifner, 2004.
// Restrictions: none.
// Cost: 2 lg p·α + (2β + γ)n(p-1)/p, and 2α + 2nβ + nγ more unless p is a power of two.
func allreduceRabenseifner(b *builder) {
	s := b.evenShares(0)
	mine := b.fold(&s.cube, b.dst, b.Count)
	if s.active {
		b.halve(&s, mine, b.dst, b.dst)
		b.double(&s, b.dst, b.dst.at(s.elements(s.corner, 1).first))
	}
	b.unfold(&s.cube, b.dst, b.Count)
}
