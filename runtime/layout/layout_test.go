package layout_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gobench/gobench/runtime/layout"
)

func wantError(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("error %v, want one with %q", err, cause)
	}
}

func TestBadLayoutsNameTheCause(t *testing.T) {
	const huge = math.MaxInt
	bad := layout.Strided(2, 1, -3, nil)
	for _, c := range []struct {
		layout *layout.Layout
		cause  string
	}{
		{layout.Contiguous(-1, nil), "Contiguous: count is negative (-1)"},
		{layout.Strided(0, -2, 3, nil), "Strided: block length is negative (-2)"},
		{layout.Resized(-1, nil), "Resized: extent is negative"},
		{layout.Indexed([]int{1}, []int{1, 2}, nil), "1 block lengths for 2 offsets"},
		{layout.Indexed([]int{1, 1}, []int{1, -2}, nil), "offset at index 1 is negative (-2)"},
		{layout.Indexed([]int{-1}, []int{1}, nil), "block length at index 0 is negative"},
		{layout.Subarray(nil, nil, nil, nil), "no dimensions"},
		{layout.Subarray([]int{4, 4}, []int{2}, []int{0, 0}, nil), "2 sizes, 1 subsizes and 2 starts"},
		{layout.Subarray([]int{4, 4}, []int{2, 3}, []int{0, 2}, nil), "dimension 1, start 2 plus subsize 3 exceeds size 4"},
		{layout.Subarray([]int{4}, []int{2}, []int{-1}, nil), "start at index 0 is negative"},
		{layout.Resized(4, layout.Contiguous(0, bad)), "Strided: stride is negative (-3)"},
		{layout.Concat(nil, bad), "part 1: layout.Strided: stride is negative"},
		{layout.Contiguous(huge, layout.Contiguous(2, nil)), "overflows"},
		{layout.Strided(huge, 2, 0, nil), "overflows"},
		{layout.Strided(3, 1, huge/2+1, nil), "overflows"},
		{layout.Contiguous(2, layout.Resized(2, layout.Indexed([]int{1}, []int{huge - 1}, nil))), "overflows"},
		{layout.Indexed([]int{1}, []int{huge}, nil), "overflows"},
		{layout.Indexed([]int{huge, huge}, []int{0, 0}, nil), "overflows"},
		{layout.Subarray([]int{1 << 32, 1 << 32}, []int{1, 1}, []int{0, 0}, nil), "overflows"},
		{layout.Concat(layout.Resized(huge, nil), nil), "overflows"},
	} {
		wantError(t, c.layout.Err(), c.cause)
		_, err := layout.Pack([]int{0}, []int{0}, c.layout)
		wantError(t, err, c.cause)
	}
}

func TestBadTransfersTouchNothing(t *testing.T) {
	column := layout.Strided(3, 1, 4, nil)
	dst, src := make([]int, 9), slices.Repeat([]int{1}, 9)
	_, err := layout.Pack(dst, src[:8], column)
	wantError(t, err, "spans 9 elements, but the buffer has 8")
	_, err = layout.Pack(dst[:2], src, column)
	wantError(t, err, "selects 3 elements, but the packed slice has 2")
	_, err = layout.Unpack(dst, src[:2], column)
	wantError(t, err, "selects 3 elements, but the packed slice has 2")
	_, err = layout.Unpack(dst, src, layout.Strided(2, 2, 1, nil))
	wantError(t, err, "element twice")
	_, err = layout.Pack(dst, src, layout.Strided(math.MaxInt/2, 1, 0, nil))
	wantError(t, err, "overflows")
	_, err = layout.Pack([]string{""}, []string{""}, nil)
	wantError(t, err, "string holds pointers")
	if slices.Max(dst) != 0 {
		t.Errorf("destination changed: %v", dst)
	}
}

func TestNilAndEmptyLayouts(t *testing.T) {
	dst := []int{0, 0, 9}
	if n, err := layout.Pack(dst, []int{1, 2}, nil); n != 2 || err != nil || !slices.Equal(dst, []int{1, 2, 9}) {
		t.Errorf("nil layout: packed %d as %v, error %v", n, dst, err)
	}
	for _, l := range []*layout.Layout{{}, layout.Concat(), layout.Indexed([]int{0}, []int{7}, nil)} {
		if n, err := layout.Unpack[int](nil, nil, l); n != 0 || err != nil || l.Extent() != 0 {
			t.Errorf("empty layout: unpacked %d, extent %d, error %v", n, l.Extent(), err)
		}
	}
}

func TestStructsRoundTripWithoutAllocating(t *testing.T) {
	type particle struct {
		position [3]float32
		charge   int8
	}
	all := []particle{{charge: 1}, {charge: 2}, {[3]float32{1, 2, 3}, 3}, {charge: 4}}
	chosen := layout.Indexed([]int{2, 1}, []int{2, 0}, layout.Element())
	packed, back := make([]particle, 3), make([]particle, 4)
	allocs := testing.AllocsPerRun(10, func() {
		if _, err := layout.Pack(packed, all, chosen); err != nil {
			t.Fatal(err)
		}
		if _, err := layout.Unpack(back, packed, chosen); err != nil {
			t.Fatal(err)
		}
	})
	if allocs != 0 || packed[0] != all[2] || !slices.Equal(back, []particle{all[0], {}, all[2], all[3]}) {
		t.Errorf("packed %v, unpacked %v, %v allocations", packed, back, allocs)
	}
}

// BenchmarkPack sets one call with a layout beside a copy for each piece.
func BenchmarkPack(b *testing.B) {
	const pieces = 4096
	random := rand.New(rand.NewPCG(1, 0))
	for _, c := range []struct {
		name     string
		blockLen int
		offset   func(i int) int
	}{
		{"strided", 1, func(i int) int { return 2 * i }},
		{"strided-blocks", 16, func(i int) int { return 32 * i }},
		{"indexed", 1, func(i int) int { return 4*i + random.IntN(3) }},
		{"indexed-blocks", 5, func(i int) int { return 8*i + random.IntN(3) }},
	} {
		offsets := make([]int, pieces)
		for i := range offsets {
			offsets[i] = c.offset(i)
		}
		l := layout.Indexed(slices.Repeat([]int{c.blockLen}, pieces), offsets, nil)
		dst, src := make([]float64, l.Size()), slices.Repeat([]float64{1}, l.Span())
		b.Run(c.name+"/layout", func(b *testing.B) {
			for b.Loop() {
				if _, err := layout.Pack(dst, src, l); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(c.name+"/pieces", func(b *testing.B) {
			for b.Loop() {
				for i, offset := range offsets {
					copy(dst[i*c.blockLen:], src[offset:offset+c.blockLen])
				}
			}
		})
	}
}

func BenchmarkTranspose(b *testing.B) {
	for _, n := range []int{200, 1000, 1024, 2048} {
		l := layout.Contiguous(n, layout.Resized(1, layout.Strided(n, 1, n, nil)))
		dst, src := make([]float64, n*n), slices.Repeat([]float64{1}, n*n)
		for name, move := range map[string]func(dst, src []float64, l *layout.Layout) (int, error){
			"pack": layout.Pack[float64], "unpack": layout.Unpack[float64],
		} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					if _, err := move(dst, src, l); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
