package plan

// bcastKnomial multiplies the number of ranks that have the data by the radix k
// in each round. It beats the binomial tree where a rank's sends overlap.
//
// Source: the binomial tree, generalised.
// Restrictions: none.
// Cost: log_k p·(α + (k-1)nβ), if the latencies of a round overlap.
func bcastKnomial(b *builder) { b.bcastDown(b.tree(b.Rank, b.Root, b.radix()), b.dst, b.Count) }
