package twophase

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/gobench/gobench/runtime/internal/shape"
	"github.com/gobench/gobench/runtime/internal/store"
)

const (
	// longRun is the fewest pieces of a run that is worth fusing with its neighbours.
	longRun = 8
	// maxHeld bounds the runs that wait to be fused.
	maxHeld = 4096
)

// cover is the union of runs within a buffer. Runs that lie side by side are fused first, so
// that ranks which take turns cost a step for each run and not for each piece.
type cover struct {
	words []uint64 // a bit for each byte
	held  []shape.Run
}

// reset empties the cover, for a buffer of the given size.
func (c *cover) reset(size int) {
	words := (size + 63) / 64
	c.words, c.held = slices.Grow(c.words[:0], words)[:words], c.held[:0]
	clear(c.words)
}

func (c *cover) add(r shape.Run) {
	if r.Count < longRun {
		c.mark(r)
	} else if c.held = append(c.held, r); len(c.held) == maxHeld {
		c.fuse()
	}
}

func (c *cover) fuse() {
	slices.SortFunc(c.held, func(a, b shape.Run) int { return cmp.Compare(a.Offset, b.Offset) })
	var fused shape.Run
	for _, r := range c.held {
		if r.Stride != fused.Stride || r.Offset > fused.Offset+fused.Len {
			c.mark(fused)
			fused = r
			continue
		}
		common := min(fused.Count, r.Count)
		c.mark(after(fused, common))
		c.mark(after(r, common))
		fused.Len, fused.Count = max(fused.Len, r.Offset+r.Len-fused.Offset), common
	}
	c.mark(fused)
	c.held = c.held[:0]
}

// after returns a run without its first n pieces.
func after(r shape.Run, n int) shape.Run {
	r.Offset, r.Count = r.Offset+n*r.Stride, r.Count-n
	return r
}

func (c *cover) mark(r shape.Run) {
	if r.Count > 1 && r.Len >= r.Stride {
		r.Len, r.Count = (r.Count-1)*r.Stride+r.Len, 1
	}
	const ones = ^uint64(0)
	for i := range r.Count {
		first := uint(r.Offset + i*r.Stride)
		last := first + uint(r.Len) - 1
		words, head, tail := c.words[first/64:last/64+1], ones<<(first%64), ones>>(63-last%64)
		for w := range len(words) - 1 {
			words[w] |= head
			head = ones
		}
		words[len(words)-1] |= head & tail
	}
}

// parts yields the longest contiguous ranges of the cover, in order.
func (c *cover) parts(yield func(store.Range) bool) {
	c.fuse()
	for start := c.find(0, 0); start < 64*len(c.words); {
		end := c.find(start, ^uint64(0))
		if !yield(store.Range{Start: start, End: end}) {
			return
		}
		start = c.find(end, 0)
	}
}

// find returns the first position from at on whose bit differs from those of the word unlike.
func (c *cover) find(at int, unlike uint64) int {
	mask := ^uint64(0) << (at % 64)
	for w := at / 64; w < len(c.words); w++ {
		if found := (c.words[w] ^ unlike) & mask; found != 0 {
			return 64*w + bits.TrailingZeros64(found)
		}
		mask = ^uint64(0)
	}
	return 64 * len(c.words)
}
