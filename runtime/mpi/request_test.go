package mpi_test

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/gobench/gobench/runtime/internal/expect"
	"github.com/gobench/gobench/runtime/internal/testjob"
	"github.com/gobench/gobench/runtime/mpi"
)

func TestAnyAndSomeReportEachRequestOnce(t *testing.T) {
	testjob.Each(t, 2, func(world *mpi.Comm) error {
		if world.Rank() == 1 {
			for _, tags := range [][]int{{2}, {0, 3}, {1}} {
				awaitSignal(world, 0)
				for _, tag := range tags {
					expect.OK(mpi.Send(world, []int{10 + tag}, 0, tag))
				}
				signal(world, 0)
			}
			return nil
		}
		got, requests := make([]int, 4), make([]mpi.Request, 4)
		for tag := range requests {
			requests[tag] = mpi.Irecv(world, got[tag:tag+1], 1, tag)
		}
		release := func() { signal(world, 1); awaitSignal(world, 1) }
		_, _, done, err := mpi.TestAny(requests)
		expect.OK(err)
		expect.Equal(done, false)
		expect.Equal(len(expect.Value(mpi.TestSome(nil, requests))), 0)

		release()
		expect.Equal(expect.Value(mpi.TestAll(requests...)), false)
		index, status, err := mpi.WaitAny(requests)
		expect.OK(err)
		expect.Equal(index, 2)
		expect.Equal(status, mpi.Status{Source: 1, Tag: 2, Count: 1})

		release()
		expect.Same(expect.Value(mpi.WaitSome(nil, requests)), []mpi.Completion{
			{Index: 0, Status: mpi.Status{Source: 1, Tag: 0, Count: 1}}, {Index: 3, Status: mpi.Status{Source: 1, Tag: 3, Count: 1}},
		})

		release()
		expect.Equal(expect.Value(mpi.TestAll(requests...)), true)
		index, _, done, err = mpi.TestAny(requests)
		expect.OK(err)
		expect.Equal(done && index == mpi.Undefined, true)
		expect.Same(got, []int{10, 11, 12, 13})
		return nil
	})
}

func TestAStaleRequestDoesNotTouchANewerOne(t *testing.T) {
	testjob.Default.Run(t, 1, func(world *mpi.Comm) error {
		got := make([]int, 1)
		stale := mpi.Irecv(world, got, 0, 0)
		expect.OK(mpi.Send(world, []int{1}, 0, 0))
		expect.Value(stale.Wait())
		newer := mpi.Irecv(world, got, 0, 0)
		expect.Equal(stale.Cancel(), false)
		expect.OK(mpi.Send(world, []int{2}, 0, 0))
		expect.Equal(expect.Value(stale.Wait()), nothing)
		expect.Equal(expect.Value(newer.Wait()).Count, 1)
		return nil
	})
}

func TestPersistentRequestsSeeFreshData(t *testing.T) {
	testjob.Each(t, 2, func(world *mpi.Comm) error {
		const n = 5000
		expect.OK(mpi.SetSendBuffer(world, 4*n))
		other, src, dst := 1-world.Rank(), make([]byte, n), make([]byte, n)
		recv := expect.Value(mpi.RecvInit(world, dst, other, 0))
		for i, initSend := range []func(*mpi.Comm, []byte, int, int, ...mpi.Option) (*mpi.Persistent, error){
			mpi.SendInit[byte], mpi.SsendInit[byte], mpi.BsendInit[byte], mpi.RsendInit[byte],
		} {
			send := expect.Value(initSend(world, src, other, 0))
			for round := range 3 {
				copy(src, noise(3*i+round, n))
				expect.OK(mpi.WaitAll(mpi.StartAll(nil, recv, send)...))
				expect.Same(dst, src)
			}
		}
		pending := recv.Start()
		expect.Is(expect.Err(recv.Start().Wait()), mpi.ErrArgument)
		expect.Equal(pending.Cancel(), true)
		expect.Is(expect.Err(pending.Wait()), mpi.ErrCancelled)
		return nil
	})
}

func TestADeadlineEndsUnmatchedOperations(t *testing.T) {
	testjob.Each(t, 2, func(world *mpi.Comm) error {
		ctx, cancel := context.WithTimeout(t.Context(), 3*time.Millisecond)
		defer cancel()
		bounded, other, long := world.WithContext(ctx), 1-world.Rank(), make([]byte, 2<<20)
		expect.Is(expect.Err(mpi.Recv(bounded, long, other, 0)), context.DeadlineExceeded)
		expect.Is(expect.Err(mpi.Probe[byte](bounded, other, 0)), context.DeadlineExceeded)
		expect.Is(mpi.Send(bounded, long, other, 1), context.DeadlineExceeded)
		expect.Is(mpi.Ssend(bounded, long[:1], other, 1), context.DeadlineExceeded)
		expect.Is(mpi.Ssend(bounded, long[:1], world.Rank(), 1), context.DeadlineExceeded)
		requests := make([]mpi.Request, 50)
		for i := range requests {
			requests[i] = mpi.Issend(world, long[:i], other, 1)
		}
		for _, request := range slices.Backward(requests) {
			expect.Is(expect.Err(request.WaitContext(ctx)), context.DeadlineExceeded)
		}
		// Nothing of them is left to match.
		expect.OK(mpi.Barrier(world))
		expect.Equal(expect.Value(mpi.Sendrecv(world, long, mpi.AnySource, mpi.AnyTag, []byte{1}, other, 2)).Tag, 2)
		return nil
	})
}

// Whichever wins the race, a message is delivered exactly if its send succeeds.
func TestCancellingNeverLosesOrInventsAMessage(t *testing.T) {
	testjob.Each(t, 2, func(world *mpi.Comm) error {
		const rounds, n = 200, 3000
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		through := make([]int, rounds)
		buffer := make([]byte, n)
		for round := range through {
			size := n >> (round % 8)
			if world.Rank() == 0 {
				if err := mpi.Ssend(world.WithContext(ended), noise(round, size), 1, round); err == nil {
					through[round] = 1
				} else {
					expect.Is(err, context.Canceled)
				}
				signal(world, 1)
				continue
			}
			if round%3 == 0 {
				runtime.Gosched()
			}
			recv := mpi.Irecv(world, buffer, 0, round)
			if round%2 == 0 {
				recv.Cancel()
			}
			awaitSignal(world, 0)
			recv.Cancel()
			if _, err := recv.Wait(); !errors.Is(err, mpi.ErrCancelled) {
				expect.OK(err)
				expect.Same(buffer[:size], noise(round, size))
				through[round] = 1
			}
		}
		theirs := make([]int, rounds)
		expect.Value(mpi.Sendrecv(world, theirs, 1-world.Rank(), 0, through, 1-world.Rank(), 0))
		expect.Same(theirs, through)
		return nil
	})
}

func TestManyGoroutinesOnOneRank(t *testing.T) {
	for _, processors := range []int{1, 4} {
		previous := runtime.GOMAXPROCS(processors)
		testjob.Each(t, 2, func(world *mpi.Comm) error {
			var workers sync.WaitGroup
			for tag := range 40 {
				workers.Go(func() {
					for round := range 6 {
						n := sizesAcrossProtocols[(tag+round)%(len(sizesAcrossProtocols)-2)]
						if world.Rank() == round%2 {
							expect.OK(mpi.Send(world, noise(tag, n), 1-world.Rank(), tag))
							continue
						}
						got := make([]byte, n)
						if tag%2 == 0 {
							expect.Value(mpi.Probe[byte](world, mpi.AnySource, tag))
						}
						expect.Value(mpi.Recv(world, got, mpi.AnySource, tag))
						expect.Same(got, noise(tag, n))
					}
				})
			}
			workers.Wait()
			return nil
		})
		runtime.GOMAXPROCS(previous)
	}
}

func TestBlockedCallsLeaveTheRankRunning(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	testjob.Default.Run(t, 2, func(world *mpi.Comm) error {
		const blocked = 2000
		got := make([]int, blocked)
		var workers sync.WaitGroup
		for tag := range got {
			workers.Go(func() { expect.Value(mpi.Recv(world, got[tag:tag+1], 1-world.Rank(), tag)) })
		}
		time.Sleep(20 * time.Millisecond)
		runtime.GC()
		threads, _ := runtime.ThreadCreateProfile(nil)
		expect.Equal(threads < blocked/10, true)
		want := make([]int, blocked)
		for tag := range slices.Backward(want) {
			want[tag] = tag
			expect.OK(mpi.Send(world, want[tag:tag+1], 1-world.Rank(), tag))
		}
		workers.Wait()
		expect.Same(got, want)
		return nil
	})
}

// The sender makes no call until its messages are received.
func TestSendsFinishWhileTheSenderComputes(t *testing.T) {
	for _, config := range testjob.All {
		received := make(chan struct{})
		config.Run(t, 2, func(world *mpi.Comm) error {
			data := noise(1, 20_000)
			if world.Rank() == 0 {
				send := mpi.Isend(world, data, 1, 0)
				<-received
				return expect.Err(send.Wait())
			}
			defer close(received)
			got := make([]byte, len(data))
			expect.Value(mpi.Recv(world, got, 0, 0))
			expect.Same(got, data)
			return nil
		})
	}
}

func TestEveryResultIsDeliveredOnce(t *testing.T) {
	testjob.Default.Run(t, 1, func(world *mpi.Comm) error {
		requests := []mpi.Request{mpi.Isend(world, []int{1}, 0, 0), mpi.Isend(world, []int{1}, mpi.NullRank, 0), mpi.Isend(world, []int{1}, 9, 0)}
		expect.Is(mpi.WaitAll(requests...), mpi.ErrArgument)
		index, _, err := mpi.WaitAny(requests)
		expect.Equal(index, mpi.Undefined)
		return err
	})
}

// The sender never waits in the runtime, so it reads its credit only when it runs short.
func TestShortSendsStayEagerWhileTheReceiverKeepsUp(t *testing.T) {
	received := make(chan struct{})
	testjob.Tiny.Run(t, 2, func(world *mpi.Comm) error {
		data := make([]byte, 100)
		for range 200 {
			if world.Rank() == 0 {
				expect.OK(errors.Join(mpi.Send(world, data, 1, 1), mpi.Send(world, data, 1, 2)))
				<-received
			} else {
				expect.Value(mpi.Recv(world, data, 0, 2))
				expect.Value(mpi.Recv(world, data, 0, 1))
				received <- struct{}{}
			}
		}
		return nil
	})
}
