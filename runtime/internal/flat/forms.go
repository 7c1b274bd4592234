package flat

import (
	"context"
	"math/bits"

	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/plan"
)

// Every form is one pattern: some ranks post either their block or a block for each other rank,
// and some ranks collect or reduce what is meant for them. With p ranks and blocks of n bytes,
// where α is the transfer of a cache line, β a copy and γ a reduction, all for a rank at its busiest:
//
//	Barrier                       α(p-1), on one line
//	Bcast                         α + βn, pipelined
//	Scatter, Gather               α + βnp
//	Allgather                     α + βn(p+1)
//	Alltoall                      α + βn(2p-1)
//	Reduce                        α + γn(p-1)
//	ReduceScatter                 α + (β+γ)n(p-1)
//	Allreduce, short              α + βn + γn(p-1)
//	Allreduce, long               2α + (2β+γ)n, as a ReduceScatter and an Allgather
//
// They need all ranks on one host. Reductions go from rank 0 upwards, so any operation will do,
// and the bits of a result depend on neither the length nor the rank.

const (
	// A step moves this much of a block, by default: less on a core of one's own, so that writer
	// and reader overlap, and more where each step costs a switch of processes.
	ownCoreSegment, crowdedSegment = 16 << 10, 128 << 10
	longestCell                    = 512 << 10
	// longAllreduce is how many bytes a rank must save for a second round to pay.
	longAllreduce, longCrowdedAllreduce = 4 << 10, 32 << 10

	everyone = -1
)

// Call is a checked collective on plain buffers. One that a rank has no use for is empty.
type Call struct {
	Collective plan.Collective
	Root       int
	Dst, Src   []byte
	// Length is the bytes in the vector or in one block, and Elem those in an element.
	Length, Elem int
	Combine      kernel.Func
	// Segment is how many bytes of a block one step moves, or 0 for the default.
	Segment int
}

// exchange is a call as a pattern.
type exchange struct {
	*Call
	writer, reader int  // a rank, or everyone
	personal       bool // Src has a block for each rank
	signed         uint64
}

// signature tells apart calls that must not meet.
func (x *exchange) signature(segment int) uint64 {
	return bits.RotateLeft64(uint64(x.Length), 40) ^ uint64(segment)<<18 ^ uint64(x.Root)<<5 ^ uint64(x.Collective)
}

func (x *exchange) writes(rank int) bool {
	return x.writer == rank || x.writer == everyone && x.reader != rank
}

// Run carries out a call. After an error the ranks are out of step, and the board is of no more use.
func (b *Board) Run(ctx context.Context, call *Call) error {
	if b.channel.Revoked() {
		return engine.ErrRevoked
	}
	var x exchange
	x.Call, x.writer, x.reader = call, everyone, everyone
	switch call.Collective {
	case plan.Barrier:
		return b.Barrier(ctx)
	case plan.Bcast:
		x.writer = call.Root
	case plan.Scatter:
		x.writer, x.personal = call.Root, true
	case plan.Gather, plan.Reduce:
		x.reader = call.Root
	case plan.Alltoall, plan.ReduceScatter:
		x.personal = true
	case plan.Allreduce:
		if saved := call.Length * (b.size - 2); saved >= longCrowdedAllreduce*b.size || saved >= longAllreduce && !b.crowded {
			return b.allreduceInBlocks(ctx, call)
		}
	}
	if n := call.Length; n <= inlineSize && b.size > 1 && (!x.personal || n*(b.size-1) <= inlineSize) {
		return b.short(ctx, &x)
	}
	return b.exchange(ctx, &x)
}

// Barrier is Run for that collective.
func (b *Board) Barrier(ctx context.Context) error {
	if b.channel.Revoked() {
		return engine.ErrRevoked
	}
	b.meetings++
	return b.channel.Meet(ctx, &b.heads[0].arrivals.Uint64, b.meetings)
}

func (b *Board) allreduceInBlocks(ctx context.Context, call *Call) error {
	part := *call
	part.Length = (call.Length/call.Elem + b.size - 1) / b.size * call.Elem
	own := clip(call.Dst, b.rank*part.Length, part.Length)
	part.Dst = own
	if err := b.exchange(ctx, &exchange{Call: &part, writer: everyone, reader: everyone, personal: true}); err != nil {
		return err
	}
	part.Dst, part.Src, part.Combine = call.Dst, own, nil
	return b.exchange(ctx, &exchange{Call: &part, writer: everyone, reader: everyone})
}

// clip returns n bytes from at on, or as many as there are: a vector's last blocks may be short.
func clip(buffer []byte, at, n int) []byte {
	return buffer[min(at, len(buffer)):min(at+n, len(buffer))]
}

func (b *Board) exchange(ctx context.Context, x *exchange) error {
	blocks := 1
	if x.personal {
		blocks = b.size - 1
	}
	segment := x.Length
	if x.Length*blocks > ownCoreSegment || x.Segment > 0 {
		segment = b.segment(x, blocks)
	}
	x.signed = x.signature(segment)
	writes := x.writes(b.rank)
	if writes {
		if err := b.provide(ctx, segment*blocks); err != nil {
			return err
		}
	}
	// A root's own block waits for nobody, so it is copied when nobody waits for the root.
	if x.reader == b.rank && x.Combine == nil {
		keep(x.Dst[b.rank*x.Length:][:x.Length], x.Src)
	}
	// Posting runs a step ahead of reading, so that a cell is there by the time it is wanted.
	for at := 0; at < x.Length+segment; at += segment {
		var err error
		switch {
		case at >= x.Length:
		case writes:
			err = b.post(ctx, x, at, min(segment, x.Length-at), blocks)
		default:
			err = b.skip(ctx)
		}
		if err == nil && at > 0 {
			err = b.take(ctx, x, at-segment, min(segment, x.Length-at+segment), blocks)
		}
		if err != nil {
			return err
		}
	}
	if x.writer == b.rank && x.personal {
		keep(x.Dst, x.Src[b.rank*x.Length:][:x.Length])
	}
	return nil
}

func (b *Board) segment(x *exchange, blocks int) int {
	segment := x.Segment
	if segment == 0 {
		if segment = ownCoreSegment; b.crowded {
			segment = crowdedSegment
		}
	}
	segment = min(segment, longestCell/max(blocks, 1), x.Length)
	return max(segment-segment%x.Elem, x.Elem)
}

// place is where the part for reader lies in a personal cell, which has none for its writer.
func place(writer, reader int) int {
	if reader > writer {
		return reader - 1
	}
	return reader
}

func (b *Board) post(ctx context.Context, x *exchange, at, n, blocks int) error {
	s, cell, err := b.claim(ctx, n*blocks)
	if err != nil {
		return err
	}
	if x.personal {
		for reader := range b.size {
			if reader != b.rank {
				kernel.Copy(cell[place(b.rank, reader)*n:], clip(x.Src, reader*x.Length+at, n))
			}
		}
	} else {
		kernel.Copy(cell, clip(x.Src, at, n))
	}
	b.publish(s, cell, x.signed)
	b.wake(x)
	return nil
}

func (b *Board) wake(x *exchange) {
	switch {
	case b.crowded && x.writer == everyone && !b.othersPosted(x.reader):
		// A reader needs every cell, so only the last writer wakes it.
	case x.reader == everyone:
		b.channel.RingAll()
	default:
		b.channel.Ring(x.reader)
	}
}

// take does this rank's reading in one step.
func (b *Board) take(ctx context.Context, x *exchange, at, n, blocks int) (err error) {
	own := at
	if x.personal {
		own += b.rank * x.Length
	}
	switch {
	case x.reader != everyone && x.reader != b.rank, x.writer == b.rank:
	case x.Combine != nil:
		err = b.reduce(ctx, x, clip(x.Dst, at, n), clip(x.Src, own, n), n, blocks)
	case x.writer != everyone:
		err = b.collect(ctx, x, x.writer, x.Dst[at:][:n], n, blocks)
	default:
		if x.reader == everyone {
			keep(clip(x.Dst, b.rank*x.Length+at, n), clip(x.Src, own, n))
		}
		for i, writer := 1, b.rank; i < b.size && err == nil; i++ {
			if writer++; writer == b.size {
				writer = 0
			}
			err = b.collect(ctx, x, writer, clip(x.Dst, writer*x.Length+at, n), n, blocks)
		}
	}
	if err == nil {
		b.finish()
	}
	return err
}

// keep copies this rank's own part, unless that is in place or not wanted.
func keep(dst, src []byte) {
	if len(dst) > 0 && &dst[0] != &src[0] {
		kernel.Copy(dst, src)
	}
}

// part returns what a writer posted for this rank in the current step.
func (b *Board) part(ctx context.Context, x *exchange, writer, n, blocks int) ([]byte, error) {
	cell, err := b.read(ctx, writer, n*blocks, x.signed)
	if err == nil && x.personal {
		cell = cell[place(writer, b.rank)*n:][:n]
	}
	return cell, err
}

func (b *Board) collect(ctx context.Context, x *exchange, writer int, dst []byte, n, blocks int) error {
	part, err := b.part(ctx, x, writer, n, blocks)
	kernel.Copy(dst, part)
	return err
}

func (b *Board) reduce(ctx context.Context, x *exchange, dst, own []byte, n, blocks int) error {
	if b.rank > 1 && len(dst) > 0 && &dst[0] == &own[0] { // dst is written before own has its turn
		saved := engine.Borrow(len(own))
		defer saved.Return()
		kernel.Copy(saved.Bytes, own)
		own = saved.Bytes
	}
	var sum []byte
	for writer := range b.size {
		operand := own
		if writer != b.rank {
			var err error
			if operand, err = b.part(ctx, x, writer, n, blocks); err != nil {
				return err
			}
		}
		if writer > 0 && len(dst) > 0 {
			x.Combine(dst, sum, operand)
			operand = dst
		}
		sum = operand
	}
	keep(dst, sum)
	return nil
}
