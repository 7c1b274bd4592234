package plan

// reduceBinomial reduces up a binomial tree. Its result has the same bits
// whichever rank is the root.
//
// Source: Thakur, Rabenseifner and Gropp, 2005.
// Restrictions: none.
// Cost: lg p·(α + nβ + nγ).
func reduceBinomial(b *builder) { b.reduceToRoot(b.binomialTree(b.Root)) }
