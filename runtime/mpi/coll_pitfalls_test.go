package mpi_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gobench/gobench/runtime/internal/testjob"
	"github.com/gobench/gobench/runtime/mpi"
)

func TestNoRankLeavesABarrierEarly(t *testing.T) {
	const ranks = 6
	var arrived atomic.Int64
	body := func(world *mpi.Comm) error {
		barriers := int64(0)
		return eachAlgorithm(world, "barrier", func(a mpi.AlgorithmInfo) error {
			for late := range ranks {
				if world.Rank() == late {
					time.Sleep(time.Millisecond)
				}
				arrived.Add(1)
				barriers++
				if err := mpi.Barrier(world, mpi.Algorithm(a.Name)); err != nil || arrived.Load() < barriers*ranks {
					return fmt.Errorf("%s: %w, or left before rank %d came", a.Name, err, late)
				}
			}
			return nil
		})
	}
	for _, config := range testjob.All {
		arrived.Store(0)
		t.Run(config.Name, func(t *testing.T) { config.Run(t, ranks, body) })
	}
}

func TestAllreduceGivesTheSameBitsEverywhereAndEveryTime(t *testing.T) {
	awkward := []float32{1e8, -1e8, 1, 0, float32(math.Copysign(0, -1)), 0.1, math.Float32frombits(0x7fc00001), math.Float32frombits(0xffc00002)}
	for _, ranks := range []int{2, 3, 4, 7} {
		testjob.Each(t, ranks, func(world *mpi.Comm) error {
			// The early elements hold only the first few values, so that NaN does not swamp all.
			src := make([]float32, 700)
			for i := range src {
				src[i] = awkward[(i+world.Rank()*(1+i/7))%(3+i*6/len(src))]
			}
			return eachAlgorithm(world, "allreduce", func(a mpi.AlgorithmInfo) error {
				for _, op := range []mpi.Op[float32]{mpi.Sum[float32], mpi.Min[float32], mpi.Max[float32]} {
					first, again := make([]float32, len(src)), slices.Clone(src)
					if err := errors.Join(
						mpi.Allreduce(world, first, src, op, mpi.Algorithm(a.Name)), mpi.Bcast(world, first, 0),
						mpi.Allreduce(world, again, again, op, mpi.Algorithm(a.Name)),
					); err != nil {
						return err
					}
					if !slices.EqualFunc(first, again, func(x, y float32) bool { return math.Float32bits(x) == math.Float32bits(y) }) {
						return fmt.Errorf("%s: the bits differ from those of rank 0's first run", a.Name)
					}
				}
				return nil
			})
		})
	}
}

func TestManyCollectivesInFlightDoNotMix(t *testing.T) {
	testjob.Each(t, 4, func(world *mpi.Comm) error {
		const calls = 300
		data, requests := make([][]int, calls), make([]mpi.Request, calls)
		message := []int{0}
		wildcard := mpi.Irecv(world, message, mpi.AnySource, mpi.AnyTag)
		for i := range data {
			if data[i] = slices.Repeat([]int{i * world.Rank()}, 1+i%5*100); i%2 == 0 {
				requests[i] = mpi.Iallreduce(world, data[i], data[i], mpi.Max)
			} else {
				requests[i] = mpi.Ibcast(world, data[i], 3)
			}
		}
		slices.Reverse(requests)
		if err := errors.Join(mpi.Barrier(world), mpi.WaitAll(requests...)); err != nil {
			return err
		}
		for i, got := range data {
			if slices.Min(got) != 3*i || slices.Max(got) != 3*i {
				return fmt.Errorf("call %d gave %v", i, got)
			}
		}
		if !wildcard.Cancel() {
			return errors.New("a wildcard receive took a collective's message")
		}
		return nil
	})
}

func TestPersistentCollectivesRestartInAnyOrder(t *testing.T) {
	testjob.Each(t, 3, func(world *mpi.Comm) error {
		x, sum, most := []int{0}, []int{0}, []int{0}
		first, err := mpi.AllreduceInit(world, sum, x, mpi.Sum)
		if err != nil {
			return err
		}
		second, err := mpi.AllreduceInit(world, most, x, mpi.Max)
		if err != nil {
			return err
		}
		for step := range 20 {
			if x[0] = step * world.Rank(); step%3 == world.Rank() {
				first, second = second, first
			}
			err := mpi.WaitAll(first.Start(), second.Start(), mpi.Ibarrier(world))
			if err != nil || sum[0] != 3*step || most[0] != 2*step {
				return fmt.Errorf("step %d: sum %v, max %v, %w", step, sum, most, err)
			}
		}
		return nil
	})
}

func TestACancelledCollectiveFailsItsCommunicatorEverywhere(t *testing.T) {
	for _, length := range []int{1, 100000} {
		testjob.Each(t, 4, func(world *mpi.Comm) error {
			x := make([]float64, length)
			c, want := world, mpi.ErrRevoked
			switch world.Rank() {
			case 0:
				ctx, cancel := context.WithTimeout(context.Background(), 5*time.Millisecond)
				defer cancel()
				c, want = world.WithContext(ctx), context.DeadlineExceeded
			case 3: // comes only once the others have given up
				if _, err := mpi.Recv(world, x, 0, 0); !errors.Is(err, want) {
					return fmt.Errorf("the receive gave %w", err)
				}
			}
			if err := mpi.Allreduce(c, x, x, mpi.Sum); !errors.Is(err, want) {
				return fmt.Errorf("got %w, want %w", err, want)
			}
			if err := mpi.Barrier(world); !errors.Is(err, mpi.ErrRevoked) {
				return fmt.Errorf("the next collective gave %w", err)
			}
			return nil
		})
	}
}

func TestRanksThatDisagreeOnALengthGetAnError(t *testing.T) {
	for _, length := range []int{1, 3} {
		testjob.Default.Run(t, 2, func(world *mpi.Comm) error {
			if world.Rank() == 0 {
				return mpi.Bcast(world, make([]int, 2), 0, mpi.Algorithm("flat"))
			}
			if mpi.Bcast(world, make([]int, length), 0, mpi.Algorithm("flat")) == nil {
				return fmt.Errorf("%d elements passed for the root's 2", length)
			}
			return nil
		})
	}
}

func TestASecondGoroutineInACollectiveIsRefused(t *testing.T) {
	testjob.Default.Run(t, 2, func(world *mpi.Comm) error {
		if world.Rank() == 1 {
			_, err := mpi.Recv(world, []byte{}, 0, 0)
			return errors.Join(err, mpi.Barrier(world))
		}
		results := make(chan error)
		for range 2 {
			go func() { results <- mpi.Barrier(world) }()
		}
		if err := <-results; !errors.Is(err, mpi.ErrArgument) {
			return fmt.Errorf("got %w", err)
		}
		return errors.Join(mpi.Send(world, []byte{}, 1, 0), <-results)
	})
}
