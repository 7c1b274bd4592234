package p2p

import (
	"errors"
	"slices"
	"sync"

	"github.com/montanaflynn/stats"

	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/runtime/layout"
	"github.com/gobench/gobench/runtime/mpi"
)

// pair is one rank's end of a conversation with another.
type pair[T harness.Number] struct {
	world      *mpi.Comm
	peer, tag  int
	leads      bool
	out, in    []T
	from, into []mpi.Option
}

// pairUp pairs rank r with rank r+pairs, for the first pairs ranks. A rank that
// is left over sits the measurement out here, and gets nil.
func pairUp[T harness.Number](b *harness.B, pairs int) *pair[T] {
	if b.Rank >= 2*pairs {
		b.Measure(b.Idle)
		return nil
	}
	return &pair[T]{world: b.World, peer: (b.Rank + pairs) % (2 * pairs), leads: b.Rank < pairs}
}

// sends gives the pair n elements to send.
func (p *pair[T]) sends(b *harness.B, n int) { p.out = harness.Data[T](b.Rank, p.tag).Buffer(b, n) }

// receives gives the pair room for the n elements that its peer sends.
func (p *pair[T]) receives(b *harness.B, n int) {
	p.in = harness.Buffer[T](b, n)
	harness.Data[T](p.peer, p.tag).Expect(b, p.in)
}

func (p *pair[T]) swaps(b *harness.B, n int) {
	p.sends(b, n)
	p.receives(b, n)
}

// pingPong is one round trip: two operations.
func (p *pair[T]) pingPong() error {
	if p.leads {
		if err := mpi.Send(p.world, p.out, p.peer, p.tag, p.from...); err != nil {
			return err
		}
	}
	if _, err := mpi.Recv(p.world, p.in, p.peer, p.tag, p.into...); err != nil || p.leads {
		return err
	}
	return mpi.Send(p.world, p.out, p.peer, p.tag, p.from...)
}

func (p *pair[T]) pingPongs(b *harness.B) {
	b.Operations = 2
	for b.Loop() {
		harness.Check(p.pingPong())
	}
}

func latency(b *harness.B)      { pairedLatency(b, 1) }
func multiLatency(b *harness.B) { pairedLatency(b, b.World.Size()/2) }

func pairedLatency(b *harness.B, pairs int) {
	if p := pairUp[byte](b, pairs); p != nil {
		p.swaps(b, b.Bytes)
		b.Measure(func() { p.pingPongs(b) })
	}
}

func echo(b *harness.B) {
	p := pairUp[byte](b, 1)
	if p == nil {
		return
	}
	data := harness.Data[byte](0)
	p.in = harness.Buffer[byte](b, b.Bytes)
	p.out = p.in
	data.Expect(b, p.in)
	b.Measure(func() {
		if p.leads {
			data.Fill(p.out)
		}
		p.pingPongs(b)
		// The leader gets back what it holds already, so only a last reply into poison shows that data returns.
		if p.leads {
			harness.Poison(p.in)
			harness.Must(mpi.Recv(b.World, p.in, p.peer, p.tag))
		} else {
			harness.Check(mpi.Send(b.World, p.out, p.peer, p.tag))
		}
	})
}

func strided(b *harness.B) {
	p, count := pairUp[float64](b, 1), b.Bytes/wordBytes
	if p == nil {
		return
	}
	everySecond := layout.Strided(count, 1, 2, nil)
	p.from, p.into = []mpi.Option{mpi.From(everySecond)}, []mpi.Option{mpi.Into(everySecond)}
	p.out, p.in = harness.Data[float64](b.Rank).Buffer(b, 2*count), harness.Buffer[float64](b, 2*count)
	harness.Data[float64](p.peer).Alternate().Expect(b, p.in)
	b.Measure(func() { p.pingPongs(b) })
}

func persistentLatency(b *harness.B) {
	p := pairUp[byte](b, 1)
	if p == nil {
		return
	}
	p.swaps(b, b.Bytes)
	first := harness.Must(mpi.SendInit(b.World, p.out, p.peer, p.tag))
	second := harness.Must(mpi.RecvInit(b.World, p.in, p.peer, p.tag))
	if !p.leads {
		first, second = second, first
	}
	b.Operations = 2
	b.Measure(func() {
		for b.Loop() {
			harness.Must(first.Start().Wait())
			harness.Must(second.Start().Wait())
		}
	})
}

// goroutines has each goroutine ping-pong on a tag of its own.
func goroutines(b *harness.B) {
	p := pairUp[byte](b, 1)
	if p == nil {
		return
	}
	pairs, errs := slices.Repeat([]pair[byte]{*p}, b.Threads), make([]error, b.Threads)
	for i := range pairs {
		pairs[i].tag = i
		pairs[i].swaps(b, b.Bytes)
	}
	b.Operations = 2 * b.Threads
	b.Measure(func() {
		for steps := range b.Batches() {
			var running sync.WaitGroup
			for i := range pairs {
				running.Go(func() {
					for range steps {
						if err := pairs[i].pingPong(); err != nil {
							errs[i] = err
							return
						}
					}
				})
			}
			running.Wait()
			harness.Check(errors.Join(errs...))
		}
	})
}

// timedTrips bounds the round trips whose times percentiles keeps.
const timedTrips = 1 << 17

// percentiles reads the clock once in each round trip, and its times include that.
func percentiles(b *harness.B) {
	p := pairUp[byte](b, 1)
	if p == nil {
		return
	}
	p.swaps(b, b.Bytes)
	b.Operations = 2
	if !p.leads {
		b.Measure(func() { p.pingPongs(b) })
		return
	}
	oneWay := slices.Repeat([]float64{1}, timedTrips)[:0] // written now, so that no page faults while timing
	b.Measure(func() {
		for steps := range b.Batches() {
			sampling, began := b.Sampling(), mpi.Now()
			for range steps {
				harness.Check(p.pingPong())
				ended := mpi.Now()
				if sampling && len(oneWay) < timedTrips {
					oneWay = append(oneWay, harness.Microseconds(ended-began)/2)
				}
				began = ended
			}
		}
	})
	slices.Sort(oneWay)
	at := func(percent float64) float64 { return harness.Must(stats.PercentileNearestRank(oneWay, percent)) }
	b.P50US, b.P90US, b.P99US, b.P999US = at(50), at(90), at(99), at(99.9)
}
