package plan

// allgatherRecursiveDoubling exchanges all that a rank holds along each dimension
// of a hypercube.
//
// Source: Thakur, Rabenseifner and Gropp, 2005.
// Restrictions: none.
// Cost: lg p·α + (p-1)nβ, and α + pnβ more unless p is a power of two.
func allgatherRecursiveDoubling(b *builder) {
	all := b.packedDest()
	s := b.rankShares(all.Blocks)
	own, count := all.block(b.Rank)
	switch {
	case s.partner < 0:
		b.double(&s, all.base, b.src)
	case s.active:
		b.recvBlock(s.partner, &all, s.partner)
		b.copy(own, b.src, count)
		b.endRound()
		b.double(&s, all.base, own)
	default:
		b.send(s.partner, b.src, count)
		b.endRound()
	}
	b.unfold(&s.cube, all.base, all.cut(b.Size))
	b.unpack(&all)
}
