package mem

import (
	"sync/atomic"
	"time"

	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/mpi"
)

const (
	// roundTrips in one meeting: enough to dwarf two clock readings.
	roundTrips = 200
	// pairWords keeps the pairs' counters two lines apart, as CPUs fetch lines in twos.
	pairWords = 2 * lineBytes / wordBytes
)

// partner returns whom a thread meets in one of the n rounds of a tournament, or
// the thread itself if it sits that round out. Every pair meets in one round.
func partner(thread, round, n int) int { return (round - thread + n) % n }

// pairIndex numbers the pairs from 0, for low < high.
func pairIndex(low, high int) int { return high*(high-1)/2 + low }

// coreToCore times a cache line between every two CPUs. A step is a tournament,
// in which disjoint pairs play at once: its length grows with the CPUs, not the pairs.
func coreToCore(b *harness.B, t *team) {
	n := len(t.cpus)
	pairs := pairIndex(0, n)
	counters := untouched[int64](b, pairs*pairWords)
	added := make(harness.Pattern[int64], pairWords)
	added[0] = 2 * (1 + roundTrips)
	added.ExpectTotal(b, counters)

	b.Parts = make([]results.Measurement, pairs)
	for high := range n {
		for low := range high {
			part := &b.Parts[pairIndex(low, high)]
			part.Point = b.Point
			part.CPUs = results.CPUPair(t.cpus[low], t.cpus[high])
		}
	}
	spent, played := make([]time.Duration, pairs), 0
	b.AfterBatch = func() {
		if b.Sampling() {
			for i, total := range spent {
				b.Parts[i].SamplesUS = append(b.Parts[i].SamplesUS, harness.Microseconds(total)/float64(played*2*roundTrips))
			}
		}
		clear(spent)
	}
	t.measure(b, func(thread, steps int) {
		if thread == 0 {
			played = steps
		}
		for round := range steps * n {
			switch other := partner(thread, round%n, n); {
			case thread < other:
				pair := pairIndex(thread, other)
				spent[pair] += serve(&counters[pair*pairWords])
			case thread > other:
				answer(&counters[pairIndex(other, thread)*pairWords])
			}
		}
	})
}

// serve makes the counter odd, again and again, and times the answers.
// The first only shows that the partner has come.
func serve(counter *int64) time.Duration {
	var began time.Duration
	count := atomic.LoadInt64(counter)
	for trip := range 1 + roundTrips {
		if trip == 1 {
			began = mpi.Now()
		}
		atomic.StoreInt64(counter, count+1)
		for count += 2; atomic.LoadInt64(counter) != count; {
			continue
		}
	}
	return mpi.Now() - began
}

// answer makes the counter even whenever it is odd.
func answer(counter *int64) {
	for left := 1 + roundTrips; left > 0; {
		if count := atomic.LoadInt64(counter); count&1 == 1 {
			atomic.StoreInt64(counter, count+1)
			left--
		}
	}
}
