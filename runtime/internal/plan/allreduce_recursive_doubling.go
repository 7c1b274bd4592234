package plan

// allreduceRecursiveDoubling exchanges whole vectors along each dimension of a
// hypercube. Both ends of an exchange compute the same expression.
//
// Source: Thakur, Rabenseifner and Gropp, 2005.
// Restrictions: none.
// Cost: lg p·(α + nβ + nγ), and α + nβ more unless p is a power of two.
func allreduceRecursiveDoubling(b *builder) {
	c := b.cube(0, false)
	spare := b.scratch(b.Count)
	folded := b.dst
	if c.dims%2 == 1 {
		folded = spare
	}
	mine := b.fold(&c, folded, b.Count)
	if c.active {
		for dim := range c.dims {
			peer := c.rank(c.corner ^ 1<<dim)
			next := b.alternate(mine, spare, c.dims-1-dim)
			b.send(peer, mine, b.Count)
			b.recvReduce(peer, next, mine, b.Count)
			b.endRound()
			mine = next
		}
		b.copy(b.dst, mine, b.Count)
		b.endRound()
	}
	b.unfold(&c, b.dst, b.Count)
}
