package shape

import "github.com/gobench/gobench/runtime/internal/kernel"

// regular reports whether s is ascending pieces of one length at one stride, within the given bytes.
func (s *Shape) regular(bytes, elem int) bool {
	n := s.root
	return n != nil && n.kind == repeat && n.child.kind == piece && n.ascending && s.fits(bytes, elem) == nil
}

// CopyRegular is the short path of [Lay] and [Copy], for a single strided run: few pieces cannot
// pay for the general one. One shape may be nil, for all of its data. It reports false, and has
// done nothing, for other shapes and for any that the general path would refuse.
func CopyRegular(dst []byte, into *Shape, src []byte, from *Shape, elem int) bool {
	if into != nil && !into.regular(len(dst), elem) || from != nil && !from.regular(len(src), elem) {
		return false
	}
	model := from
	if model == nil {
		model = into
	}
	if model == nil {
		return false
	}
	length, count := model.root.child.size*elem, model.root.count
	dst, dstStride, dstPairs := into.pairs(dst, elem, length, count)
	src, srcStride, srcPairs := from.pairs(src, elem, length, count)
	if !dstPairs || !srcPairs {
		return false
	}
	kernel.CopyStrided(dst, dstStride, src, srcStride, length, count)
	return true
}

// pairs reports whether a regular or nil shape has count pieces of length bytes, and where they lie.
func (s *Shape) pairs(data []byte, elem, length, count int) (first []byte, stride int, ok bool) {
	if s == nil {
		return data, length, len(data) == length*count
	}
	return data[s.first*elem:], s.root.stride * elem, s.root.count == count && s.root.child.size*elem == length
}
