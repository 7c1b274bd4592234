package plan

// allgatherBruck doubles the run of blocks that a rank holds, from its own on, in
// each round. Blocks go straight to their places: a run that wraps past the last
// rank travels as two messages, which saves the usual final rotation.
//
// Source: Bruck, Ho, Kipnis, Upfal and Weathersby, "Efficient algorithms for
// all-to-all communications in multiport message-passing systems", 1997.
// Restrictions: none.
// Cost: lg p·α + (p-1)nβ.
func allgatherBruck(b *builder) {
	all := b.packedDest()
	own, count := all.block(b.Rank)
	b.copy(own, b.src, count)
	for held := 1; held < b.Size; held *= 2 {
		to, from := b.behind(held), b.ahead(held)
		blocks := min(held, b.Size-held)
		if held == 1 {
			b.send(to, b.src, count)
		} else {
			for _, run := range b.wrap(b.Rank, blocks) {
				b.sendRun(to, &all, run)
			}
		}
		for _, run := range b.wrap(from, blocks) {
			b.recvRun(from, &all, run)
		}
		b.endRound()
	}
	b.unpack(&all)
}

// wrap returns n ranks from first on: those up to the last rank, and the rest.
func (b *builder) wrap(first, n int) [2]span {
	return [2]span{{first, min(first+n, b.Size)}, {0, max(first+n-b.Size, 0)}}
}
