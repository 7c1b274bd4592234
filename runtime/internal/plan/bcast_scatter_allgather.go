package plan

// bcastScatterAllgather scatters the vector down a binomial tree, then passes the
// pieces round a ring, leaving out those that the scatter has delivered.
//
// Source: Barnett, Gupta, Payne, Shuler, van de Geijn and Watts, "Interprocessor
// collective communication library", 1994.
// Restrictions: none.
// Cost: (lg p + p-1)α + 2nβ(p-1)/p.
func bcastScatterAllgather(b *builder) {
	pieces := vector{b.dst, split(b.Count, b.Size)}
	nextHeld := b.tree(b.ahead(1), b.Root, 2).ranks
	t := b.binomialTree(b.Root)
	b.scatterDown(t, &pieces)
	b.endRound()
	own, _ := pieces.block(b.Rank)
	b.passRound(&pieces, own, t.ranks, nextHeld)
}
