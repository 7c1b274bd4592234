package plan

// barrierDissemination signals the rank 1, 2, 4, ... ahead and waits for the one
// as far behind.
//
// Source: Hensgen, Finkel and Manber, "Two algorithms for barrier synchronization", 1988.
// Restrictions: none.
// Cost: lg p·α.
func barrierDissemination(b *builder) {
	for distance := 1; distance < b.Size; distance *= 2 {
		b.signal(b.ahead(distance))
		b.await(b.behind(distance))
		b.endRound()
	}
}
