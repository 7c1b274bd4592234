package plan

// alltoallTwoLevel gathers the sources of each host, has every two leaders swap one message, and
// scatters within each host. A leader holds and sorts 2mp blocks, so it suits short ones.
//
// Source: Träff and Rougier, "MPI collectives and datatypes for hierarchical all-to-all
// communication", 2014.
// Restrictions: equal blocks, since leaders forward blocks that are not theirs.
// Cost: (h-1)(α + m²nβ).
func alltoallTwoLevel(b *builder) {
	l := b.levels()
	n, row, near := b.Count, b.Size*b.Count, l.places.len()
	first, second := b.leaderScratch(&l, near*row), b.leaderScratch(&l, near*row)
	if rows := b.toLeader(&l, gatherFlat, first, row); l.leads {
		// A message has its blocks by receiver, and then by sender.
		for place, receiver := range b.Hosts.ranks {
			for sender := range near {
				b.copy(second.at((place*near+sender)*n), rows.at(sender*row+receiver*n), n)
			}
		}
		b.endRound()
		b.run(l.leaders, alltoallFlat, stage{dst: first, src: second, blocks: b.hostBlocks(near * n)})
		for sender, host := range b.Hosts.of {
			far := b.Hosts.places(host)
			block := far.first*near + b.Hosts.place[sender] - far.first
			for receiver := range near {
				b.copy(second.at(receiver*row+sender*n), first.at((block+receiver*far.len())*n), n)
			}
		}
		b.endRound()
	}
	b.run(l.host, scatterFlat, stage{b.dst, second, row, Equal(row)})
}
