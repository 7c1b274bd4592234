package plan

// bcastFlat sends from the root to every rank at once.
//
// Source: folklore.
// Restrictions: none.
// Cost: (p-1)(α + nβ).
func bcastFlat(b *builder) { b.bcastDown(b.flatTree(b.Root), b.dst, b.Count) }
