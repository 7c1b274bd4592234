package shape

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func randomElem(r *rand.Rand) int { return pick(r, 1, 2, 3, 4, 8, 8, 12, 16, 100) }

// randomBuffer lays out random bytes, with no room to spare after the span.
func randomBuffer(r *rand.Rand, m model, elem int) (data []byte, b Buffer) {
	data = randomBytes(r, m.span()*elem)
	b, err := Lay(data, m.shape, elem)
	if err != nil {
		panic(err)
	}
	return data, b
}

func TestReadAndWriteAnyRange(t *testing.T) {
	forModels(t, 5000, func(r *rand.Rand, m model) error {
		elem := randomElem(r)
		data, b := randomBuffer(r, m, elem)
		offsets := m.byteOffsets(elem)
		if b.Len() != len(offsets) {
			return fmt.Errorf("Len = %d, want %d", b.Len(), len(offsets))
		}
		at, n := randomRange(r, b.Len())
		got, fresh, want := make([]byte, n), randomBytes(r, n), slices.Clone(data)
		b.ReadAt(got, at)
		for i, offset := range offsets[at : at+n] {
			if got[i] != data[offset] {
				return fmt.Errorf("elem %d: ReadAt(%d bytes, %d) differs at byte %d", elem, n, at, i)
			}
			want[offset] = fresh[i]
		}
		if b.WriteAt(fresh, at); !m.overlaps() && !bytes.Equal(data, want) {
			return fmt.Errorf("elem %d: WriteAt(%d bytes, %d) differs", elem, n, at)
		}
		return nil
	})
}

func subtract(dst, a, b []byte) {
	for i := range dst {
		dst[i] = a[i] - b[i]
	}
}

func TestCombineWholeElements(t *testing.T) {
	forModels(t, 3000, func(r *rand.Rand, m model) error {
		if m.overlaps() {
			return nil
		}
		elem := randomElem(r)
		if m.span() < 20 {
			elem = pick(r, elem, scratchBytes+1)
		}
		data, b := randomBuffer(r, m, elem)
		at, n := randomRange(r, len(m.offsets))
		src, want := randomBytes(r, n*elem), slices.Clone(data)
		for i, offset := range m.byteOffsets(elem)[at*elem:][:n*elem] {
			want[offset] -= src[i]
		}
		split := false
		b.Combine(func(dst, a, b []byte) {
			split = split || len(dst)%elem != 0
			subtract(dst, a, b)
		}, src, at*elem)
		if split || !bytes.Equal(data, want) {
			return fmt.Errorf("elem %d: Combine of elements [%d, %d) differs; split an element: %t", elem, at, at+n, split)
		}
		return nil
	})
}

func TestCopyBetweenShapes(t *testing.T) {
	forModels(t, 5000, func(r *rand.Rand, to model) error {
		if to.overlaps() {
			return nil
		}
		toElem := randomElem(r)
		from, fromElem := to.indexed([]int{1}, []int{r.IntN(2)}), toElem // the same tree, perhaps further on
		switch r.IntN(4) {
		case 0:
			from, fromElem = randomModel(r, r.IntN(4)), randomElem(r)
		case 1:
			from = randomModel(r, r.IntN(4))
		case 2: // other strides, with pieces of the same length
			from = elementModel.strided(1+r.IntN(40), 1, 3).resized(200).contiguous(1 + r.IntN(4))
			if to.shape.root != nil {
				fromElem = min(max(to.shape.root.grain, 1)*toElem, 200)
			}
		}
		dstData, dst := randomBuffer(r, to, toElem)
		srcData, src := randomBuffer(r, from, fromElem)
		at, n := randomRange(r, min(dst.Len(), src.Len()))
		want, srcOffsets := slices.Clone(dstData), from.byteOffsets(fromElem)
		for i, offset := range to.byteOffsets(toElem)[at : at+n] {
			want[offset] = srcData[srcOffsets[at+i]]
		}
		if Copy(&dst, &src, at, n); !bytes.Equal(dstData, want) {
			return fmt.Errorf("elem %d: Copy(%d, %d) from %s of elem %d differs", toElem, at, n, from.text, fromElem)
		}
		return nil
	})
}

// typicalBuffers returns buffers of 4096 eight-byte elements that between them take every path.
func typicalBuffers() map[string]*Buffer {
	r := rand.New(rand.NewPCG(1, 0))
	var lens, offsets []int
	for i, slot := range r.Perm(2048) {
		lens, offsets = append(lens, 1+i%2*2), append(offsets, slot*4)
	}
	buffers := map[string]*Buffer{}
	for name, s := range map[string]*Shape{
		"plain":     Contiguous(4096, nil),
		"strided":   Strided(4096, 1, 2, nil),
		"rows":      Strided(16, 256, 300, nil),
		"transpose": Contiguous(64, Resized(1, Strided(64, 1, 64, nil))),
		"fields":    Contiguous(1024, Resized(8, Indexed([]int{3, 1}, []int{0, 5}, nil))),
		"shuffled":  Indexed(ones(4096), r.Perm(8192)[:4096], nil),
		"ragged":    Indexed(lens, offsets, nil),
	} {
		_, b := randomBuffer(r, model{shape: s, offsets: []int{s.Span() - 1}}, 8)
		buffers[name] = &b
	}
	return buffers
}

func TestTransfersDoNotAllocate(t *testing.T) {
	sources := typicalBuffers()
	for name, b := range typicalBuffers() {
		allocs := testing.AllocsPerRun(20, func() {
			var onStack [512]byte
			b.ReadAt(onStack[:], 3)
			b.WriteAt(onStack[:], 3)
			if b.Shape != nil {
				b.Shape.Runs(8, 3, 512, func(Run) bool { return !b.Shape.Overlaps() })
			}
		})
		// Apart, because under the race detector a pool drops a quarter of what it is given.
		allocs += testing.AllocsPerRun(50, func() { b.Combine(subtract, sources["plain"].Data[:512], 8) })
		for _, src := range sources {
			allocs += testing.AllocsPerRun(50, func() { Copy(b, src, 3, 512) })
		}
		if allocs != 0 {
			t.Errorf("%s: %v allocations", name, allocs)
		}
	}
}

func BenchmarkTransfers(b *testing.B) {
	sources := typicalBuffers()
	packed := sources["plain"].Data
	for name, buffer := range typicalBuffers() {
		for _, c := range []struct {
			name string
			step func()
		}{
			{"read", func() { buffer.ReadAt(packed, 0) }},
			{"write", func() { buffer.WriteAt(packed, 0) }},
			{"combine", func() { buffer.Combine(func(dst, _, b []byte) { copy(dst, b) }, packed, 0) }},
			{"copy-from-strided", func() { Copy(buffer, sources["strided"], 0, len(packed)) }},
		} {
			b.Run(name+"/"+c.name, func(b *testing.B) {
				b.SetBytes(int64(len(packed)))
				for b.Loop() {
					c.step()
				}
			})
		}
	}
}
