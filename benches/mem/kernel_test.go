package mem

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"
)

const lineWords = lineBytes / wordBytes

// sample returns arrays that begin at a cache line and have one more line past
// their end. Their values are whole, so that a fused triad rounds alike.
func sample(words, passes int) *operands {
	random := rand.New(rand.NewPCG(uint64(words), 1))
	array := func() []float64 {
		room := make([]float64, words+2*lineWords)
		room = room[-uintptr(unsafe.Pointer(&room[0]))%lineBytes/wordBytes:]
		for i := range words + lineWords {
			room[i] = float64(random.Int64N(1 << 48))
		}
		return room[: words : words+lineWords]
	}
	return &operands{dst: array(), x: array(), y: array(), factor: scalar, passes: passes, lanes: [8]uint64{1, 2, 3, 4, 5, 6, 7, 8}}
}

func TestEveryWidthAgreesWithGo(t *testing.T) {
	for width, own := range byWidth {
		for name, forms := range map[string][2]kernel{
			"read": {own.read, portable.read}, "write": {own.write, portable.write}, "write_nt": {own.writeNT, portable.write},
			"copy": {own.copy, portable.copy}, "triad": {own.triad, portable.triad},
		} {
			if forms[0] == nil {
				continue
			}
			t.Run(fmt.Sprint(name, width), func(t *testing.T) {
				for lines := 1; lines <= 50; lines++ { // every remainder after none, one and two unrolled turns
					got, want := sample(lines*lineWords, 1+lines%3), sample(lines*lineWords, 1+lines%3)
					forms[0](got)
					forms[1](want)
					if got.total() != want.total() {
						t.Fatalf("%d lines: the sum is %#x, not %#x", lines, got.total(), want.total())
					}
					for _, pair := range [][2][]float64{{got.dst, want.dst}, {got.x, want.x}, {got.y, want.y}} {
						if end := cap(pair[0]); !slices.Equal(pair[0][:end], pair[1][:end]) {
							t.Fatalf("%d lines: got %v, want %v", lines, pair[0][:end], pair[1][:end])
						}
					}
				}
			})
		}
	}
}
