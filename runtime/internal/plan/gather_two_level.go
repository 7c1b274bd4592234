package plan

// gatherTwoLevel gathers within each host, whose leader sends the root one message.
//
// Source: Kandalla, Subramoni, Vishnu and Panda, "Designing topology-aware collective
// communication algorithms for large scale InfiniBand clusters", 2010.
// Restrictions: equal blocks, since only the root knows the counts of Gatherv.
// Cost: (h-1)(α + mnβ).
func gatherTwoLevel(b *builder) {
	l := b.levels()
	all := b.hostRoom(&l, b.dst)
	if b.gatherByHost(&l, gatherFlat, all); b.Rank == b.Root {
		b.permute(b.dst, all, b.Hosts.place)
	}
}

// gatherByHost gathers within each host, and then among the leaders by the given algorithm, into
// a vector in host order.
func (b *builder) gatherByHost(l *levels, amongLeaders func(*builder), all Ref) {
	if mine := b.toLeader(l, gatherFlat, all.at(l.places.first*b.Count), b.Count); l.leads {
		b.run(l.leaders, amongLeaders, stage{all, mine, l.places.len() * b.Count, b.hostBlocks(b.Count)})
	}
}
