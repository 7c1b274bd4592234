package plan

// scanLinear passes the running result from each rank to the next. With
// segments it is a pipeline.
//
// Source: folklore.
// Restrictions: none.
// Cost: (p-1)(α + nβ + nγ).
func scanLinear(b *builder) { b.scanChain(0, b.src) }

// scanChain scans the vectors of the ranks from first on, this one's being mine.
func (b *builder) scanChain(first int, mine Ref) {
	if b.Rank > first {
		b.recvReduce(b.Rank-1, b.dst, mine, b.Count)
		b.endRound()
		mine = b.dst
	}
	if b.Rank+1 < b.Size {
		b.send(b.Rank+1, mine, b.Count)
	}
	b.copy(b.dst, mine, b.Count)
}
