package shape

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestCopyRegularAgreesWithTheGeneralPath(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	taken := 0
	for range 20000 {
		elem, count, length := randomElem(r), 1+r.IntN(6), 1+r.IntN(3)
		// Now and then a side has another size, overlaps itself, or does not fit its data.
		side := func() (*Shape, []byte) {
			s := Strided(count+r.IntN(8)/7, length+r.IntN(8)/7, length+r.IntN(5)-1, Element())
			s = Indexed([]int{1}, []int{r.IntN(2)}, s)
			elements := s.Span()
			if r.IntN(4) == 0 {
				elements, s = s.Size(), nil
			}
			return s, randomBytes(r, (elements-r.IntN(8)/7)*elem)
		}
		into, dst := side()
		from, src := side()
		want := slices.Clone(dst)
		if CopyRegular(dst, into, src, from, elem) {
			taken++
			to, toErr := Lay(want, into, elem)
			source, sourceErr := Lay(src, from, elem)
			if toErr != nil || sourceErr != nil || to.Len() != source.Len() || into != nil && into.Overlaps() {
				t.Fatalf("copied from %+v into %+v, which is an error", from, into)
			}
			Copy(&to, &source, 0, to.Len())
		}
		if !bytes.Equal(dst, want) {
			t.Fatalf("elements of %d bytes from %+v into %+v: got %v, want %v", elem, from, into, dst, want)
		}
	}
	if taken < 2000 {
		t.Errorf("the short path took only %d copies", taken)
	}
}
