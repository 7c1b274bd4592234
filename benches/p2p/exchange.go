package p2p

import (
	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/runtime/mpi"
)

// bufferedMessages is room for a rank that runs ahead of its neighbours by a
// step or two, with two messages in each.
const bufferedMessages = 8

// shift is a message to one neighbour and a message from the other.
type shift struct {
	out, in       []byte
	to, from, tag int
}

// ring returns this rank's two shifts: to the right and to the left. A step, which does both, is one operation.
func ring(b *harness.B) []shift {
	ranks := b.World.Size()
	left, right := (b.Rank+ranks-1)%ranks, (b.Rank+1)%ranks
	shifts := []shift{{to: right, from: left, tag: 0}, {to: left, from: right, tag: 1}}
	for i := range shifts {
		s := &shifts[i]
		s.out, s.in = harness.Data[byte](2*b.Rank+s.tag).Buffer(b, b.Bytes), harness.Buffer[byte](b, b.Bytes)
		harness.Data[byte](2*s.from+s.tag).Expect(b, s.in)
	}
	b.Volume = len(shifts) * b.Bytes
	return shifts
}

func exchangeOrdered(b *harness.B) {
	shifts, sendsFirst := ring(b), b.Rank%2 == 0
	b.Measure(func() {
		for b.Loop() {
			for _, s := range shifts {
				if sendsFirst {
					harness.Check(mpi.Send(b.World, s.out, s.to, s.tag))
				}
				harness.Must(mpi.Recv(b.World, s.in, s.from, s.tag))
				if !sendsFirst {
					harness.Check(mpi.Send(b.World, s.out, s.to, s.tag))
				}
			}
		}
	})
}

func exchangeSendrecv(b *harness.B) {
	shifts := ring(b)
	b.Measure(func() {
		for b.Loop() {
			for _, s := range shifts {
				harness.Must(mpi.Sendrecv(b.World, s.in, s.from, s.tag, s.out, s.to, s.tag))
			}
		}
	})
}

func exchangeBuffered(b *harness.B) {
	shifts := ring(b)
	harness.Check(mpi.SetSendBuffer(b.World, bufferedMessages*(b.Bytes+mpi.BufferOverhead)))
	b.Cleanup(func() error { return mpi.SetSendBuffer(b.World, 0) })
	b.Measure(func() {
		for b.Loop() {
			for _, s := range shifts {
				harness.Check(mpi.Bsend(b.World, s.out, s.to, s.tag))
			}
			for _, s := range shifts {
				harness.Must(mpi.Recv(b.World, s.in, s.from, s.tag))
			}
		}
	})
}

func exchangeNonblocking(b *harness.B) {
	shifts, requests := ring(b), make([]mpi.Request, 4)
	b.Measure(func() {
		for b.Loop() {
			post(b.World, shifts, requests)
			harness.Check(mpi.WaitAll(requests...))
		}
	})
}

func overlap(b *harness.B) {
	shifts, requests := ring(b), make([]mpi.Request, 4)
	b.MeasureOverlap(func() { post(b.World, shifts, requests) }, func() { harness.Check(mpi.WaitAll(requests...)) })
}

// post starts the receive and the send of every shift.
func post(world *mpi.Comm, shifts []shift, requests []mpi.Request) {
	for i, s := range shifts {
		requests[i] = mpi.Irecv(world, s.in, s.from, s.tag)
	}
	for i, s := range shifts {
		requests[len(shifts)+i] = mpi.Isend(world, s.out, s.to, s.tag)
	}
}
