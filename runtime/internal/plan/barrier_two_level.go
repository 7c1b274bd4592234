package plan

// barrierTwoLevel reports arrivals to each host's leader, who releases the host after a
// dissemination barrier among the leaders.
//
// Source: Karonis, de Supinski, Foster, Gropp, Lusk and Bresnahan, "Exploiting hierarchy in
// parallel computer networks to optimize collective operation performance", 2000.
// Restrictions: none.
// Cost: lg h·α.
func barrierTwoLevel(b *builder) {
	l := b.levels()
	b.run(l.host, arrive, stage{dst: b.dst})
	if l.leads {
		b.run(l.leaders, barrierDissemination, stage{dst: b.dst})
	}
	b.run(l.host, release, stage{dst: b.dst})
}
