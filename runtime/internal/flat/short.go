package flat

import (
	"context"

	"github.com/gobench/gobench/runtime/internal/kernel"
)

// short is exchange for a call whose cell fits its slot. Such a call costs little more than the
// functions that it passes through, so here is one step with none of them.
func (b *Board) short(ctx context.Context, x *exchange) error {
	step, n, rank := b.posted+1, x.Length, b.rank
	if step-b.allFinished > slotCount {
		if err := b.awaitFinished(ctx, step-slotCount); err != nil {
			return err
		}
	}
	index, signature, own := step%slotCount, x.signature(n), x.Src
	if x.personal && len(own) > 0 {
		own = own[rank*n:][:n]
	}
	b.starts[index], b.posted = b.position, step
	if x.writes(rank) {
		s := &b.own.slots[index]
		if cell := s.inline(); x.personal {
			copy(cell[copy(cell, x.Src[:rank*n]):], x.Src[(rank+1)*n:])
		} else {
			kernel.CopyShort(cell, own)
		}
		s.signature = signature
		kernel.Publish64(&s.step, step)
		b.wake(x)
	}
	first, last := 0, b.size-1
	switch {
	case x.reader != everyone && x.reader != rank:
		last = -1
	case x.writer != everyone:
		first, last = x.writer, x.writer
	}
	var sum []byte
	for writer := first; writer <= last; writer++ {
		part := own
		if writer != rank {
			s := &b.heads[writer].slots[index]
			if s.step.Load() < step {
				if err := b.channel.AwaitCount(ctx, &s.step, step); err != nil {
					return err
				}
			}
			if s.signature != signature {
				return errMismatch
			}
			if part = s.inline()[:n]; x.personal {
				part = s.inline()[place(writer, rank)*n:][:n]
			}
		}
		switch {
		case x.Combine == nil && first < last:
			kernel.CopyShort(x.Dst[writer*n:], part)
		case len(x.Dst) == 0: // the root of a Bcast
		case x.Combine == nil:
			kernel.CopyShort(x.Dst, part)
		case writer == 0:
			sum = part
		case writer == last: // only now is Dst written, as it may be own
			x.Combine(x.Dst, sum, part)
		default:
			partial := kernel.Bytes(b.partial[:])[:n]
			x.Combine(partial, sum, part)
			sum = partial
		}
	}
	b.finish()
	return nil
}
