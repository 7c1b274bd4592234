package kernel

import (
	"bytes"
	"math"
	"testing"
)

func TestCopies(t *testing.T) {
	t.Run("Copy", func(t *testing.T) { testCopy(t, Copy) })
	t.Run("CopyStream", func(t *testing.T) { testCopy(t, CopyStream) })
	eachSet(t, func(t *testing.T, s *instructionSet) {
		testCopy(t, func(dst, src []byte) int { return copyWith(s.copy, smallCopy, dst, src) })
		testCopy(t, func(dst, src []byte) int { return copyWith(s.stream, smallStream, dst, src) })
	})
}

func testCopy(t *testing.T, copier func(dst, src []byte) int) {
	const longest = 2*maxPiece + 1
	data, old := noise(1, longest), noise(2, longest)
	dstRoom, srcRoom := newArena(t, longest), newArena(t, longest)
	check := func(dstLen, srcLen, dstAt, srcAt int) {
		dst, intact := dstRoom.place(dstAt, old[:dstLen])
		src, _ := srcRoom.place(srcAt, data[:srcLen])
		n := copier(dst, src)
		if n != min(dstLen, srcLen) || !bytes.Equal(dst[:n], data[:n]) || !bytes.Equal(dst[n:], old[n:dstLen]) || !intact() {
			t.Fatalf("wrong copy of %d bytes at %d into %d bytes at %d", srcLen, srcAt, dstLen, dstAt)
		}
	}
	for n := range max(smallCopy, smallStream) + 700 {
		check(n, n, 0, atEnd)
		check(n, n, atEnd, 0)
		check(n, 2000, guardLen+1, 0)
		check(2000, n, guardLen+1, atEnd)
	}
	for at := range 128 {
		for _, n := range []int{257, 383, 384, 385, 512, 1000, smallStream + 1, 4096} {
			check(n, n, guardLen+at, at*5%64)
		}
	}
	for _, n := range []int{maxPiece, maxPiece + 1, longest} {
		check(n, n, guardLen+3, atEnd)
	}
}

func TestCopyStrided(t *testing.T) {
	const room = 5 * maxPiece
	data, old := noise(1, room), noise(2, room)
	eachSet(t, func(t *testing.T, s *instructionSet) {
		dstRoom, srcRoom := newArena(t, room), newArena(t, room)
		check := func(dstStride, srcStride, blockLen, count int) {
			want := bytes.Clone(old[:(count-1)*dstStride+blockLen])
			dst, intact := dstRoom.place(guardLen+count%64, want)
			src, _ := srcRoom.place(atEnd, data[:(count-1)*srcStride+blockLen])
			for i := range count {
				copy(want[i*dstStride:], data[i*srcStride:][:blockLen])
			}
			if s.copyStrided(dst, dstStride, src, srcStride, blockLen, count); !bytes.Equal(dst, want) || !intact() {
				t.Fatalf("wrong copy of %d blocks of %d bytes, from stride %d to %d", count, blockLen, srcStride, dstStride)
			}
		}
		for blockLen := 1; blockLen <= smallBlock+2; blockLen++ {
			for _, dstStride := range []int{blockLen, blockLen + 1, 2 * blockLen} {
				for _, srcStride := range []int{0, blockLen, 2 * blockLen, 3*blockLen + 5} {
					for _, count := range []int{1, 2, 4, 5, 8, 9, 50} {
						check(dstStride, srcStride, blockLen, count)
					}
				}
			}
		}
		for _, blockLen := range []int{1, 2, 4, 8, 16} {
			for count := 1; count < 300; count++ {
				check(blockLen, 2*blockLen, blockLen, count)
			}
			check(blockLen, 2*blockLen, blockLen, 2*maxPiece/blockLen+70)
		}
		check(1001, 1500, 1000, 3)
	})
}

func TestCopyStridedBounds(t *testing.T) {
	dst, src := make([]byte, 40), make([]byte, 40)
	for _, c := range []struct {
		dstStride, srcStride, blockLen, count int
		refused                               bool
	}{
		{16, 16, 8, 3, false},
		{99, 99, 99, 0, false},
		{99, 99, 0, 99, false},
		{17, 16, 8, 3, true},
		{16, 17, 8, 3, true},
		{0, 0, 41, 1, true},
		{8, -8, 8, 2, true},
		{8, math.MaxInt/2 + 1, 8, 5, true}, // the last offset wraps round to 0
	} {
		if got := panics(func() { CopyStrided(dst, c.dstStride, src, c.srcStride, c.blockLen, c.count) }); got != c.refused {
			t.Errorf("%+v: refused %t", c, got)
		}
	}
}

func TestOverwriteCopiesExactly(t *testing.T) {
	for _, n := range []int{0, 9, 2047, 2048, 5001, maxPiece + 1} {
		src, dst := bytes.Repeat([]byte{1, 2, 3}, n)[:n], make([]byte, n+2)
		if Overwrite(dst[1:], src); !bytes.Equal(dst[1:n+1], src) || dst[0] != 0 || dst[n+1] != 0 {
			t.Errorf("%d bytes came out wrong", n)
		}
	}
}
