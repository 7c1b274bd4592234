package plan

// bcastChain pipelines segments along the ranks, from the root on: each rank
// forwards one segment while it receives the next.
//
// Source: Pješivac-Grbović and others, "Performance analysis of MPI collective
// operations", 2007.
// Restrictions: none.
// Cost: (p-2+s)(α + nβ/s) for s segments.
func bcastChain(b *builder) {
	first, last := b.Rank == b.Root, b.ahead(1) == b.Root
	previous, length := b.dst, 0
	for at := 0; at < b.Count || length > 0; at += length {
		if !last {
			b.send(b.ahead(1), previous, length)
		}
		previous, length = b.dst.at(at), min(b.Segment, b.Count-at)
		if !first {
			b.recv(b.behind(1), previous, length)
		}
		b.endRound()
	}
}
