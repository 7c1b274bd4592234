package mpi_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gobench/gobench/runtime/internal/expect"
	"github.com/gobench/gobench/runtime/internal/testjob"
	"github.com/gobench/gobench/runtime/layout"
	"github.com/gobench/gobench/runtime/mpi"
)

// noise returns n bytes that depend on the seed.
func noise(seed, n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8), byte(seed >> 16), byte(seed >> 24)}).Read(data)
	return data
}

// signal and awaitSignal order two ranks.
func signal(c *mpi.Comm, to int)        { expect.OK(mpi.Send[byte](c, nil, to, mpi.MaxTag)) }
func awaitSignal(c *mpi.Comm, from int) { expect.Value(mpi.Recv[byte](c, nil, from, mpi.MaxTag)) }

var (
	// sizesAcrossProtocols meet the thresholds of the default and of the shrunken configurations.
	sizesAcrossProtocols = []int{0, 1, 32, 33, 100, 101, 224, 225, 256, 257, 700, 701, 1999, 2000, 3001, 7000, 16385, 65537}
	nothing              = mpi.Status{Source: mpi.NullRank, Tag: mpi.AnyTag}
)

func TestEverySizeBetweenEveryKindOfBuffer(t *testing.T) {
	for _, config := range testjob.All {
		sizes := sizesAcrossProtocols
		if config.Name == testjob.Default.Name {
			sizes = append(slices.Clip(sizes), 300_001, 2<<20+77)
		}
		config.Run(t, 2, func(world *mpi.Comm) error {
			room := slices.Max(sizes) + 1
			shared := expect.Value(mpi.Alloc[byte](world, room))
			for kinds := range 4 {
				buffer := make([]byte, room)[1:]
				if kinds>>world.Rank()&1 != 0 {
					buffer = shared[1:]
				}
				for _, n := range sizes {
					for _, send := range []func(*mpi.Comm, []byte, int, int, ...mpi.Option) error{mpi.Send[byte], mpi.Ssend[byte]} {
						if want := noise(n+kinds, n); world.Rank() == 0 {
							copy(buffer, want)
							expect.OK(send(world, buffer[:n], 1, n))
						} else {
							expect.Equal(expect.Value(mpi.Recv(world, buffer, 0, mpi.AnyTag)), mpi.Status{Source: 0, Tag: n, Count: n})
							expect.Equal(string(buffer[:n]) == string(want), true)
						}
						clear(buffer[:n])
					}
				}
			}
			return mpi.Free(world, shared)
		})
	}
}

func TestTruncationFailsOnlyTheReceive(t *testing.T) {
	testjob.Each(t, 2, func(world *mpi.Comm) error {
		for _, n := range sizesAcrossProtocols[1:] {
			data := noise(n, n)
			for _, room := range []int{0, n / 2, n - 1} {
				for _, early := range []bool{false, true} {
					if world.Rank() == 0 {
						expect.OK(mpi.Send(world, data, 1, 0))
						continue
					}
					if early {
						expect.Value(mpi.Probe[byte](world, 0, 0))
					}
					buffer := make([]byte, n)
					status, err := mpi.Recv(world, buffer[:room], 0, 0)
					expect.Is(err, mpi.ErrTruncated)
					expect.Equal(status.Count, room)
					expect.Same(buffer, slices.Concat(data[:room], make([]byte, n-room)))
				}
			}
		}
		return nil
	})
}

func TestWhatCompletesAtOnce(t *testing.T) {
	testjob.Each(t, 1, func(world *mpi.Comm) error {
		buffer := []int{7}
		expect.OK(mpi.Ssend(world, buffer, mpi.NullRank, 0))
		expect.Equal(expect.Value(mpi.Recv(world, buffer, mpi.NullRank, 0)), nothing)
		expect.Equal(expect.Value(mpi.Probe[int](world, mpi.NullRank, 0)), nothing)
		expect.Equal(expect.Value(expect.Value(mpi.Mprobe[int](world, mpi.NullRank, 0)).Recv(buffer)), nothing)
		expect.Equal(expect.Value(mpi.Request{}.Wait()), nothing)
		expect.Equal(buffer[0], 7)
		expect.OK(mpi.WaitAll())
		index, _, err := mpi.WaitAny(nil)
		expect.OK(err)
		expect.Equal(index, mpi.Undefined)
		expect.Equal(len(expect.Value(mpi.WaitSome(nil, make([]mpi.Request, 2)))), 0)
		for _, n := range sizesAcrossProtocols {
			expect.OK(mpi.Send(world, noise(n, n), 0, 0))
			got, _, err := mpi.RecvAppend(world, []byte{1}, 0, 0)
			expect.OK(err)
			expect.Same(got, append([]byte{1}, noise(n, n)...))
		}
		return nil
	})
}

func TestSynchronousSendWaitsForItsReceive(t *testing.T) {
	testjob.Each(t, 2, func(world *mpi.Comm) error {
		got := make([]int, 1)
		for to := range 2 {
			if world.Rank() == 0 {
				send := mpi.Issend(world, []int{to + 5}, to, 0)
				awaitSignal(world, 1)
				_, done, err := send.Test()
				expect.OK(err)
				expect.Equal(done, false)
				signal(world, 1)
				if to == 0 {
					expect.Value(mpi.Recv(world, got, 0, 0))
				}
				expect.Value(send.Wait())
			} else {
				if to == 1 {
					expect.Value(mpi.Probe[int](world, 0, 0))
				}
				signal(world, 0)
				if awaitSignal(world, 0); to == 1 {
					expect.Value(mpi.Recv(world, got, 0, 0))
				}
			}
		}
		expect.Equal(got[0], world.Rank()+5)
		return nil
	})
}

func TestBufferedSendsNeedNoReceive(t *testing.T) {
	const n = 100_000
	testjob.Each(t, 2, func(world *mpi.Comm) error {
		other, data := 1-world.Rank(), make([]byte, n)
		mpi.SetEagerLimit(world, 1000)
		expect.Is(mpi.Bsend(world, data[:1], other, 0), mpi.ErrSendBuffer)
		expect.OK(mpi.SetSendBuffer(world, 2*(n+mpi.BufferOverhead)))
		for range 2 { // the second round finds the room free again
			for tag := range 2 {
				copy(data, noise(tag, n))
				expect.OK(mpi.Bsend(world, data, other, tag))
			}
			expect.Is(mpi.Bsend(world, data, other, 2), mpi.ErrSendBuffer)
			expect.OK(mpi.Barrier(world))
			expect.Is(expect.Err(mpi.Recv(world, data[:10], other, 1)), mpi.ErrTruncated)
			expect.Value(mpi.Recv(world, data, other, 0))
			expect.Same(data, noise(0, n))
			signal(world, other)
			awaitSignal(world, other)
		}
		return nil
	})
}

func TestSendrecvShiftsARing(t *testing.T) {
	testjob.Each(t, 3, func(world *mpi.Comm) error {
		rank := world.Rank()
		left, right := (rank+2)%3, (rank+1)%3
		for _, n := range sizesAcrossProtocols {
			got := make([]byte, n)
			status := expect.Value(mpi.Sendrecv(world, got, left, 1, noise(rank, n), right, 1))
			expect.Equal(status, mpi.Status{Source: left, Tag: 1, Count: n})
			expect.Same(got, noise(left, n))
			expect.Value(mpi.SendrecvReplace(world, got, left, 1, right, 1))
			expect.Same(got, noise(right, n))
		}
		grid := []int{rank, -1, rank + 10, -1}
		everyOther := layout.Strided(2, 1, 2, nil)
		odd := layout.Indexed([]int{1, 1}, []int{1, 3}, nil)
		expect.Value(mpi.Sendrecv(world, grid, left, 0, grid, right, 0, mpi.From(everyOther), mpi.Into(odd)))
		expect.Same(grid, []int{rank, left, rank + 10, left + 10})
		expect.Is(expect.Err(mpi.Sendrecv(world, grid[:2], left, 0, grid[1:], right, 0)), mpi.ErrArgument)
		return nil
	})
}

func TestMatchedProbeSetsAMessageAside(t *testing.T) {
	testjob.Each(t, 2, func(world *mpi.Comm) error {
		for _, n := range sizesAcrossProtocols {
			if world.Rank() == 0 {
				expect.OK(mpi.WaitAll(mpi.Isend(world, noise(1, n), 1, 3), mpi.Isend(world, noise(2, n), 1, 3)))
				continue
			}
			first := expect.Value(mpi.Mprobe[byte](world, mpi.AnySource, mpi.AnyTag))
			expect.Equal(first.Status, mpi.Status{Source: 0, Tag: 3, Count: n})
			got := make([]byte, n)
			expect.Value(mpi.Recv(world, got, 0, 3))
			expect.Same(got, noise(2, n))
			expect.Value(first.Recv(got))
			expect.Same(got, noise(1, n))
			expect.Equal(expect.Err(first.Recv(got)) != nil, true)
			_, found, err := mpi.Improbe[byte](world, 0, 4)
			expect.OK(err)
			expect.Equal(found, false)
		}
		return nil
	})
}

func TestStructsTravelWhole(t *testing.T) {
	type particle struct {
		position [3]float32
		charge   int8
	}
	testjob.Each(t, 2, func(world *mpi.Comm) error {
		want, got := make([]particle, 500), make([]particle, 500)
		for i := range want {
			want[i] = particle{[3]float32{1, 2, float32(i)}, int8(i)}
		}
		status := expect.Value(mpi.Sendrecv(world, got, 1-world.Rank(), 0, want, 1-world.Rank(), 0))
		expect.Equal(status.Count, 500)
		expect.Same(got, want)
		return nil
	})
}

func TestBadArgumentsAreNamed(t *testing.T) {
	testjob.Default.Run(t, 2, func(world *mpi.Comm) error {
		x := []int{1, 2}
		for cause, err := range map[string]error{
			"peer 2 is not one of the ranks 0 to 1": mpi.Send(world, x, 2, 0),
			"peer -1 is not":                        mpi.Send(world, x, mpi.AnySource, 0),
			"tag -1 is not":                         mpi.Send(world, x, 0, mpi.AnyTag),
			"tag 2147483648 is not":                 expect.Err(mpi.Recv(world, x, 0, mpi.MaxTag+1)),
			"takes no Into option":                  mpi.Send(world, x, 0, 0, mpi.Into(nil)),
			"takes no From option":                  expect.Err(mpi.Irecv(world, x, 0, 0, mpi.From(nil)).Wait()),
			"selects an element twice":              expect.Err(mpi.Recv(world, x, 0, 0, mpi.Into(layout.Strided(2, 1, 0, nil)))),
			"Send on rank":                          mpi.Send(world, x, 0, 0, mpi.From(layout.Contiguous(3, nil))),
			"not the start of a live shared buffer": mpi.Free(world, x),
			"the length is -1":                      expect.Err(mpi.Alloc[int](world, -1)),
		} {
			if expect.Is(err, mpi.ErrArgument); !strings.Contains(err.Error(), cause) {
				t.Errorf("%q does not say %q", err, cause)
			}
		}
		expect.Is(mpi.Send(world, []string{"x"}, 0, 0), mpi.ErrType)
		expect.Is(mpi.Send(world, []struct{ p *int }{{}}, 0, 0), mpi.ErrType)
		expect.Is(expect.Err(mpi.Alloc[int](world, 1<<45)), mpi.ErrNoMemory)
		expect.OK(mpi.Send(world, []byte{1, 2, 3}, world.Rank(), 0))
		expect.Is(expect.Err(mpi.Recv(world, make([]int16, 2), world.Rank(), 0)), mpi.ErrType)
		return nil
	})
}

func TestSharedBuffersAreZeroedAndReused(t *testing.T) {
	testjob.Tiny.Run(t, 1, func(world *mpi.Comm) error {
		random := rand.New(rand.NewPCG(3, 4))
		live := make([][]int, 20)
		for step := range 1000 {
			i := random.IntN(len(live))
			expect.Same(live[i], slices.Repeat([]int{i + 1}, len(live[i])))
			expect.OK(mpi.Free(world, live[i]))
			if step%100 == 99 && len(live[i]) > 0 {
				expect.Is(mpi.Free(world, live[i]), mpi.ErrArgument)
			}
			live[i] = expect.Value(mpi.Alloc[int](world, random.IntN(3000)))
			expect.Same(live[i], make([]int, len(live[i])))
			copy(live[i], slices.Repeat([]int{i + 1}, len(live[i])))
		}
		return nil
	})
}
