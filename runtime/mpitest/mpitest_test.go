package mpitest_test

import (
	"bytes"
	"errors"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/gobench/gobench/runtime/mpi"
	"github.com/gobench/gobench/runtime/mpitest"
)

func TestEveryRankRunsOnce(t *testing.T) {
	runs := make([]int, 5)
	mpitest.Run(t, len(runs), func(world *mpi.Comm) error {
		runs[world.Rank()] += world.Size()
		return mpi.Barrier(world)
	})
	for rank, count := range runs {
		if count != len(runs) {
			t.Errorf("rank %d counted %d", rank, count)
		}
	}
}

func TestOneRankEndsTheOthersWaits(t *testing.T) {
	for want, fail := range map[string]func(*mpi.Comm) error{
		"rank 1 failed with status 1: no luck":     func(*mpi.Comm) error { return errors.New("no luck") },
		"rank 1 failed with status 2: panic: boom": func(*mpi.Comm) error { panic("boom") },
		"rank 1 failed with status 42":             func(world *mpi.Comm) error { world.Abort(42); return errors.New("Abort returned") },
		"goroutine exited":                         func(*mpi.Comm) error { runtime.Goexit(); return nil },
	} {
		waits := make(chan error, 2)
		err := mpitest.Try(3, time.Minute, func(world *mpi.Comm) error {
			if world.Rank() == 1 {
				return fail(world)
			}
			_, err := mpi.Recv[int](world, nil, 1, 0)
			waits <- err
			return err
		})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if err := <-waits; !errors.Is(err, mpi.ErrAborted) {
			t.Errorf("a waiting rank got %v", err)
		}
	}
}

func TestADeadlockShowsWhereRanksAre(t *testing.T) {
	err := mpitest.Try(2, 50*time.Millisecond, func(world *mpi.Comm) error {
		_, err := mpi.Recv[int](world, nil, 1-world.Rank(), 0)
		return err
	})
	if err == nil || !strings.Contains(err.Error(), "mpitest_test.go") {
		t.Errorf("got %v", err)
	}
}

func TestARankServesOthersAfterItsBodyReturns(t *testing.T) {
	got := make([]byte, 1<<20)
	mpitest.Run(t, 2, func(world *mpi.Comm) error {
		if world.Rank() == 0 {
			return errors.Join(mpi.SetSendBuffer(world, 2<<20), mpi.Bsend(world, bytes.Repeat([]byte{1}, len(got)), 1, 0))
		}
		time.Sleep(20 * time.Millisecond)
		_, err := mpi.Recv(world, got, 0, 0)
		return err
	})
	if bytes.Count(got, []byte{1}) != len(got) {
		t.Error("the message is damaged")
	}
}
