package plan

// reduceFlat has the root take in every rank's vector, nearest ranks first.
//
// Source: folklore.
// Restrictions: none.
// Cost: (p-1)(α + nβ + nγ).
func reduceFlat(b *builder) { b.reduceToRoot(b.flatTree(b.Root)) }
