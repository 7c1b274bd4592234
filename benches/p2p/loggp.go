package p2p

import (
	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/runtime/mpi"
)

// burst is enough messages to dwarf a clock reading, and too few to fill a queue.
const burst = 16

// logGPBenches measure the parameters of the models, beside latency and echo.
func logGPBenches() []harness.Bench {
	return messaging(
		harness.Bench{Name: "swap", Doc: "both ranks send and receive one message at once", Run: swap, Sizes: latencySizes},
		harness.Bench{Name: "gap", Doc: "LogGP's g and G: a message in an endless stream", Run: gap, Sizes: latencySizes},
		harness.Bench{Name: "send_overhead", Doc: "LogP's o: the time in Send, in a short burst", Run: sendOverhead,
			Sizes: oneWord, FixedSize: true},
		harness.Bench{Name: "recv_overhead", Doc: "LogP's o: the time in Recv, once the message has come", Run: recvOverhead,
			Sizes: oneWord, FixedSize: true})
}

func swap(b *harness.B) {
	p := pairUp[byte](b, 1)
	if p == nil {
		return
	}
	p.swaps(b, b.Bytes)
	out, in, requests := [][]byte{p.out}, [][]byte{p.in}, make([]mpi.Request, 2)
	b.Volume = 2 * b.Bytes
	b.Measure(func() {
		for b.Loop() {
			stream(p, out, in, requests)
		}
	})
}

// oneWayPair returns a pair whose leader only sends, and a function that passes so many messages.
func oneWayPair(b *harness.B, messages int) (p *pair[byte], pass func()) {
	if p = pairUp[byte](b, 1); p == nil {
		return nil, nil
	}
	b.Operations = messages
	if p.leads {
		p.sends(b, b.Bytes)
		return p, func() {
			for range messages {
				harness.Check(mpi.Send(p.world, p.out, p.peer, p.tag))
			}
		}
	}
	p.receives(b, b.Bytes)
	return p, func() {
		for range messages {
			harness.Must(mpi.Recv(p.world, p.in, p.peer, p.tag))
		}
	}
}

func gap(b *harness.B) {
	if p, pass := oneWayPair(b, 1); p != nil {
		b.Measure(func() {
			for b.Loop() {
				pass()
			}
		})
	}
}

func sendOverhead(b *harness.B) { overhead(b, true) }
func recvOverhead(b *harness.B) { overhead(b, false) }

// overhead times one end of a burst. The receiver asks for the burst, and then stays out
// of the library until all of it must have come, so that neither end waits for the other.
func overhead(b *harness.B, ofSender bool) {
	if b.Rank > 1 {
		b.Time(b.Idle) // every rank takes part in each pass
	}
	p, pass := oneWayPair(b, burst)
	if p == nil {
		return
	}
	roundTrip := b.Time(func() {
		for b.Loop() {
			reply(p)
			pass()
		}
	})
	prepare := func() {
		if reply(p); !p.leads {
			harness.Compute(roundTrip + roundTrip/2)
		}
	}
	whole := func() {
		prepare()
		pass()
	}
	b.Measure(func() {
		for b.Loop() {
			if p.leads == ofSender {
				b.Untimed(prepare)
				pass()
			} else {
				b.Untimed(whole)
			}
		}
	})
}
