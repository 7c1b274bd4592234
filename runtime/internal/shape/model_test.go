package shape

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// model is a shape beside the plain list of its offsets.
type model struct {
	shape   *Shape
	offsets []int
	extent  int
	text    string
}

var elementModel = model{Element(), []int{0}, 1, "nil"}

// copiesAt places a copy of m at each index, in extents, with the extent that MPI gives the result.
func (m model) copiesAt(indices []int, s *Shape, text string) model {
	result := model{shape: s, text: text}
	for _, index := range indices {
		for _, offset := range m.offsets {
			result.offsets = append(result.offsets, index*m.extent+offset)
		}
	}
	if len(indices) > 0 {
		result.extent = (slices.Max(indices) - slices.Min(indices) + 1) * m.extent
	}
	return result
}

func appendRange(indices []int, from, count int) []int {
	for i := range count {
		indices = append(indices, from+i)
	}
	return indices
}

func (m model) contiguous(count int) model {
	return m.copiesAt(appendRange(nil, 0, count), Contiguous(count, m.shape), fmt.Sprintf("Contiguous(%d, %s)", count, m.text))
}

func (m model) strided(count, blockLen, stride int) model {
	var indices []int
	for i := range count {
		indices = appendRange(indices, i*stride, blockLen)
	}
	return m.copiesAt(indices, Strided(count, blockLen, stride, m.shape),
		fmt.Sprintf("Strided(%d, %d, %d, %s)", count, blockLen, stride, m.text))
}

func (m model) indexed(lens, offsets []int) model {
	var indices []int
	for i := range lens {
		indices = appendRange(indices, offsets[i], lens[i])
	}
	return m.copiesAt(indices, Indexed(lens, offsets, m.shape), fmt.Sprintf("Indexed(%#v, %#v, %s)", lens, offsets, m.text))
}

func (m model) subarray(sizes, subsizes, starts []int) model {
	indices, total := []int{0}, 1
	for d, size := range sizes {
		var next []int
		for _, index := range indices {
			next = appendRange(next, index*size+starts[d], subsizes[d])
		}
		indices, total = next, total*size
	}
	result := m.copiesAt(indices, Subarray(sizes, subsizes, starts, m.shape),
		fmt.Sprintf("Subarray(%#v, %#v, %#v, %s)", sizes, subsizes, starts, m.text))
	result.extent = total * m.extent
	return result
}

func (m model) resized(extent int) model {
	return model{Resized(extent, m.shape), m.offsets, extent, fmt.Sprintf("Resized(%d, %s)", extent, m.text)}
}

func (m model) concat(next model) model {
	offsets := slices.Clone(m.offsets)
	for _, offset := range next.offsets {
		offsets = append(offsets, m.extent+offset)
	}
	return model{Concat(m.shape, next.shape), offsets, m.extent + next.extent, fmt.Sprintf("Concat(%s, %s)", m.text, next.text)}
}

func (m model) span() int {
	if len(m.offsets) == 0 {
		return 0
	}
	return slices.Max(m.offsets) + 1
}

func (m model) overlaps() bool {
	return len(slices.Compact(slices.Sorted(slices.Values(m.offsets)))) < len(m.offsets)
}

// byteOffsets returns where each packed byte lies.
func (m model) byteOffsets(elem int) []int {
	var offsets []int
	for _, offset := range m.offsets {
		offsets = appendRange(offsets, offset*elem, elem)
	}
	return offsets
}

// randomModel draws until the result is small enough to check by brute force.
func randomModel(r *rand.Rand, depth int) model {
	if depth == 0 {
		return elementModel
	}
	for {
		if m := randomLevel(r, depth); len(m.offsets) <= 600 && m.span() <= 4000 {
			return m
		}
	}
}

func randomLevel(r *rand.Rand, depth int) model {
	of := randomModel(r, depth-1)
	count := func() int {
		if r.IntN(30) == 0 {
			return 0
		}
		return 1 + r.IntN(pick(r, 3, 3, 20))
	}
	switch r.IntN(8) {
	case 0:
		return of.contiguous(count())
	case 1, 2:
		blockLen := pick(r, 1, count())
		return of.strided(count(), blockLen, max(0, blockLen+r.IntN(12)-1))
	case 3, 4:
		lens := make([]int, count())
		offsets := make([]int, len(lens))
		same, next := r.IntN(4), r.IntN(3)
		for i := range lens {
			if lens[i] = same; same == 0 {
				lens[i] = r.IntN(4)
			}
			offsets[i] = next
			next = max(0, next+lens[i]+pick(r, 0, 0, 1, 1, 1, 2, 3, 5, r.IntN(4)-1))
		}
		if r.IntN(3) == 0 {
			r.Shuffle(len(lens), func(i, j int) {
				lens[i], lens[j], offsets[i], offsets[j] = lens[j], lens[i], offsets[j], offsets[i]
			})
		}
		return of.indexed(lens, offsets)
	case 5:
		var sizes, subsizes, starts []int
		for range 1 + r.IntN(3) {
			subsize, start := min(count(), 5), r.IntN(2)
			sizes, subsizes, starts = append(sizes, start+subsize+r.IntN(2)), append(subsizes, subsize), append(starts, start)
		}
		return of.subarray(sizes, subsizes, starts)
	case 6:
		return of.resized(pick(r, 1, 1, 2, r.IntN(of.extent+4)))
	}
	return of.concat(pick(r, of, randomModel(r, depth-1)))
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// forModels checks a property of seeded random shapes.
func forModels(t *testing.T, seeds uint64, check func(r *rand.Rand, m model) error) {
	t.Helper()
	for seed := range seeds {
		r := rand.New(rand.NewPCG(seed, 0))
		m := randomModel(r, 1+r.IntN(4))
		if err := check(r, m); err != nil {
			t.Fatalf("seed %d, %s: %v", seed, m.text, err)
		}
	}
}

// randomRange returns a range within [0, total), often all of it.
func randomRange(r *rand.Rand, total int) (at, n int) {
	if r.IntN(3) == 0 {
		return 0, total
	}
	at = r.IntN(total + 1)
	return at, r.IntN(total - at + 1)
}

func randomBytes(r *rand.Rand, n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(r.Uint32()), byte(r.Uint32())}).Read(data)
	return data
}
