// Package p2p is the suite of point-to-point benchmarks: what it costs to send
// and receive messages, one at a time, in streams and between many partners.
package p2p

import (
	"math"
	"slices"

	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/mpi"
)

const (
	wordBytes  = 8
	maxThreads = 4096
	maxDepth   = 1 << 20
	// waitingBytes is a generous guess at what a queued message or receive holds.
	waitingBytes = 1 << 10
)

var (
	protocolAxis = harness.Choice("protocol", "how messages travel", func(p *results.Point) *string { return &p.Protocol },
		"auto", "eager", "rendezvous")
	threadsAxis = harness.Count("threads", "goroutines that communicate in each rank, or pinned threads in mem",
		func(p *results.Point) *int { return &p.Threads }, maxThreads).Defaulting("1", "4", "16")
	depthAxis = harness.Count("depth", "entries in the queue that a message must get past",
		func(p *results.Point) *int { return &p.Depth }, maxDepth).Defaulting("1", "64", "4096")

	latencySizes = []int{8, 64, 256, 1 << 10, 4 << 10, 16 << 10, 64 << 10, 256 << 10, 1 << 20, 4 << 20}
	streamSizes  = []int{8, 64, 256, 1 << 10, 4 << 10, 16 << 10, 64 << 10, 256 << 10, 1 << 20}
	someSizes    = []int{8, 1 << 10, 64 << 10, 1 << 20}
	smallSizes   = []int{8, 1 << 10, 64 << 10}
	oneWord      = []int{wordBytes}
)

// Suite is the point-to-point benchmarks.
var Suite = &harness.Suite{
	Name: "p2p",
	Doc:  "messages between pairs of ranks",
	Benches: slices.Concat(messaging(
		harness.Bench{Name: "latency", Doc: "ping-pong, from one buffer into another", Run: latency, Sizes: latencySizes},
		harness.Bench{Name: "echo", Doc: "ping-pong of the buffer just received", Run: echo, Sizes: latencySizes},
		harness.Bench{Name: "strided", Doc: "latency on every second float64", Run: strided, Sizes: someSizes,
			Element: wordBytes, Memory: buffers(4)},
		harness.Bench{Name: "bw", Doc: "64 messages in flight, then one empty reply", Run: bandwidth, Sizes: streamSizes,
			Memory: twoRanks(inFlight)},
		harness.Bench{Name: "bibw", Doc: "64 messages in flight each way", Run: twoWayBandwidth, Sizes: streamSizes,
			Memory: twoRanks(2 * inFlight)},
		harness.Bench{Name: "multi_latency", Doc: "latency in all pairs of ranks at once", Run: multiLatency, Sizes: smallSizes},
		harness.Bench{Name: "message_rate", Doc: "bw in all pairs of ranks at once", Run: messageRate, Sizes: smallSizes,
			Memory: buffers(inFlight)},
		harness.Bench{Name: "goroutines", Doc: "latency in many goroutines of each rank at once", Run: goroutines, Sizes: oneWord,
			Axes: []harness.Axis{threadsAxis}, Memory: func(p results.Point) float64 { return twoRanks(2 * p.Threads)(p) }},
		harness.Bench{Name: "latency_persistent", Doc: "latency with persistent requests", Run: persistentLatency, Sizes: someSizes},
		harness.Bench{Name: "bw_persistent", Doc: "bw with persistent requests", Run: persistentBandwidth, Sizes: smallSizes,
			Memory: twoRanks(inFlight)},
		harness.Bench{Name: "percentiles", Doc: "latency, with every round trip timed for its percentiles", Run: percentiles, Sizes: smallSizes},
		matching("posted", "latency past a queue of receives for other tags", matchPosted),
		matching("unexpected", "latency past a queue of messages that nobody has asked for", matchUnexpected),
		harness.Bench{Name: "overlap", Doc: "how much of an exchange hides behind computation", Run: overlap, Sizes: smallSizes,
			Memory: buffers(4)},
		harness.Bench{Name: "exchange", Doc: "every rank swaps data with both its neighbours in a ring", Sizes: someSizes,
			Memory: buffers(4 + bufferedMessages)}.WithForms(
			harness.Form{Name: "ordered", Run: exchangeOrdered},
			harness.Form{Name: "sendrecv", Run: exchangeSendrecv},
			harness.Form{Name: "buffered", Run: exchangeBuffered},
			harness.Form{Name: "nonblocking", Run: exchangeNonblocking}),
	), logGPBenches(), localBenches(), []harness.Bench{
		{Name: "startup", Doc: "a job that starts, meets once and finishes", WholeJob: true, Sizes: []int{0}, FixedSize: true},
	}),
}

// messaging gives benches what all that send messages have in common.
func messaging(benches ...harness.Bench) []harness.Bench {
	for i, bench := range benches {
		benches[i].MinRanks = 2
		benches[i].Axes = slices.Concat(bench.Axes, []harness.Axis{protocolAxis, harness.Buffers})
		benches[i].Run = func(b *harness.B) {
			useProtocol(b)
			bench.Run(b)
		}
	}
	return benches
}

func useProtocol(b *harness.B) {
	limit, forced := map[string]int{"eager": math.MaxInt, "rendezvous": -1}[b.Protocol]
	if !forced {
		return
	}
	previous := mpi.SetEagerLimit(b.World, limit)
	b.Cleanup(func() error {
		mpi.SetEagerLimit(b.World, previous)
		return nil
	})
}

func matching(queue, doc string, run func(*harness.B)) harness.Bench {
	return harness.Bench{Name: "match_" + queue, Doc: doc, Run: run, Sizes: oneWord, Axes: []harness.Axis{depthAxis},
		Memory: func(p results.Point) float64 { return twoRanks(2)(p) + 2*waitingBytes*float64(p.Depth) }}
}

// buffers is the memory of a bench in which every rank has that many buffers.
func buffers(perRank int) func(results.Point) float64 {
	return func(p results.Point) float64 { return float64(p.Ranks*perRank) * float64(p.Bytes) }
}

// twoRanks is the same where only ranks 0 and 1 take part.
func twoRanks(perRank int) func(results.Point) float64 {
	return func(p results.Point) float64 { return float64(2*perRank) * float64(p.Bytes) }
}
