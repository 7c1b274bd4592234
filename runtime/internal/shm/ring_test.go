package shm

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gobench/gobench/runtime/internal/sys"
	"github.com/gobench/gobench/runtime/internal/wire"
)

func joinedPair(t *testing.T, space *Space, geometry Geometry) (a, b *Host) {
	t.Helper()
	segment, err := CreateHost(space, 2, geometry)
	if err != nil {
		t.Fatal(err)
	}
	other, err := space.Open(segment.Ref)
	if err != nil {
		t.Fatal(err)
	}
	if a, err = Join(space, segment, 0, 2, geometry, Access{}); err != nil {
		t.Fatal(err)
	}
	if b, err = Join(space, other, 1, 2, geometry, Access{}); err != nil {
		t.Fatal(err)
	}
	return a, b
}

var small = Geometry{Slots: 8, Bulk: 1024, MaxFrame: 256, FirstHeap: 4096}

func TestFramesSurviveFullRingsAndWrappingCounters(t *testing.T) {
	a, b := joinedPair(t, NewHeapSpace(), small)
	out, in := &a.Neighbour(1).Link, &b.Neighbour(0).Link
	const frames, position = math.MaxUint32 - 100, math.MaxUint32 - 8191
	out.out.frames, out.out.bytes, in.in.frames, in.in.bytes, in.inEnd = frames, position, frames, position, position
	out.released = frames<<32 | position
	out.out.control.released.Store(out.released)

	random := rand.New(rand.NewPCG(1, 2))
	var sizes []int
	received, refusals := 0, 0
	for received < 2000 {
		if random.IntN(5) < 3 {
			size := random.IntN(out.MaxPayload()+1) >> random.IntN(4)
			payload, ok := out.Reserve(size)
			if !ok {
				refusals++
				continue
			}
			copy(payload, bytes.Repeat([]byte{byte(len(sizes))}, size))
			out.Commit(wire.Header{Length: int64(len(sizes))})
			sizes = append(sizes, size)
			continue
		}
		header, payload := in.Peek()
		if (header == nil) != (received == len(sizes)) {
			t.Fatalf("with %d of %d frames read, Peek gave %v", received, len(sizes), header)
		}
		if header != nil {
			if int(header.Length) != received || !bytes.Equal(payload, bytes.Repeat([]byte{byte(received)}, sizes[received])) {
				t.Fatalf("frame %d is damaged", received)
			}
			in.Release()
			received++
		}
	}
	if refusals == 0 {
		t.Error("the ring was never full")
	}
}

func TestMemoryPerRankIsBounded(t *testing.T) {
	for ranks := 2; ranks <= MaxRanks; ranks++ {
		h := Host{geometry: DefaultGeometry(ranks)}
		if perRank := h.plan(nil, ranks) / ranks; perRank > 13<<20 {
			t.Fatalf("each of %d ranks needs %d bytes", ranks, perRank)
		}
	}
}

func TestASecondMappingSeesTheSameMemory(t *testing.T) {
	if !sys.HasSharedMemory {
		t.Skip("this system has no shared memory between processes")
	}
	a, b := joinedPair(t, nil, small)
	for _, size := range []int{1, 5000, 3 << 20} {
		buffer, err := a.Heap.Alloc(size)
		if err != nil {
			t.Fatal(err)
		}
		view := b.Neighbour(0).View(a.Heap.Locate(buffer), size)
		buffer[size-1] = 7
		if sys.Overlap(view, buffer) || view[size-1] != 7 {
			t.Errorf("the view of %d bytes is no second mapping of the buffer", size)
		}
		if err := a.Heap.Free(buffer); err != nil || view[size-1] != 0 {
			t.Errorf("Free gave %v, and left %d", err, view[size-1])
		}
	}
	stale := a.segment.Ref
	stale.File.Inode++
	if _, err := (*Space)(nil).Open(stale); err == nil {
		t.Error("a descriptor that names another file was opened")
	}
}
