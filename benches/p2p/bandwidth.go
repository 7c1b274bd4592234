package p2p

import (
	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/runtime/mpi"
)

const (
	// inFlight is how many messages a stream has under way, each with a buffer of its own.
	inFlight = 64
	replyTag = 1
)

// blocks cuts buf into the buffers of a stream.
func blocks(buf []byte) [][]byte {
	size, cut := len(buf)/inFlight, make([][]byte, inFlight)
	for i := range cut {
		cut[i] = buf[i*size : (i+1)*size]
	}
	return cut
}

// oneWayBlocks returns the leader's buffers to send from, or the other's to receive into.
func oneWayBlocks(b *harness.B, p *pair[byte]) (out, in [][]byte) {
	if p.leads {
		p.sends(b, inFlight*b.Bytes)
		return blocks(p.out), nil
	}
	p.receives(b, inFlight*b.Bytes)
	return nil, blocks(p.in)
}

// stream posts all the receives and all the sends, and waits for them.
func stream(p *pair[byte], out, in [][]byte, requests []mpi.Request) {
	for i, block := range in {
		requests[i] = mpi.Irecv(p.world, block, p.peer, p.tag)
	}
	for i, block := range out {
		requests[len(in)+i] = mpi.Isend(p.world, block, p.peer, p.tag)
	}
	harness.Check(mpi.WaitAll(requests...))
}

// reply tells the leader that its stream has arrived.
func reply(p *pair[byte]) {
	if p.leads {
		harness.Must(mpi.Recv[byte](p.world, nil, p.peer, replyTag))
	} else {
		harness.Check(mpi.Send[byte](p.world, nil, p.peer, replyTag))
	}
}

func bandwidth(b *harness.B)   { pairedBandwidth(b, 1) }
func messageRate(b *harness.B) { pairedBandwidth(b, b.World.Size()/2) }

func pairedBandwidth(b *harness.B, pairs int) {
	p := pairUp[byte](b, pairs)
	if p == nil {
		return
	}
	out, in := oneWayBlocks(b, p)
	requests := make([]mpi.Request, inFlight)
	b.Operations = inFlight * pairs
	b.Measure(func() {
		for b.Loop() {
			stream(p, out, in, requests)
			reply(p)
		}
	})
}

func twoWayBandwidth(b *harness.B) {
	p := pairUp[byte](b, 1)
	if p == nil {
		return
	}
	p.swaps(b, inFlight*b.Bytes)
	out, in, requests := blocks(p.out), blocks(p.in), make([]mpi.Request, 2*inFlight)
	b.Operations = 2 * inFlight
	b.Measure(func() {
		for b.Loop() {
			stream(p, out, in, requests)
		}
	})
}

func persistentBandwidth(b *harness.B) {
	p := pairUp[byte](b, 1)
	if p == nil {
		return
	}
	out, in := oneWayBlocks(b, p)
	var persistent []*mpi.Persistent
	for _, block := range out {
		persistent = append(persistent, harness.Must(mpi.SendInit(b.World, block, p.peer, p.tag)))
	}
	for _, block := range in {
		persistent = append(persistent, harness.Must(mpi.RecvInit(b.World, block, p.peer, p.tag)))
	}
	requests := make([]mpi.Request, inFlight)
	b.Operations = inFlight
	b.Measure(func() {
		for b.Loop() {
			for i, message := range persistent {
				requests[i] = message.Start()
			}
			harness.Check(mpi.WaitAll(requests...))
			reply(p)
		}
	})
}
