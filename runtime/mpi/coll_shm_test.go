package mpi_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/gobench/gobench/runtime/internal/expect"
	"github.com/gobench/gobench/runtime/internal/testjob"
	"github.com/gobench/gobench/runtime/mpi"
)

// A long run of unlike calls lets ranks run ahead of each other, and makes boards wrap and grow.
// The plans, which the checker has proved, say what is right.
func TestSharedMemoryFormsAgreeWithPlans(t *testing.T) {
	for _, ranks := range []int{2, 3, 5} {
		testjob.Default.Run(t, ranks, func(world *mpi.Comm) error {
			random, reference := rand.New(rand.NewPCG(uint64(ranks), 1)), expect.Value(world.Dup())
			shm := mpi.Algorithm("shm")
			for range 25 {
				n, root, kind := random.IntN(1<<random.IntN(15)), random.IntN(ranks), random.IntN(8)
				segment := mpi.Segment([]int{0, 0, 100, 5000}[random.IntN(4)])
				src := make([]uint32, n*ranks)
				for i := range src {
					src[i] = uint32(i*ranks+world.Rank()) * 2654435761
				}
				call := func(c *mpi.Comm, opts ...mpi.Option) []uint32 {
					dst := slices.Clone(src)
					expect.OK([]func() error{
						func() error { return mpi.Bcast(c, dst, root, opts...) },
						func() error { return mpi.Reduce(c, dst, dst, mpi.Sum, root, opts...) },
						func() error { return mpi.Allreduce(c, dst[n/2:], dst[n/2:], mpi.Sum, opts...) },
						func() error { return mpi.ReduceScatter(c, dst[:n], src, mpi.Sum, opts...) },
						func() error { return mpi.Gather(c, dst, src[:n], root, opts...) },
						func() error { return mpi.Scatter(c, dst[:n], src, root, opts...) },
						func() error { return mpi.Allgather(c, dst, src[:n], opts...) },
						func() error { return mpi.Alltoall(c, dst, dst, opts...) },
					}[kind]())
					return dst
				}
				want := call(reference, mpi.Algorithm(expect.Value(mpi.Algorithms([]string{
					"bcast", "reduce", "allreduce", "reduce_scatter", "gather", "scatter", "allgather", "alltoall",
				}[kind]))[0].Name))
				for range 1 + 70/(1+n/16) {
					expect.Same(call(world, shm, segment), want)
				}
			}
			return nil
		})
	}
}

func TestADeadlineInASharedMemoryFormFailsEveryRank(t *testing.T) {
	testjob.Default.Run(t, 3, func(world *mpi.Comm) error {
		c, x := expect.Value(world.Dup()), []int{1}
		shm := mpi.Algorithm("shm")
		expect.OK(mpi.Barrier(c, shm))
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
		defer cancel()
		switch world.Rank() {
		case 0:
			expect.Is(mpi.Allreduce(c.WithContext(ctx), x, x, mpi.Sum, shm), context.DeadlineExceeded)
		case 1:
			expect.Is(mpi.Allreduce(c, x, x, mpi.Sum, shm), mpi.ErrRevoked)
		default:
			expect.Is(expect.Err(mpi.Recv(c, x, 0, 0)), mpi.ErrRevoked)
		}
		return errors.Join(c.Free(), mpi.Barrier(world))
	})
}

// A board is given back only when nobody can still read it.
func TestARootMayFreeItsCommunicatorBeforeTheOthersRead(t *testing.T) {
	testjob.Default.Run(t, 2, func(world *mpi.Comm) error {
		for round := range 20 {
			c, data := expect.Value(world.Dup()), noise(round*(1-world.Rank()), 3000)
			expect.OK(mpi.Barrier(c))
			if world.Rank() == 1 {
				awaitSignal(world, 0)
			}
			expect.OK(mpi.Bcast(c, data, 0, mpi.Algorithm("shm")))
			expect.Same(data, noise(round, 3000))
			if expect.OK(c.Free()); world.Rank() == 0 {
				signal(world, 1)
			}
		}
		return nil
	})
}

func TestAnEmptyBufferOnOneRankIsAnError(t *testing.T) {
	testjob.Each(t, 2, func(world *mpi.Comm) error {
		c := expect.Value(world.Dup())
		err := mpi.Bcast(c, make([]int, 2*(1-world.Rank())), 0)
		if world.Rank() == 1 {
			expect.Is(err, mpi.ErrTruncated)
		}
		return nil
	})
}
