package coll

import (
	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/runtime/mpi"
)

// floatBytes is the size of the elements that reductions sum.
const floatBytes = 4

// seeds returns n seeds from first on.
func seeds(first, n int) []int {
	list := make([]int, n)
	for i := range list {
		list[i] = first + i
	}
	return list
}

// summing expects the sum over so many ranks, from rank 0 on. Over none, it expects nothing.
func summing(b *harness.B, ranks int) (src []float32, want result[float32]) {
	n := b.Bytes / floatBytes
	want = destination(b, n, harness.Data[float32](seeds(0, ranks)...))
	if ranks == 0 {
		want.blocks = nil
	}
	return harness.Data[float32](b.Rank).Buffer(b, n), want
}

func summingBlocks(b *harness.B) (src []float32, want result[float32]) {
	n := b.Bytes / floatBytes
	src = source(b, n, perRank[float32](b, func(to int) []int { return []int{to*b.Ranks + b.Rank} }))
	return src, destination(b, n, harness.Data[float32](seeds(b.Rank*b.Ranks, b.Ranks)...))
}

func reduce(b *harness.B) Call {
	w := b.World
	src, want := summing(b, b.Ranks)
	want.atRootOnly = true
	return Call{
		Run:   func(root int, o ...mpi.Option) error { return mpi.Reduce(w, want.dst, src, mpi.Sum, root, o...) },
		start: func(root int, o ...mpi.Option) mpi.Request { return mpi.Ireduce(w, want.dst, src, mpi.Sum, root, o...) },
		init: func(root int, o ...mpi.Option) (*mpi.Persistent, error) {
			return mpi.ReduceInit(w, want.dst, src, mpi.Sum, root, o...)
		},
		Verify: want.expect(b),
	}
}

func allreduce(b *harness.B) Call {
	w := b.World
	src, want := summing(b, b.Ranks)
	return Call{
		Run:   func(_ int, o ...mpi.Option) error { return mpi.Allreduce(w, want.dst, src, mpi.Sum, o...) },
		start: func(_ int, o ...mpi.Option) mpi.Request { return mpi.Iallreduce(w, want.dst, src, mpi.Sum, o...) },
		init: func(_ int, o ...mpi.Option) (*mpi.Persistent, error) {
			return mpi.AllreduceInit(w, want.dst, src, mpi.Sum, o...)
		},
		Verify: want.expect(b),
	}
}

func scan(b *harness.B) Call {
	w := b.World
	src, want := summing(b, b.Rank+1)
	return Call{
		Run:   func(_ int, o ...mpi.Option) error { return mpi.Scan(w, want.dst, src, mpi.Sum, o...) },
		start: func(_ int, o ...mpi.Option) mpi.Request { return mpi.Iscan(w, want.dst, src, mpi.Sum, o...) },
		init: func(_ int, o ...mpi.Option) (*mpi.Persistent, error) {
			return mpi.ScanInit(w, want.dst, src, mpi.Sum, o...)
		},
		Verify: want.expect(b),
	}
}

func exscan(b *harness.B) Call {
	w := b.World
	src, want := summing(b, b.Rank)
	return Call{
		Run:   func(_ int, o ...mpi.Option) error { return mpi.Exscan(w, want.dst, src, mpi.Sum, o...) },
		start: func(_ int, o ...mpi.Option) mpi.Request { return mpi.Iexscan(w, want.dst, src, mpi.Sum, o...) },
		init: func(_ int, o ...mpi.Option) (*mpi.Persistent, error) {
			return mpi.ExscanInit(w, want.dst, src, mpi.Sum, o...)
		},
		Verify: want.expect(b),
	}
}

func reduceScatter(b *harness.B) Call {
	w := b.World
	src, want := summingBlocks(b)
	return Call{
		Run:   func(_ int, o ...mpi.Option) error { return mpi.ReduceScatter(w, want.dst, src, mpi.Sum, o...) },
		start: func(_ int, o ...mpi.Option) mpi.Request { return mpi.IreduceScatter(w, want.dst, src, mpi.Sum, o...) },
		init: func(_ int, o ...mpi.Option) (*mpi.Persistent, error) {
			return mpi.ReduceScatterInit(w, want.dst, src, mpi.Sum, o...)
		},
		Verify: want.expect(b),
	}
}

func reduceScatterv(b *harness.B) Call {
	w := b.World
	src, want := summingBlocks(b)
	counts := equalBlocks(b, len(want.dst)).Counts
	return Call{
		Run: func(_ int, o ...mpi.Option) error { return mpi.ReduceScatterv(w, want.dst, src, counts, mpi.Sum, o...) },
		start: func(_ int, o ...mpi.Option) mpi.Request {
			return mpi.IreduceScatterv(w, want.dst, src, counts, mpi.Sum, o...)
		},
		init: func(_ int, o ...mpi.Option) (*mpi.Persistent, error) {
			return mpi.ReduceScattervInit(w, want.dst, src, counts, mpi.Sum, o...)
		},
		Verify: want.expect(b),
	}
}
