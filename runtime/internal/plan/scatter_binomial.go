package plan

// scatterBinomial passes ever shorter runs of blocks down a binomial tree.
//
// Source: Chan, Heimlich, Purkayastha and van de Geijn, 2007.
// Restrictions: equal blocks, since only the root knows the counts of Scatterv.
// Cost: lg p·α + (p-1)nβ.
func scatterBinomial(b *builder) {
	t := b.binomialTree(b.Root)
	all := b.source()
	if b.Rank != b.Root {
		if len(t.children) == 0 {
			b.recv(t.parent, b.dst, b.Count)
			return
		}
		all = b.subtreeScratch(t)
	}
	b.scatterDown(t, &all)
	own, count := all.block(b.Rank)
	b.copy(b.dst, own, count)
}
