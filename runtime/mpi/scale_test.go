//go:build !race

package mpi_test

import (
	"context"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/gobench/gobench/runtime/internal/expect"
	"github.com/gobench/gobench/runtime/internal/testjob"
	"github.com/gobench/gobench/runtime/layout"
	"github.com/gobench/gobench/runtime/machine"
	"github.com/gobench/gobench/runtime/mpi"
)

func liveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestAMillionSendsToABusyRankTakeBoundedMemory(t *testing.T) {
	const messages = 1_000_000
	before := liveHeap()
	testjob.Default.Run(t, 2, func(world *mpi.Comm) error {
		message := make([]int, 32)
		if world.Rank() == 1 {
			// It reads its link all the while, and matches nothing.
			ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
			defer cancel()
			expect.Is(expect.Err(mpi.Recv(world.WithContext(ctx), message, 0, 1)), context.DeadlineExceeded)
			if grown := liveHeap() - before; grown > 32<<20 {
				t.Errorf("unmatched messages hold %d bytes", grown)
			}
		}
		for i := range messages {
			if message[31] = i; world.Rank() == 0 {
				expect.OK(mpi.Send(world, message, 1, 0))
			} else {
				expect.Value(mpi.Recv(world, message, 0, 0))
				expect.Equal(message[31], i)
			}
		}
		return nil
	})
}

// Quadratic matching would need some 10^10 steps here, and so miss the job's deadline.
func TestMatchingInReverseOrder(t *testing.T) {
	const messages = 100_000
	for _, config := range []testjob.Config{testjob.Default, testjob.Tiny} {
		config.Run(t, 2, func(world *mpi.Comm) error {
			values, requests := make([]int, messages), make([]mpi.Request, messages)
			for first := range 2 { // who queues up: the sender, and then the receiver
				if world.Rank() != first {
					awaitSignal(world, first)
				}
				for i := range values {
					tag := i
					if world.Rank() != first {
						tag = messages - 1 - i
					}
					if values[tag] = tag * (1 - world.Rank()); world.Rank() == 0 {
						requests[i] = mpi.Isend(world, values[tag:tag+1], 1, tag)
					} else {
						requests[i] = mpi.Irecv(world, values[tag:tag+1], -(tag % 2), tag)
					}
				}
				if world.Rank() == first {
					signal(world, 1-first)
				}
				expect.OK(mpi.WaitAll(requests...))
				for tag, value := range values {
					expect.Equal(value, tag)
				}
			}
			return nil
		})
	}
}

func TestMoreThanTwoGibibytesInOneCall(t *testing.T) {
	const block, n = 1 << 20, 1<<31 + 1<<20
	if free, err := machine.AvailableMemory(); testing.Short() || err != nil || free < 3*n {
		t.Skip("needs 6 GiB of memory")
	}
	src := make([]byte, n) // mostly untouched, and so free
	marks := []int{0, 1<<31 - 1, 1 << 31, n - 1}
	for i, at := range marks {
		src[at] = byte(i + 1)
	}
	dst := make([]byte, n)
	testjob.Default.Run(t, 2, func(world *mpi.Comm) error {
		if world.Rank() == 0 {
			expect.OK(mpi.Send(world, src, 1, 0))
			return mpi.Send(world, src[n-block:], 1, 0, mpi.From(layout.Strided(n/block, block, 0, nil)))
		}
		expect.Equal(expect.Value(mpi.Recv(world, dst, 0, 0)).Count, n)
		expect.Equal(slices.Equal(dst[1<<31-block:], src[1<<31-block:]) && dst[0] == 1, true)
		expect.Equal(expect.Value(mpi.Recv(world, dst, 0, 0)).Count, n)
		for at := 0; at < n; at += block {
			expect.Same([]byte{dst[at], dst[at+block-1]}, []byte{3, 4})
		}
		return nil
	})
}

func TestCommunicatorsComeAndGoInFlatMemory(t *testing.T) {
	testjob.Default.Run(t, 2, func(world *mpi.Comm) error {
		alive := make([]*mpi.Comm, 5000)
		for i := range alive {
			alive[i] = expect.Value(world.Dup())
		}
		before := liveHeap()
		for range 100_000 {
			dup := expect.Value(world.Dup())
			expect.OK(mpi.Barrier(dup))
			expect.OK(dup.Free())
		}
		if grown := liveHeap() - before; grown > 4<<20 {
			t.Errorf("freed communicators hold %d bytes", grown)
		}
		for i, c := range alive {
			expect.OK(mpi.Send(c, []int{i}, 1-c.Rank(), 0))
		}
		got := make([]int, 1)
		for i, c := range slices.Backward(alive) {
			expect.Value(mpi.Recv(c, got, mpi.AnySource, mpi.AnyTag))
			expect.Equal(got[0], i)
		}
		return nil
	})
}

func TestMessagesAllocateNothing(t *testing.T) {
	testjob.Default.Run(t, 2, func(world *mpi.Comm) error {
		expect.OK(mpi.SetSendBuffer(world, 1<<30))
		other, everyOther := 1-world.Rank(), layout.Strided(100, 1, 2, nil)
		src, dst, requests := make([]float64, 40_000), make([]float64, 40_000), make([]mpi.Request, 2)
		persistent := expect.Value(mpi.RecvInit(world, dst, other, 0))
		testjob.ExpectNoAllocations(t, world, func() {
			for _, n := range [...]int{1, 500, 10_000, len(src)} {
				expect.Value(mpi.Sendrecv(world, dst, other, 0, src[:n], other, 0))
				expect.Value(mpi.SendrecvReplace(world, dst[:n], other, 0, other, 0))
				expect.OK(mpi.WaitAll(mpi.Irecv(world, dst, mpi.AnySource, 0), mpi.Issend(world, src[:n], other, 0)))
				expect.OK(mpi.Bsend(world, src[:n], other, 0))
				expect.Value(expect.Value(mpi.Mprobe[float64](world, other, 0)).Recv(dst))
			}
			requests[0], requests[1] = persistent.Start(), mpi.Isend(world, src, other, 0, mpi.From(everyOther))
			for range requests {
				_, _, err := mpi.WaitAny(requests)
				expect.OK(err)
			}
		})
		return nil
	})
}
