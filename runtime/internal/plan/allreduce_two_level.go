package plan

// allreduceTwoLevel reduces within each host, runs an Allreduce among the leaders, and broadcasts
// within each host. The leaders agree on the bits, so all ranks do.
//
// Source: Karonis and others, 2000.
// Restrictions: a commutative operation, since the ranks of a host need not be consecutive.
// Cost: that of the leaders' algorithm for h ranks.
func allreduceTwoLevel(reduce, amongLeaders func(*builder)) func(*builder) {
	return func(b *builder) {
		l := b.levels()
		if mine := b.toLeader(&l, reduce, b.dst, b.Count); l.leads {
			b.run(l.leaders, amongLeaders, stage{dst: b.dst, src: mine, count: b.Count})
		}
		b.run(l.host, bcastKnomial, stage{dst: b.dst, count: b.Count})
	}
}
