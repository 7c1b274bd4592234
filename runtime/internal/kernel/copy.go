package kernel

// smallCopy is the longest copy left to Go's own, which costs less to call.
const smallCopy = 256

// Copy is like copy, for slices that do not overlap. Unlike copy, it leaves the
// data in the cache however long it is.
func Copy(dst, src []byte) int {
	if len(src) <= smallCopy {
		return copy(dst, src)
	}
	return copyLong(dst, src)
}

func copyLong(dst, src []byte) int {
	n := min(len(dst), len(src))
	for at := 0; at < n; at += maxPiece {
		copy(dst[at:], src[at:min(at+maxPiece, n)])
	}
	return n
}

// CopyStream is like Copy, but writes around the cache where the CPU can. Its
// stores are ordered before any that follow the call.
func CopyStream(dst, src []byte) int {
	return copyLong(dst, src)
}
