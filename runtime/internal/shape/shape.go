// Package shape describes which elements of a buffer take part in a transfer,
// and moves them. It is the untyped core of package layout.
//
// A shape is a small tree of repeats and lists over contiguous pieces. It is
// simplified when built and never flattened, so its memory follows the length
// of its description and not the number of its pieces.
package shape

import (
	"fmt"
	"math"
	"math/bits"
	"sync"
)

// Shape is an ordered selection of elements. It is immutable and safe for
// concurrent use. The zero Shape selects nothing.
type Shape struct {
	root   *node // nil if nothing is selected
	first  int   // the lowest offset; those in root are relative to it
	extent int
	err    error

	overlapOnce sync.Once
	overlaps    bool
}

// Err returns what was wrong with the arguments that the shape was built from.
func (s *Shape) Err() error { return s.err }

// Size returns the number of elements selected.
func (s *Shape) Size() int {
	if s.root == nil {
		return 0
	}
	return s.root.size
}

// Extent returns the distance, in elements, from one copy of the shape to the next.
func (s *Shape) Extent() int { return s.extent }

// Span returns the number of elements that a buffer needs: the highest offset plus one.
func (s *Shape) Span() int {
	if s.root == nil {
		return 0
	}
	return s.first + s.root.width
}

// Dense reports whether the shape is one contiguous piece, and where that starts.
// A valid empty shape is dense.
func (s *Shape) Dense() (offset int, ok bool) {
	if s.root == nil {
		return 0, s.err == nil
	}
	if s.root.kind != piece {
		return 0, false
	}
	return s.first, true
}

// Ascending reports whether every offset is higher than the one before it.
func (s *Shape) Ascending() bool { return s.root == nil || s.root.ascending }

// Overlaps reports whether the shape selects an element twice. It never misses
// an overlap; a shape too tangled to decide in searchSteps counts as overlapping.
// Only the first call on a shape that is not ascending does any work or allocates.
func (s *Shape) Overlaps() bool {
	if s.Ascending() {
		return false
	}
	s.overlapOnce.Do(func() { s.overlaps = selectsTwice(s.root) })
	return s.overlaps
}

// Before returns how many packed bytes of an ascending shape lie below a byte
// offset, for elements of elem bytes.
func (s *Shape) Before(elem, offset int) int {
	if s.root == nil || offset <= 0 {
		return 0
	}
	index, partial := offset/elem-s.first, offset%elem
	whole := s.root.below(index)
	if partial > 0 && s.root.below(index+1) > whole {
		return whole*elem + partial
	}
	return whole * elem
}

// fits checks that a buffer of the given bytes can be laid out by s.
func (s *Shape) fits(bytes, elem int) error {
	if s.err != nil {
		return s.err
	}
	if need, ok := mulAdd(s.Span(), elem, 0); !ok || need > bytes {
		return fmt.Errorf("layout spans %d elements, but the buffer has %d", s.Span(), bytes/elem)
	}
	if _, ok := mulAdd(s.Size(), elem, 0); !ok {
		return fmt.Errorf("layout of %d elements of %d bytes overflows int", s.Size(), elem)
	}
	return nil
}

// mulAdd returns a*b + c for values that are not negative, and whether it fits an int.
func mulAdd(a, b, c int) (int, bool) {
	high, low := bits.Mul(uint(a), uint(b))
	return int(low) + c, high == 0 && low <= uint(math.MaxInt-c)
}
