package plan

// allreduceRing reduces each of p pieces on one trip round a ring, and hands the
// results out on a second.
//
// Source: Patarasuk and Yuan, "Bandwidth optimal all-reduce algorithms for
// clusters of workstations", 2009.
// Restrictions: a commutative operation.
// Cost: 2(p-1)α + (2β + γ)n(p-1)/p.
func allreduceRing(b *builder) {
	pieces := split(b.Count, b.Size)
	src, dst := vector{b.src, pieces}, vector{b.dst, pieces}
	b.reduceRound(&src, func(_, block int) Ref { return b.dst.at(pieces.Offset(block)) })
	own, _ := dst.block(b.Rank)
	b.passRound(&dst, own, span{}, span{})
}
