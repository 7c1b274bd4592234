package plan

// bcastTwoLevel broadcasts among the leaders by the given algorithm, and then within each host.
// The vector enters each host once.
//
// Source: Karonis and others, 2000.
// Restrictions: none.
// Cost: that of the algorithm for h ranks.
func bcastTwoLevel(amongLeaders func(*builder)) func(*builder) {
	return func(b *builder) {
		l, vector := b.levels(), stage{dst: b.dst, count: b.Count}
		if l.leads {
			b.run(l.leaders, amongLeaders, vector)
		}
		b.run(l.host, bcastKnomial, vector)
	}
}
