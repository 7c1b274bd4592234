package coll

import (
	"slices"

	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/runtime/mpi"
)

// perRank returns one pattern for each rank.
func perRank[T harness.Number](b *harness.B, seeds func(rank int) []int) []harness.Pattern[T] {
	patterns := make([]harness.Pattern[T], b.Ranks)
	for rank := range patterns {
		patterns[rank] = harness.Data[T](seeds(rank)...)
	}
	return patterns
}

func ownSeed(rank int) []int { return []int{rank} }

// source returns a buffer with a block of n elements for each pattern.
func source[T harness.Number](b *harness.B, n int, blocks []harness.Pattern[T]) []T {
	src := harness.Buffer[T](b, n*len(blocks))
	for i, block := range blocks {
		block.Fill(src[i*n : (i+1)*n])
	}
	return src
}

// destination returns a result with a block of n elements for each pattern.
func destination[T harness.Number](b *harness.B, n int, blocks ...harness.Pattern[T]) result[T] {
	return result[T]{dst: harness.Buffer[T](b, n*len(blocks)), blocks: blocks}
}

// equalBlocks gives the variable-count forms the same work as the plain ones.
func equalBlocks(b *harness.B, n int) mpi.Blocks {
	return mpi.Blocks{Counts: slices.Repeat([]int{n}, b.Ranks)}
}

func gathering(b *harness.B, atRootOnly bool) (src []byte, want result[byte]) {
	blocks := perRank[byte](b, ownSeed)
	want = destination(b, b.Bytes, blocks...)
	want.atRootOnly = atRootOnly
	return blocks[b.Rank].Buffer(b, b.Bytes), want
}

func scattering(b *harness.B) (src []byte, want result[byte]) {
	blocks := perRank[byte](b, ownSeed)
	return source(b, b.Bytes, blocks), destination(b, b.Bytes, blocks[b.Rank])
}

// transposing gives each pair of ranks its own data.
func transposing(b *harness.B) (src []byte, incoming []harness.Pattern[byte]) {
	outgoing := perRank[byte](b, func(to int) []int { return []int{b.Rank*b.Ranks + to} })
	return source(b, b.Bytes, outgoing), perRank[byte](b, func(from int) []int { return []int{from*b.Ranks + b.Rank} })
}

func barrier(b *harness.B) Call {
	w := b.World
	return Call{
		Run:    func(_ int, o ...mpi.Option) error { return mpi.Barrier(w, o...) },
		start:  func(_ int, o ...mpi.Option) mpi.Request { return mpi.Ibarrier(w, o...) },
		init:   func(_ int, o ...mpi.Option) (*mpi.Persistent, error) { return mpi.BarrierInit(w, o...) },
		Verify: func(late int, step func() error) error { return verifyBarrier(w, late, step) },
	}
}

// bcast has one buffer, so each root sends what it has just received.
func bcast(b *harness.B) Call {
	w := b.World
	want := destination(b, b.Bytes, harness.Data[byte](0))
	want.fromRoot = true
	return Call{
		Run:   func(root int, o ...mpi.Option) error { return mpi.Bcast(w, want.dst, root, o...) },
		start: func(root int, o ...mpi.Option) mpi.Request { return mpi.Ibcast(w, want.dst, root, o...) },
		init: func(root int, o ...mpi.Option) (*mpi.Persistent, error) {
			return mpi.BcastInit(w, want.dst, root, o...)
		},
		Verify: want.expect(b),
	}
}

func gather(b *harness.B) Call {
	w := b.World
	src, want := gathering(b, true)
	return Call{
		Run:   func(root int, o ...mpi.Option) error { return mpi.Gather(w, want.dst, src, root, o...) },
		start: func(root int, o ...mpi.Option) mpi.Request { return mpi.Igather(w, want.dst, src, root, o...) },
		init: func(root int, o ...mpi.Option) (*mpi.Persistent, error) {
			return mpi.GatherInit(w, want.dst, src, root, o...)
		},
		Verify: want.expect(b),
	}
}

func gatherv(b *harness.B) Call {
	w := b.World
	src, want := gathering(b, true)
	blocks := equalBlocks(b, b.Bytes)
	return Call{
		Run:   func(root int, o ...mpi.Option) error { return mpi.Gatherv(w, want.dst, blocks, src, root, o...) },
		start: func(root int, o ...mpi.Option) mpi.Request { return mpi.Igatherv(w, want.dst, blocks, src, root, o...) },
		init: func(root int, o ...mpi.Option) (*mpi.Persistent, error) {
			return mpi.GathervInit(w, want.dst, blocks, src, root, o...)
		},
		Verify: want.expect(b),
	}
}

func scatter(b *harness.B) Call {
	w := b.World
	src, want := scattering(b)
	return Call{
		Run:   func(root int, o ...mpi.Option) error { return mpi.Scatter(w, want.dst, src, root, o...) },
		start: func(root int, o ...mpi.Option) mpi.Request { return mpi.Iscatter(w, want.dst, src, root, o...) },
		init: func(root int, o ...mpi.Option) (*mpi.Persistent, error) {
			return mpi.ScatterInit(w, want.dst, src, root, o...)
		},
		Verify: want.expect(b),
	}
}

func scatterv(b *harness.B) Call {
	w := b.World
	src, want := scattering(b)
	blocks := equalBlocks(b, b.Bytes)
	return Call{
		Run: func(root int, o ...mpi.Option) error { return mpi.Scatterv(w, want.dst, src, blocks, root, o...) },
		start: func(root int, o ...mpi.Option) mpi.Request {
			return mpi.Iscatterv(w, want.dst, src, blocks, root, o...)
		},
		init: func(root int, o ...mpi.Option) (*mpi.Persistent, error) {
			return mpi.ScattervInit(w, want.dst, src, blocks, root, o...)
		},
		Verify: want.expect(b),
	}
}

func allgather(b *harness.B) Call {
	w := b.World
	src, want := gathering(b, false)
	return Call{
		Run:   func(_ int, o ...mpi.Option) error { return mpi.Allgather(w, want.dst, src, o...) },
		start: func(_ int, o ...mpi.Option) mpi.Request { return mpi.Iallgather(w, want.dst, src, o...) },
		init: func(_ int, o ...mpi.Option) (*mpi.Persistent, error) {
			return mpi.AllgatherInit(w, want.dst, src, o...)
		},
		Verify: want.expect(b),
	}
}

func allgatherv(b *harness.B) Call {
	w := b.World
	src, want := gathering(b, false)
	blocks := equalBlocks(b, b.Bytes)
	return Call{
		Run:   func(_ int, o ...mpi.Option) error { return mpi.Allgatherv(w, want.dst, blocks, src, o...) },
		start: func(_ int, o ...mpi.Option) mpi.Request { return mpi.Iallgatherv(w, want.dst, blocks, src, o...) },
		init: func(_ int, o ...mpi.Option) (*mpi.Persistent, error) {
			return mpi.AllgathervInit(w, want.dst, blocks, src, o...)
		},
		Verify: want.expect(b),
	}
}

func alltoall(b *harness.B) Call {
	w := b.World
	src, incoming := transposing(b)
	want := destination(b, b.Bytes, incoming...)
	return Call{
		Run:    func(_ int, o ...mpi.Option) error { return mpi.Alltoall(w, want.dst, src, o...) },
		start:  func(_ int, o ...mpi.Option) mpi.Request { return mpi.Ialltoall(w, want.dst, src, o...) },
		init:   func(_ int, o ...mpi.Option) (*mpi.Persistent, error) { return mpi.AlltoallInit(w, want.dst, src, o...) },
		Verify: want.expect(b),
	}
}

func alltoallv(b *harness.B) Call {
	w := b.World
	src, incoming := transposing(b)
	want := destination(b, b.Bytes, incoming...)
	blocks := equalBlocks(b, b.Bytes)
	return Call{
		Run: func(_ int, o ...mpi.Option) error { return mpi.Alltoallv(w, want.dst, blocks, src, blocks, o...) },
		start: func(_ int, o ...mpi.Option) mpi.Request {
			return mpi.Ialltoallv(w, want.dst, blocks, src, blocks, o...)
		},
		init: func(_ int, o ...mpi.Option) (*mpi.Persistent, error) {
			return mpi.AlltoallvInit(w, want.dst, blocks, src, blocks, o...)
		},
		Verify: want.expect(b),
	}
}
