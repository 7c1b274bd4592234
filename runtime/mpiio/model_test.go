package mpiio

import (
	"bytes"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gobench/gobench/runtime/internal/expect"
	"github.com/gobench/gobench/runtime/layout"
	"github.com/gobench/gobench/runtime/mpi"
)

type cell = [3]byte

// part is one rank's view and transfer, and the file offset of each of its cells.
type part struct {
	view, memory         *layout.Layout
	displacement, offset int
	cells                []cell // packed
	places               []int
}

// randomParts deals the cells of a period out to the ranks in pieces, and leaves some to nobody.
func randomParts(random *rand.Rand, ranks int) []part {
	longest, owners := []int{1, 5, 40, 1500}[random.IntN(4)], ranks+random.IntN(2)
	lengths, offsets, period := make([][]int, owners), make([][]int, owners), 0
	for i := range owners * (1 + random.IntN(3)) {
		owner, length := i%owners, 1+random.IntN(longest)
		if random.IntN(6) == 0 {
			owner = random.IntN(owners)
		}
		lengths[owner], offsets[owner] = append(lengths[owner], length), append(offsets[owner], period)
		period += length
	}
	parts, displacement := make([]part, ranks), random.IntN(5000)
	for rank := range parts {
		p := &parts[rank]
		p.view, p.displacement, p.offset = layout.Resized(period, layout.Indexed(lengths[rank], offsets[rank], nil)), displacement, random.IntN(50)
		var selected []int
		for i, length := range lengths[rank] {
			for j := range length {
				selected = append(selected, offsets[rank][i]+j)
			}
		}
		block := []int{1, 7, 800}[random.IntN(3)]
		count := min(len(selected), 1) * random.IntN(3000/block)
		p.memory = layout.Strided(count, block, block+random.IntN(2), nil)
		for i := p.offset; i < p.offset+count*block; i++ {
			p.places = append(p.places, displacement+len(cell{})*(i/len(selected)*period+selected[i%len(selected)]))
			p.cells = append(p.cells, cell{byte(rank + 1), byte(i), byte(i >> 8)})
		}
	}
	return parts
}

func TestRandomViewsAgreeWithASequentialModel(t *testing.T) {
	eachRoute(t, func(t *testing.T, r route) {
		for seed := range 48 {
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			parts := randomParts(random, 1+seed%8)
			before := filled(0xee, []int{0, 9000, 400_000}[random.IntN(3)])
			want := slices.Clone(before)
			for _, p := range parts {
				for i, place := range p.places {
					want = append(want, make([]byte, max(0, place+len(cell{})-len(want)))...)
					copy(want[place:], p.cells[i][:])
				}
			}
			got := r.run(t, len(parts), ReadWrite, before, func(world *mpi.Comm, f *File) { parts[world.Rank()].roundTrip(f, seed/8) })
			if !bytes.Equal(got, want) {
				t.Fatalf("seed %d: the file of %d bytes differs from the model of %d", seed, len(got), len(want))
			}
		}
	})
}

func (p part) roundTrip(f *File, calls int) {
	src, dst := make([]cell, p.memory.Span()), make([]cell, p.memory.Span())
	expect.Value(layout.Unpack(src, p.cells, p.memory))
	expect.OK(SetView[cell](f, int64(p.displacement), p.view))
	offset, from, into := int64(p.offset), mpi.From(p.memory), mpi.Into(p.memory)
	seek := func() { expect.Value(f.Seek(offset, io.SeekStart)) }
	var n int
	switch seek(); calls {
	case 0:
		expect.OK(WriteAt(f, src, offset, from))
		n = expect.Value(Read(f, dst, into))
	case 1:
		write := Iwrite(f, src, from)
		n = expect.Value(IreadAt(f, dst, offset, into).Wait()).Count
		expect.Value(write.Wait())
	case 2:
		write := IwriteAtAll(f, src, offset, from)
		n = expect.Value(IreadAll(f, dst, into).Wait()).Count
		expect.Value(write.Wait())
	case 3:
		expect.OK(f.SetAtomic(true))
		fallthrough
	default:
		expect.OK(WriteAll(f, src, from))
		n = expect.Value(ReadAtAll(f, dst, offset, into))
	}
	position := expect.Value(f.Seek(0, io.SeekCurrent))
	assert(n == len(p.cells) && position == offset+int64(n), "read %d of %d, now at %d", n, len(p.cells), position)
	assert(slices.Equal(dst, src), "read other data than was written")
}
