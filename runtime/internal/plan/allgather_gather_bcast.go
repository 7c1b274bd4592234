package plan

// allgatherGatherBcast gathers up a binomial tree and broadcasts down it.
//
// Source: folklore.
// Restrictions: none.
// Cost: 2 lg p·α + (p-1 + p lg p)nβ.
func allgatherGatherBcast(b *builder) {
	t := b.binomialTree(0)
	all := b.packedDest()
	b.gatherUp(t, &all)
	b.bcastDown(t, all.base, all.cut(b.Size))
	b.unpack(&all)
}
