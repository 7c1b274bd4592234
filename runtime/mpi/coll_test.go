package mpi_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/gobench/gobench/runtime/internal/testjob"
	"github.com/gobench/gobench/runtime/mpi"
)

// matrix is a 2x2 matrix, whose product is not commutative. Its 24 bytes divide no ring or
// segment, so an element that was split would show.
type matrix struct {
	a, b, c, d uint32
	factors    uint64
}

func (m matrix) times(n matrix) matrix {
	return matrix{m.a*n.a + m.b*n.c, m.a*n.b + m.b*n.d, m.c*n.a + m.d*n.c, m.c*n.b + m.d*n.d, m.factors + n.factors}
}

func (m matrix) plus(n matrix) matrix {
	return matrix{m.a + n.a, m.b + n.b, m.c + n.c, m.d + n.d, m.factors + n.factors}
}

// matrices returns positions first to first+n of a rank's input.
func matrices(rank, first, n int) []matrix {
	m := make([]matrix, n)
	for i := range m {
		x, y := uint32(rank+1), uint32(first+i)
		m[i] = matrix{1 + x*y, x, y, 1, 1}
	}
	return m
}

// trial is one collective call on one rank.
type trial struct {
	*mpi.Comm
	count, root int
	inPlace     bool
	form        int // blocking, non-blocking, persistent
	combine     func(m, n matrix) matrix
	op          mpi.Op[matrix]
	opts        []mpi.Option
}

// do makes the call in the trial's form. The arguments are the three forms with their arguments bound.
func (t *trial) do(blocking func() error, start func() mpi.Request, prepare func() (*mpi.Persistent, error)) error {
	switch t.form {
	case 0:
		return blocking()
	case 1:
		return mpi.WaitAll(start())
	}
	p, err := prepare()
	if err != nil {
		return err
	}
	return mpi.WaitAll(p.Start())
}

// The three forms of a collective that takes the arguments A, B, ...
type (
	form2[A, B, R any]       = func(*mpi.Comm, A, B, ...mpi.Option) R
	form3[A, B, C, R any]    = func(*mpi.Comm, A, B, C, ...mpi.Option) R
	form4[A, B, C, D, R any] = func(*mpi.Comm, A, B, C, D, ...mpi.Option) R
)

func do2[A, B any](t *trial, a A, b B, f form2[A, B, error], g form2[A, B, mpi.Request],
	h func(*mpi.Comm, A, B, ...mpi.Option) (*mpi.Persistent, error),
) error {
	return t.do(func() error { return f(t.Comm, a, b, t.opts...) }, func() mpi.Request { return g(t.Comm, a, b, t.opts...) },
		func() (*mpi.Persistent, error) { return h(t.Comm, a, b, t.opts...) })
}

func do3[A, B, C any](t *trial, a A, b B, c C, f form3[A, B, C, error], g form3[A, B, C, mpi.Request],
	h func(*mpi.Comm, A, B, C, ...mpi.Option) (*mpi.Persistent, error),
) error {
	return t.do(func() error { return f(t.Comm, a, b, c, t.opts...) }, func() mpi.Request { return g(t.Comm, a, b, c, t.opts...) },
		func() (*mpi.Persistent, error) { return h(t.Comm, a, b, c, t.opts...) })
}

func do4[A, B, C, D any](t *trial, a A, b B, c C, d D, f form4[A, B, C, D, error], g form4[A, B, C, D, mpi.Request],
	h func(*mpi.Comm, A, B, C, D, ...mpi.Option) (*mpi.Persistent, error),
) error {
	return t.do(func() error { return f(t.Comm, a, b, c, d, t.opts...) }, func() mpi.Request { return g(t.Comm, a, b, c, d, t.opts...) },
		func() (*mpi.Persistent, error) { return h(t.Comm, a, b, c, d, t.opts...) })
}

// reduced is the sequential result over the first ranks.
func (t *trial) reduced(ranks, first, n int) []matrix {
	result := matrices(0, first, n)
	for rank := 1; rank < ranks; rank++ {
		for i, m := range matrices(rank, first, n) {
			result[i] = t.combine(result[i], m)
		}
	}
	return result
}

// buffers returns this rank's input of n elements, and a destination of m, which in place lies at own.
func (t *trial) buffers(n, own, m int) (dst, src []matrix) {
	src = matrices(t.Rank(), 0, n)
	if t.inPlace {
		return src[own:][:m], src
	}
	return make([]matrix, m), src
}

// blocks returns a block for each rank, and the length of their buffer. Uneven ones depend on
// salt, and odd ranks place them backwards, with gaps.
func (t *trial) blocks(uneven bool, salt int) (b mpi.Blocks, length int) {
	b = mpi.Blocks{Counts: make([]int, t.Size()), Offsets: make([]int, t.Size())}
	for i := range b.Counts {
		count := t.count
		if uneven {
			if t.Rank()%2 == 1 {
				i, length = t.Size()-1-i, length+1
			}
			count = t.count * ((i + salt + 1) % 3)
		}
		b.Counts[i], b.Offsets[i] = count, length
		length += count
	}
	return b, length
}

func (t *trial) gather(uneven, all bool) (dst, want []matrix, err error) {
	b, length := t.blocks(uneven, 0)
	src := matrices(t.Rank(), 0, b.Counts[t.Rank()])
	if all || t.Rank() == t.root {
		dst, want = make([]matrix, length), make([]matrix, length)
		for rank, count := range b.Counts {
			copy(want[b.Offsets[rank]:], matrices(rank, 0, count))
		}
		if t.inPlace {
			src = append(dst[b.Offsets[t.Rank()]:][:0], src...)
		}
	}
	switch {
	case uneven && all:
		err = do3(t, dst, b, src, mpi.Allgatherv, mpi.Iallgatherv, mpi.AllgathervInit)
	case uneven:
		err = do4(t, dst, b, src, t.root, mpi.Gatherv, mpi.Igatherv, mpi.GathervInit)
	case all:
		err = do2(t, dst, src, mpi.Allgather, mpi.Iallgather, mpi.AllgatherInit)
	default:
		err = do3(t, dst, src, t.root, mpi.Gather, mpi.Igather, mpi.GatherInit)
	}
	return dst, want, err
}

func (t *trial) scatter(uneven bool) (dst, want []matrix, err error) {
	b, length := t.blocks(uneven, 0)
	dst, src := t.buffers(length, b.Offsets[t.Rank()], b.Counts[t.Rank()])
	for rank, count := range b.Counts {
		copy(src[b.Offsets[rank]:], matrices(t.Rank(), rank*1000, count))
	}
	if t.Rank() != t.root {
		src = nil
	}
	if uneven {
		err = do4(t, dst, src, b, t.root, mpi.Scatterv, mpi.Iscatterv, mpi.ScattervInit)
	} else {
		err = do3(t, dst, src, t.root, mpi.Scatter, mpi.Iscatter, mpi.ScatterInit)
	}
	return dst, matrices(t.root, t.Rank()*1000, len(dst)), err
}

func (t *trial) alltoall(uneven bool) (dst, want []matrix, err error) {
	b, length := t.blocks(uneven, t.Rank())
	dst, src := t.buffers(length, 0, length)
	want = slices.Clone(dst)
	for rank, count := range b.Counts {
		copy(src[b.Offsets[rank]:], matrices(t.Rank(), rank*1000, count))
		copy(want[b.Offsets[rank]:], matrices(rank, t.Rank()*1000, count))
	}
	if uneven {
		return dst, want, do4(t, dst, b, src, b, mpi.Alltoallv, mpi.Ialltoallv, mpi.AlltoallvInit)
	}
	return dst, want, do2(t, dst, src, mpi.Alltoall, mpi.Ialltoall, mpi.AlltoallInit)
}

func (t *trial) reduceScatter(uneven bool) (dst, want []matrix, err error) {
	b, _ := t.blocks(uneven, 0)
	own, length := 0, 0
	for rank, count := range b.Counts {
		if rank == t.Rank() {
			own = length
		}
		length += count
	}
	dst, src := t.buffers(length, own*(t.Rank()%2), b.Counts[t.Rank()])
	want = t.reduced(t.Size(), own, len(dst))
	if uneven {
		return dst, want, do4(t, dst, src, b.Counts, t.op, mpi.ReduceScatterv, mpi.IreduceScatterv, mpi.ReduceScattervInit)
	}
	return dst, want, do3(t, dst, src, t.op, mpi.ReduceScatter, mpi.IreduceScatter, mpi.ReduceScatterInit)
}

// run makes the call, and returns its destination and what that must hold.
func (t *trial) run(collective string) (dst, want []matrix, err error) {
	dst, src := t.buffers(t.count, 0, t.count)
	uneven := collective[len(collective)-1] == 'v'
	switch collective {
	case "bcast":
		return src, matrices(t.root, 0, t.count), do2(t, src, t.root, mpi.Bcast, mpi.Ibcast, mpi.BcastInit)
	case "reduce":
		if want = t.reduced(t.Size(), 0, t.count); t.Rank() != t.root {
			want = slices.Clone(dst)
		}
		return dst, want, do4(t, dst, src, t.op, t.root, mpi.Reduce, mpi.Ireduce, mpi.ReduceInit)
	case "allreduce":
		return dst, t.reduced(t.Size(), 0, t.count), do3(t, dst, src, t.op, mpi.Allreduce, mpi.Iallreduce, mpi.AllreduceInit)
	case "scan":
		return dst, t.reduced(t.Rank()+1, 0, t.count), do3(t, dst, src, t.op, mpi.Scan, mpi.Iscan, mpi.ScanInit)
	case "exscan":
		if want = t.reduced(t.Rank(), 0, t.count); t.Rank() == 0 {
			want = slices.Clone(dst)
		}
		return dst, want, do3(t, dst, src, t.op, mpi.Exscan, mpi.Iexscan, mpi.ExscanInit)
	case "gather", "gatherv":
		return t.gather(uneven, false)
	case "allgather", "allgatherv":
		return t.gather(uneven, true)
	case "scatter", "scatterv":
		return t.scatter(uneven)
	case "alltoall", "alltoallv":
		return t.alltoall(uneven)
	}
	return t.reduceScatter(uneven)
}

// tryAlgorithm runs one algorithm at every root and at lengths that meet every protocol. Forms,
// segments and being in place take turns.
func tryAlgorithm(world *mpi.Comm, collective string, algorithm mpi.AlgorithmInfo) error {
	t := trial{Comm: world, combine: matrix.times}
	force := mpi.Algorithm(algorithm.Name)
	_, err := world.Explain(mpi.Case{Collective: collective, NonCommutative: true}, force)
	commutative := err != nil
	if commutative {
		t.combine = matrix.plus
	}
	t.op = mpi.NewOp(func(dst, a, b []matrix) {
		for i := range dst {
			dst[i] = t.combine(a[i], b[i])
		}
	}, commutative)
	turn := 0
	for t.root = range world.Size() {
		for _, t.count = range []int{0, 1, world.Size() + 2, 101 >> (t.root % 4)} {
			turn++
			t.form, t.inPlace = turn%3, (turn/3+world.Rank()/2)%2 == 0
			if t.opts = []mpi.Option{force}; algorithm.Segmented && turn%5 < 2 {
				t.opts = append(t.opts, mpi.Segment(1000))
			}
			if _, err := world.Explain(mpi.Case{Collective: collective, NonBlocking: true}, force); err != nil {
				t.form = 0
			}
			dst, want, err := t.run(collective)
			if err != nil || !slices.Equal(dst, want) {
				return fmt.Errorf("%s by %s, %+v: %w, or a wrong result", collective, algorithm.Name, t, err)
			}
		}
	}
	return nil
}

// eachAlgorithm calls f for "auto" and for every algorithm that suits the communicator's hosts.
func eachAlgorithm(c *mpi.Comm, collective string, f func(mpi.AlgorithmInfo) error) error {
	algorithms, err := mpi.Algorithms(collective)
	if err != nil {
		return err
	}
	for _, algorithm := range append(algorithms, mpi.AlgorithmInfo{Name: "auto"}) {
		if _, err := c.Explain(mpi.Case{Collective: collective}, mpi.Algorithm(algorithm.Name)); err != nil {
			continue
		}
		if err := f(algorithm); err != nil {
			return err
		}
	}
	return nil
}

var dataCollectives = []string{
	"bcast", "reduce", "allreduce", "scan", "exscan", "gather", "gatherv", "scatter", "scatterv",
	"allgather", "allgatherv", "alltoall", "alltoallv", "reduce_scatter", "reduce_scatterv",
}

func TestEveryAlgorithmAgainstASequentialResult(t *testing.T) {
	body := func(world *mpi.Comm) error {
		for _, collective := range dataCollectives {
			err := eachAlgorithm(world, collective, func(a mpi.AlgorithmInfo) error { return tryAlgorithm(world, collective, a) })
			if err != nil {
				return err
			}
		}
		return nil
	}
	for ranks := 1; ranks <= 9; ranks++ {
		config := testjob.All[ranks%len(testjob.All)]
		t.Run(fmt.Sprint(ranks, config.Name), func(t *testing.T) { config.Run(t, ranks, body) })
	}
	testjob.Each(t, 3, body)
	t.Run("hosts in blocks", func(t *testing.T) {
		testjob.Mixed.Run(t, 3, func(world *mpi.Comm) error {
			byHost, err := world.Split(0, world.Hosts()[world.Rank()])
			if err != nil {
				return err
			}
			return body(byHost)
		})
	})
}
