package plan

// reduceScatterTwoLevel reduces whole vectors within each host, runs the given ReduceScatter among
// the leaders with a block for each host, and scatters within each host.
//
// Source: the scheme of Karonis and others, 2000.
// Restrictions: equal blocks, and a commutative operation, since the ranks of a host need not be
// consecutive.
// Cost: that of the algorithm for h ranks and blocks of mn.
func reduceScatterTwoLevel(amongLeaders func(*builder)) func(*builder) {
	return func(b *builder) {
		l := b.levels()
		total, share := b.Size*b.Count, l.places.len()*b.Count
		mine := b.leaderScratch(&l, share)
		if sum := b.toLeader(&l, reduceBinomial, b.leaderScratch(&l, total), total); l.leads {
			all := b.hostOrdered(sum)
			b.permute(all, sum, b.Hosts.ranks)
			b.run(l.leaders, amongLeaders, stage{mine, all, share, b.hostBlocks(b.Count)})
		}
		b.run(l.host, scatterFlat, stage{b.dst, mine, b.Count, Equal(b.Count)})
	}
}
