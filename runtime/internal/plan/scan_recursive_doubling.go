package plan

import "math/bits"

// scanRecursiveDoubling sends the running result 1, 2, 4, ... ranks ahead.
//
// Source: Hillis and Steele, "Data parallel algorithms", 1986.
// Restrictions: none.
// Cost: lg p·(α + nβ + nγ).
func scanRecursiveDoubling(b *builder) { b.scanDoubling(0, b.src) }

// scanDoubling scans the vectors of the ranks from first on, this one's being mine.
func (b *builder) scanDoubling(first int, mine Ref) {
	spare := b.scratch(b.Count)
	receives := bits.Len(uint(b.Rank - first))
	for distance := 1; distance < b.Size-first; distance *= 2 {
		next := b.dst
		if b.Rank+distance < b.Size {
			b.send(b.Rank+distance, mine, b.Count)
			next = b.alternate(mine, spare, receives-1)
		}
		if receives > 0 {
			b.recvReduce(b.Rank-distance, next, mine, b.Count)
			mine = next
			receives--
		}
		b.endRound()
	}
	b.copy(b.dst, mine, b.Count)
}
