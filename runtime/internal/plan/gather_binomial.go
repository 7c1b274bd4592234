package plan

// gatherBinomial collects ever longer runs of blocks up a binomial tree.
//
// Source: Chan, Heimlich, Purkayastha and van de Geijn, "Collective
// communication: theory, practice, and experience", 2007.
// Restrictions: equal blocks, since only the root knows the counts of Gatherv.
// Cost: lg p·α + (p-1)nβ.
func gatherBinomial(b *builder) {
	t := b.binomialTree(b.Root)
	all := b.dest()
	if b.Rank != b.Root {
		all = b.subtreeScratch(t)
	}
	b.gatherUp(t, &all)
}
