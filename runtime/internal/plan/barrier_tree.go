package plan

// barrierTree reports arrivals up a k-nomial tree and releases down it. It sends
// only 2(p-1) messages, which suits ranks that share cores.
//
// Source: Mellor-Crummey and Scott, "Algorithms for scalable synchronization on
// shared-memory multiprocessors", 1991.
// Restrictions: none.
// Cost: 2(k-1)·log_k p·α.
func barrierTree(b *builder) {
	arrive(b)
	release(b)
}

// arrive ends at rank 0 when all ranks have arrived. It leaves its last round open.
func arrive(b *builder) {
	t := b.tree(b.Rank, 0, b.radix())
	for _, child := range t.children {
		b.await(child.peer)
	}
	b.endRound()
	if t.parent >= 0 {
		b.signal(t.parent)
	}
}

// release ends on each rank after rank 0 has begun it.
func release(b *builder) {
	t := b.tree(b.Rank, 0, b.radix())
	if t.parent >= 0 {
		b.await(t.parent)
		b.endRound()
	}
	for i := len(t.children) - 1; i >= 0; i-- {
		b.signal(t.children[i].peer)
	}
}
