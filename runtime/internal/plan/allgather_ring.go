package plan

// allgatherRing passes every block round a ring.
//
// Source: Thakur, Rabenseifner and Gropp, 2005.
// Restrictions: none.
// Cost: (p-1)(α + nβ).
func allgatherRing(b *builder) {
	dst := b.dest()
	b.passRound(&dst, b.src, span{}, span{})
}
