package plan

// bcastBinomial doubles the number of ranks that have the data in each round.
//
// Source: Thakur, Rabenseifner and Gropp, "Optimization of collective
// communication operations in MPICH", 2005.
// Restrictions: none.
// Cost: lg p·(α + nβ).
func bcastBinomial(b *builder) { b.bcastDown(b.binomialTree(b.Root), b.dst, b.Count) }
