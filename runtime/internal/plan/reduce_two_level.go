package plan

// reduceTwoLevel reduces within each host and then among the leaders, both by the given algorithm.
//
// Source: Karonis and others, 2000.
// Restrictions: a commutative operation, since the ranks of a host need not be consecutive.
// Cost: that of the algorithm for h ranks.
func reduceTwoLevel(reduce func(*builder)) func(*builder) {
	return func(b *builder) {
		l, sum := b.levels(), b.dst
		if b.Rank != b.Root && !l.alone {
			sum = b.leaderScratch(&l, b.Count)
		}
		if mine := b.toLeader(&l, reduce, sum, b.Count); l.leads {
			b.run(l.leaders, reduce, stage{dst: b.dst, src: mine, count: b.Count})
		}
	}
}
