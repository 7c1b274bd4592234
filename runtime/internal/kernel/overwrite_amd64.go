//go:build !race

package kernel

import "golang.org/x/sys/cpu"

// Overwrite is Copy into memory that another core's cache holds. The processor's string move takes
// whole lines without first fetching what was in them.
func Overwrite(dst, src []byte) {
	const least = 2 << 10
	if n := len(src); n >= least && n <= min(len(dst), maxPiece) && cpu.X86.HasERMS {
		moveString(&dst[0], &src[0], n)
	} else {
		Copy(dst, src)
	}
}

//go:noescape
func moveString(dst, src *byte, n int)
