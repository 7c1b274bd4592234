package kernel

import (
	"bytes"
	"fmt"
	"testing"
)

// benchSize times run, which loops over buffers of n bytes; src has twice that.
func benchSize(b *testing.B, name string, n int, run func(b *testing.B, dst, src []byte)) {
	b.Run(fmt.Sprintf("%s/%d", name, n), func(b *testing.B) {
		b.SetBytes(int64(n))
		// Pages never written would all be the same page of zeros.
		run(b, bytes.Repeat([]byte{0x3f}, n), bytes.Repeat([]byte{0x3f}, 2*n))
	})
}

func BenchmarkReduce(b *testing.B) {
	eachReduction(func(op Op, t Type) {
		for _, n := range []int{max(8, t.size()), 64, 4 << 10, 1 << 20} {
			benchSize(b, fmt.Sprintf("%v/%v", op, t), n, func(b *testing.B, dst, src []byte) {
				f := For(op, t)
				for b.Loop() {
					f(dst, src[:n], src[n:])
				}
			})
		}
	})
}

func BenchmarkCopy(b *testing.B) {
	for _, n := range []int{8, 256, 512, 1 << 10, 4 << 10, 64 << 10, 1 << 20, 64 << 20} {
		for _, c := range []struct {
			name string
			copy func(dst, src []byte) int
		}{
			{"builtin", func(dst, src []byte) int { return copy(dst, src) }},
			{"Copy", Copy},
			{"CopyStream", CopyStream},
		} {
			benchSize(b, c.name, n, func(b *testing.B, dst, src []byte) {
				for b.Loop() {
					c.copy(dst, src[:n])
				}
			})
		}
	}
}

func BenchmarkCopyStrided(b *testing.B) {
	for _, blockLen := range []int{1, 4, 8, 16, 24, 64} {
		for _, n := range []int{4 << 10, 1 << 20} {
			benchSize(b, fmt.Sprintf("pack%d", blockLen), n, func(b *testing.B, packed, spread []byte) {
				for b.Loop() {
					CopyStrided(packed, blockLen, spread, 2*blockLen, blockLen, n/blockLen)
				}
			})
			benchSize(b, fmt.Sprintf("unpack%d", blockLen), n, func(b *testing.B, packed, spread []byte) {
				for b.Loop() {
					CopyStrided(spread, 2*blockLen, packed, blockLen, blockLen, n/blockLen)
				}
			})
		}
	}
}

func BenchmarkFence(b *testing.B) {
	for b.Loop() {
		Fence()
	}
}

func BenchmarkTypeOf(b *testing.B) {
	b.Run("scalar", benchTypeOf[float64])
	b.Run("struct", benchTypeOf[particle])
}

func benchTypeOf[T any](b *testing.B) {
	for b.Loop() {
		TypeOf[T]()
	}
}
