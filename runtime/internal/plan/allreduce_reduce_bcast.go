package plan

// allreduceReduceBcast reduces up a binomial tree and broadcasts down it.
//
// Source: folklore.
// Restrictions: none.
// Cost: lg p·(2α + 2nβ + nγ).
func allreduceReduceBcast(b *builder) {
	t := b.binomialTree(0)
	b.reduceUp(t, b.dst)
	b.bcastDown(t, b.dst, b.Count)
}
