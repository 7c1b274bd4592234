package plan

// allgatherTwoLevel gathers within each host, runs Bruck's algorithm among the leaders, and
// broadcasts within each host. A block enters each other host once.
//
// Source: Träff, "Efficient allgather for regular SMP-clusters", 2006.
// Restrictions: equal blocks.
// Cost: lg h·α + (h-1)mnβ.
func allgatherTwoLevel(b *builder) {
	l := b.levels()
	all := b.hostOrdered(b.dst)
	if b.gatherByHost(&l, allgatherBruck, all); l.leads {
		b.permute(b.dst, all, b.Hosts.place)
	}
	b.run(l.host, bcastKnomial, stage{dst: b.dst, count: b.Size * b.Count})
}
