package kernel

import (
	"math/bits"
	"unsafe"
)

// smallPack is the most packed bytes for which a vector loop is not worth its
// call. It may not be below 128, which holds the widest step and one more block.
const smallPack = 128

// smallBlock is the longest block moved without a call to Copy.
const smallBlock = 128

// CopyStrided copies count blocks of blockLen bytes, in order. Block i starts at
// i*srcStride in src and at i*dstStride in dst; the two slices must not share a
// byte of any block. It writes nothing between the blocks, and panics if a
// stride is negative or a block lies outside its slice.
func CopyStrided(dst []byte, dstStride int, src []byte, srcStride, blockLen, count int) {
	active.copyStrided(dst, dstStride, src, srcStride, blockLen, count)
}

func (s *instructionSet) copyStrided(dst []byte, dstStride int, src []byte, srcStride, blockLen, count int) {
	if count <= 0 || blockLen <= 0 {
		return
	}
	if !blocksFit(len(dst), dstStride, blockLen, count) || !blocksFit(len(src), srcStride, blockLen, count) {
		panic("kernel: strided copy out of range")
	}
	if dstStride == blockLen {
		if srcStride == blockLen {
			Copy(dst, src[:count*blockLen])
			return
		}
		if srcStride == 2*blockLen && count*blockLen > smallPack {
			done := s.packAlternateBlocks(dst, src, blockLen, count)
			dst, src, count = dst[done*dstStride:], src[done*srcStride:], count-done
		}
	}
	to, from := blocks{&dst[0], dstStride}, blocks{&src[0], srcStride}
	switch {
	case blockLen == 1:
		moveBlocks[[1]byte](to, from, blockLen, count)
	case blockLen < 4:
		moveBlocks[[2]byte](to, from, blockLen, count)
	case blockLen < 8:
		moveBlocks[[4]byte](to, from, blockLen, count)
	case blockLen < 16:
		moveBlocks[[8]byte](to, from, blockLen, count)
	case blockLen <= smallBlock:
		moveBlocks[[16]byte](to, from, blockLen, count)
	default:
		for i := range count {
			Copy(dst[i*dstStride:], src[i*srcStride:][:blockLen])
		}
	}
}

func blocksFit(length, stride, blockLen, count int) bool {
	overflow, last := bits.Mul(uint(stride), uint(count-1))
	return stride >= 0 && blockLen <= length && overflow == 0 && last <= uint(length-blockLen)
}

// blocks is one side of a strided copy whose bounds have been checked.
type blocks struct {
	first  *byte
	stride int
}

// moveBlocks copies blocks that are at least one Word long. A block's last Word
// may overlap the one before it.
func moveBlocks[Word any](dst, src blocks, blockLen, count int) {
	d, s := dst.first, src.first
	if size := int(unsafe.Sizeof(*new(Word))); blockLen > size {
		last := blockLen - size
		for i := range count {
			d, s := advance(d, i*dst.stride), advance(s, i*src.stride)
			move[Word](d, 0, s, 0)
			for at := size; at < last; at += size {
				move[Word](d, at, s, at)
			}
			move[Word](d, last, s, last)
		}
		return
	}
	// Leaving a block over keeps the pointers inside their slices.
	for dst3, src3 := 3*dst.stride, 3*src.stride; count > 4; count -= 4 {
		move[Word](d, 0, s, 0)
		move[Word](d, dst.stride, s, src.stride)
		move[Word](d, 2*dst.stride, s, 2*src.stride)
		move[Word](d, dst3, s, src3)
		d, s = advance(d, 4*dst.stride), advance(s, 4*src.stride)
	}
	for i := range count {
		move[Word](d, i*dst.stride, s, i*src.stride)
	}
}

func advance(p *byte, n int) *byte { return (*byte)(unsafe.Add(unsafe.Pointer(p), n)) }

func move[Word any](dst *byte, to int, src *byte, from int) {
	*(*Word)(unsafe.Add(unsafe.Pointer(dst), to)) = *(*Word)(unsafe.Add(unsafe.Pointer(src), from))
}

// alternateBytes lists, by block length, the first 16 bytes of every second block.
var alternateBytes = [...]*[16]byte{
	1: {0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30},
	2: {0, 1, 4, 5, 8, 9, 12, 13, 16, 17, 20, 21, 24, 25, 28, 29},
	4: {0, 1, 2, 3, 8, 9, 10, 11, 16, 17, 18, 19, 24, 25, 26, 27},
	8: {0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23},
}

// packAlternateBlocks packs blocks that are as long as the gaps between them,
// and returns how many it did. The loop takes a row of alternateBytes as b and
// fills whole steps of dst. It reads the gaps too, so it leaves the last block.
func (s *instructionSet) packAlternateBlocks(dst, src []byte, blockLen, count int) int {
	if s.packAlternate == 0 || blockLen >= len(alternateBytes) || alternateBytes[blockLen] == nil {
		return 0
	}
	n := (count - 1) * blockLen &^ (s.width - 1)
	for at := 0; at < n; at += maxPiece {
		s.packAlternate.runPiece(&dst[at], &src[2*at], &alternateBytes[blockLen][0], min(maxPiece, n-at))
	}
	return n >> bits.TrailingZeros(uint(blockLen))
}
