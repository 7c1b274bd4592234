package shape

import (
	"errors"
	"fmt"
)

var errOverflow = errors.New("its size, extent or highest offset overflows int")

var element = &Shape{root: newPiece(1), extent: 1}

// Element returns the shape of a single element.
func Element() *Shape { return element }

// Contiguous returns count copies of a shape, each one extent after the last.
// Here and in the other constructors a nil shape means Element.
func Contiguous(count int, of *Shape) *Shape {
	return build("Contiguous", of, func(b *builder, of *Shape) *Shape {
		b.natural("count", count)
		return b.repeat(count, of.extent, of, b.mulAdd(count, of.extent, 0))
	})
}

// Strided returns count blocks of blockLen copies, whose starts are stride extents apart.
func Strided(count, blockLen, stride int, of *Shape) *Shape {
	return build("Strided", of, func(b *builder, of *Shape) *Shape {
		b.natural("count", count)
		b.natural("block length", blockLen)
		b.natural("stride", stride)
		if count == 0 || blockLen == 0 {
			return &Shape{}
		}
		extent := b.mulAdd(b.mulAdd(count-1, stride, blockLen), of.extent, 0)
		// The stride of a lone block is never used, so it may not overflow.
		step := b.mulAdd(min(count-1, 1)*stride, of.extent, 0)
		return b.repeat(count, step, b.repeat(blockLen, of.extent, of, 0), extent)
	})
}

// Indexed returns blocks of blockLens[i] copies that start offsets[i] extents in.
func Indexed(blockLens, offsets []int, of *Shape) *Shape {
	return build("Indexed", of, func(b *builder, of *Shape) *Shape {
		if len(blockLens) != len(offsets) {
			b.fail("%d block lengths for %d offsets", len(blockLens), len(offsets))
			return nil
		}
		_, dense := of.Dense()
		dense = dense && of.Size() == of.extent
		blocks := map[int]*Shape{} // blocks of one length share their tree
		parts := make([]part, 0, len(offsets))
		low, high := 0, 0
		for i, length := range blockLens {
			b.naturalAt("block length", i, length)
			b.naturalAt("offset", i, offsets[i])
			if length == 0 || b.err != nil {
				continue
			}
			if high == 0 || offsets[i] < low {
				low = offsets[i]
			}
			high = max(high, b.mulAdd(1, offsets[i], length))
			start := b.mulAdd(offsets[i], of.extent, of.first)
			if dense {
				parts = append(parts, part{offset: start, size: b.mulAdd(length, of.extent, 0)})
				continue
			}
			if blocks[length] == nil {
				blocks[length] = b.repeat(length, of.extent, of, 0)
			}
			parts = append(parts, partOf(start, blocks[length].root))
		}
		return b.join(parts, b.mulAdd(high-low, of.extent, 0))
	})
}

// Subarray returns a box within a row-major array. Its extent is the whole array.
func Subarray(sizes, subsizes, starts []int, of *Shape) *Shape {
	return build("Subarray", of, func(b *builder, of *Shape) *Shape {
		if len(sizes) != len(subsizes) || len(sizes) != len(starts) {
			b.fail("%d sizes, %d subsizes and %d starts: each needs one a dimension", len(sizes), len(subsizes), len(starts))
			return nil
		}
		if len(sizes) == 0 {
			b.fail("no dimensions")
		}
		box, corner := of, 0
		for d := len(sizes) - 1; d >= 0; d-- {
			b.naturalAt("size", d, sizes[d])
			b.naturalAt("subsize", d, subsizes[d])
			b.naturalAt("start", d, starts[d])
			if starts[d] > sizes[d]-subsizes[d] {
				b.fail("in dimension %d, start %d plus subsize %d exceeds size %d", d, starts[d], subsizes[d], sizes[d])
			}
			corner = b.mulAdd(starts[d], box.extent, corner)
			box = b.repeat(subsizes[d], box.extent, box, b.mulAdd(sizes[d], box.extent, 0))
		}
		return b.join([]part{partOf(b.mulAdd(1, corner, box.first), box.root)}, box.extent)
	})
}

// Resized returns the same selection with another extent, in elements.
func Resized(extent int, of *Shape) *Shape {
	return build("Resized", of, func(b *builder, of *Shape) *Shape {
		b.natural("extent", extent)
		return &Shape{root: of.root, first: of.first, extent: extent}
	})
}

// Concat returns the shapes in order, each placed after the extents of those before it.
func Concat(shapes ...*Shape) *Shape {
	return build("Concat", nil, func(b *builder, _ *Shape) *Shape {
		parts := make([]part, len(shapes))
		extent := 0
		for i, s := range shapes {
			if s == nil {
				s = element
			}
			if s.err != nil {
				b.fail("part %d: %w", i, s.err)
			}
			parts[i] = partOf(b.mulAdd(1, extent, s.first), s.root)
			extent = b.mulAdd(1, extent, s.extent)
		}
		return b.join(parts, extent)
	})
}

// build runs one constructor, and turns its first fault into a shape that carries it.
func build(name string, of *Shape, construct func(b *builder, of *Shape) *Shape) *Shape {
	if of == nil {
		of = element
	}
	if of.err != nil {
		return of
	}
	var b builder
	s := construct(&b, of)
	if b.err != nil {
		return &Shape{err: fmt.Errorf("layout.%s: %w", name, b.err)}
	}
	return s
}

// builder does checked arithmetic. After the first fault its results are empty.
type builder struct{ err error }

func (b *builder) fail(format string, args ...any) {
	if b.err == nil {
		b.err = fmt.Errorf(format, args...)
	}
}

func (b *builder) natural(name string, value int) {
	if value < 0 {
		b.fail("%s is negative (%d)", name, value)
	}
}

func (b *builder) naturalAt(name string, index, value int) {
	if value < 0 {
		b.fail("%s at index %d is negative (%d)", name, index, value)
	}
}

func (b *builder) mulAdd(x, y, z int) int {
	if b.err != nil {
		return 0
	}
	result, ok := mulAdd(x, y, z)
	if !ok {
		b.err = errOverflow
		return 0
	}
	return result
}

// repeat returns count copies of a shape, stride elements apart.
func (b *builder) repeat(count, stride int, of *Shape, extent int) *Shape {
	if count == 0 || of.root == nil {
		return &Shape{extent: extent}
	}
	b.mulAdd(count, of.Size(), 0)
	b.mulAdd(count-1, stride, of.Span())
	if b.err != nil {
		return &Shape{}
	}
	return &Shape{root: newRepeat(count, stride, of.root), first: of.first, extent: extent}
}

// join returns the parts in order. It reuses their slice.
func (b *builder) join(parts []part, extent int) *Shape {
	kept, size, first := parts[:0], 0, 0
	for _, p := range parts {
		if p.size == 0 {
			continue
		}
		if len(kept) == 0 || p.offset < first {
			first = p.offset
		}
		size = b.mulAdd(1, size, p.size)
		b.mulAdd(1, p.offset, p.width())
		kept = append(kept, p)
	}
	if b.err != nil || len(kept) == 0 {
		return &Shape{extent: extent}
	}
	for i := range kept {
		kept[i].offset -= first
	}
	return &Shape{root: newSequence(kept), first: first, extent: extent}
}
