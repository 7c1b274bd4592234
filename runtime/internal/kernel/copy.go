package kernel

// The longest copies left to Go's own, which costs less to call. Neither may be
// below 256, the least that the widest loop can copy.
const (
	smallCopy   = 256
	smallStream = 1 << 10 // streaming ends with a wait for memory
)

// Copy is like copy, for slices that do not overlap. Unlike copy, it leaves the
// data in the cache however long it is.
func Copy(dst, src []byte) int {
	if len(src) <= smallCopy {
		return copy(dst, src)
	}
	return copyWith(active.copy, smallCopy, dst, src)
}

// CopyStream is like Copy, but writes all except short copies around the cache.
// Its stores are ordered before any that follow the call.
func CopyStream(dst, src []byte) int {
	return copyWith(active.stream, smallStream, dst, src)
}

// copyWith copies with l, if there is one and the copy is longer than small.
func copyWith(l loop, small int, dst, src []byte) int {
	n := min(len(dst), len(src))
	switch {
	case l == 0 || n <= small:
		for at := 0; at < n; at += maxPiece {
			copyPiece(dst[at:], src[at:min(at+maxPiece, n)])
		}
	case n <= maxPiece:
		enter(l, &dst[0], &src[0], nil, n)
	default:
		l.run(dst[:n], src, src)
	}
	return n
}

// copyPiece is a call of its own because its stack check lets the collector stop
// the goroutine, which copy does not.
//
//go:noinline
func copyPiece(dst, src []byte) { copy(dst, src) }

// CopyShort is copy for a source that is no longer than its destination, and often one word. It is
// inlined, and spares that word a call.
func CopyShort(dst, src []byte) {
	if len(src) == 8 {
		*(*[8]byte)(dst) = [8]byte(src)
	} else {
		copy(dst, src)
	}
}

// Touch starts to fetch the lines of a short slice all at once. A loop of small steps would get them from
// another core one after another. The result means nothing.
//
//go:noinline
func Touch(b []byte) (sum byte) {
	const line = 64
	for at := 0; at < len(b); at += line {
		sum += b[at]
	}
	return sum
}
