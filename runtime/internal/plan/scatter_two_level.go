package plan

// scatterTwoLevel has the root send one message to each leader, who scatters it within the host.
//
// Source: Kandalla, Subramoni, Vishnu and Panda, 2010.
// Restrictions: equal blocks, since only the root knows the counts of Scatterv.
// Cost: (h-1)(α + mnβ).
func scatterTwoLevel(b *builder) {
	l := b.levels()
	all, result := b.hostRoom(&l, b.src), b.dst
	if b.Rank == b.Root {
		b.permute(all, b.src, b.Hosts.ranks)
		if b.InPlace { // the root's block stays where it is
			result = all.at(b.Hosts.place[b.Rank] * b.Count)
		}
	}
	mine := all.at(l.places.first * b.Count)
	if l.alone {
		mine = result
	}
	if l.leads {
		b.run(l.leaders, scatterFlat, stage{mine, all, l.places.len() * b.Count, b.hostBlocks(b.Count)})
	}
	b.run(l.host, scatterFlat, stage{result, mine, b.Count, Equal(b.Count)})
}
