package plan

// Blocks divides a buffer into numbered blocks. It lets the fixed-count and the
// variable-count form of a collective share their algorithms.
type Blocks struct {
	// Without lists, blocks follow each other and have each elements, and the
	// first extra of them have one more.
	each, extra     int
	counts, offsets []int
}

// Equal returns consecutive blocks of count elements.
func Equal(count int) Blocks { return Blocks{each: count} }

// Listed returns blocks with the given lengths and positions. It keeps both slices.
func Listed(counts, offsets []int) Blocks { return Blocks{counts: counts, offsets: offsets} }

// split divides total elements into n blocks, as evenly as can be.
func split(total, n int) Blocks { return Blocks{each: total / n, extra: total % n} }

// Count returns the length of block i.
func (b *Blocks) Count(i int) int {
	switch {
	case b.counts != nil:
		return b.counts[i]
	case i < b.extra:
		return b.each + 1
	}
	return b.each
}

// Offset returns the position of block i.
func (b *Blocks) Offset(i int) int {
	if b.counts != nil {
		return b.offsets[i]
	}
	return i*b.each + min(i, b.extra)
}

// packed reports whether the blocks follow each other from position 0.
func (b *Blocks) packed() bool {
	next := 0
	for i, count := range b.counts {
		if b.offsets[i] != next {
			return false
		}
		next += count
	}
	return true
}

// cut returns where block i of packed blocks starts. One past the last block is the end.
func (b *Blocks) cut(i int) int {
	if b.counts != nil && i == len(b.counts) {
		return b.offsets[i-1] + b.counts[i-1]
	}
	return b.Offset(i)
}

// span is the half-open range [first, end) of ranks, blocks or elements.
type span struct{ first, end int }

func (s span) len() int       { return s.end - s.first }
func (s span) has(i int) bool { return s.first <= i && i < s.end }

// vector is a buffer and its division into blocks.
type vector struct {
	base Ref
	Blocks
}

// block returns the position and length of block i.
func (v *vector) block(i int) (Ref, int) { return v.base.at(v.Offset(i)), v.Count(i) }

// run returns the position and length of consecutive blocks of a packed vector.
func (v *vector) run(blocks span) (Ref, int) {
	start := v.cut(blocks.first)
	return v.base.at(start), v.cut(blocks.end) - start
}
