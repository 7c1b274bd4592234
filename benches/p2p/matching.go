package p2p

import (
	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/runtime/mpi"
)

// half posts one side of a one-byte message.
type half func(world *mpi.Comm, buf []byte, peer, tag int, opts ...mpi.Option) mpi.Request

func matchPosted(b *harness.B)     { pastQueue(b, true) }
func matchUnexpected(b *harness.B) { pastQueue(b, false) }

// pastQueue times ping-pong while, on both ranks, Depth messages with other tags
// are half posted: their receives alone, or their sends alone.
func pastQueue(b *harness.B, receivesFirst bool) {
	p := pairUp[byte](b, 1)
	if p == nil {
		return
	}
	p.swaps(b, b.Bytes)
	queued := *p
	queued.tag++
	queued.swaps(b, b.Depth)

	requests := make([]mpi.Request, 0, 2*b.Depth)
	poster := func(post half, buf []byte) func() {
		return func() {
			for i := range buf {
				requests = append(requests, post(b.World, buf[i:i+1], p.peer, queued.tag+i))
			}
		}
	}
	before, after := poster(mpi.Isend[byte], queued.out), poster(mpi.Irecv[byte], queued.in)
	if receivesFirst {
		before, after = after, before
	}
	b.Measure(func() {
		requests = requests[:0]
		before()
		p.pingPongs(b)
		after()
		harness.Check(mpi.WaitAll(requests...))
	})
}
