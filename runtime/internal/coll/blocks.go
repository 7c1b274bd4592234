package coll

import (
	"cmp"
	"slices"

	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/plan"
	"github.com/gobench/gobench/runtime/internal/shape"
)

// Blocks has the fields of the public type of that name. Checking fills in missing Offsets.
type Blocks struct{ Counts, Offsets []int }

// checkBlocks checks that there are n blocks, all within the buffer called name, and that those
// of a destination are apart.
func (r *Runner) checkBlocks(b *Blocks, name string, buffer *shape.Buffer, n int) error {
	if len(b.Counts) != n {
		return comm.Invalid("%s has %d counts and needs %d", name, len(b.Counts), n)
	}
	if b.Offsets == nil {
		start, next := len(r.offsets), 0
		for _, count := range b.Counts {
			r.offsets = append(r.offsets, next)
			next += count
		}
		b.Offsets = r.offsets[start:]
	} else if len(b.Offsets) != n {
		return comm.Invalid("%s has %d offsets and needs %d", name, len(b.Offsets), n)
	}
	length, end, ascending := buffer.Len()/buffer.Elem, 0, true
	for i, count := range b.Counts {
		if count == 0 {
			continue
		}
		offset := b.Offsets[i]
		if count < 0 || offset < 0 || count > length-offset {
			return comm.Invalid("block %d, of %d elements from %d on, is not within the %d of %s", i, count, offset, length, name)
		}
		ascending, end = ascending && offset >= end, offset+count
	}
	if ascending || name != "dst" {
		return nil
	}
	return r.checkApart(b)
}

func (r *Runner) checkApart(b *Blocks) error {
	r.order = r.order[:0]
	for i, count := range b.Counts {
		if count > 0 {
			r.order = append(r.order, i)
		}
	}
	slices.SortFunc(r.order, func(i, j int) int { return cmp.Compare(b.Offsets[i], b.Offsets[j]) })
	for at, next := range r.order[1:] {
		if i := r.order[at]; b.Offsets[i]+b.Counts[i] > b.Offsets[next] {
			return comm.Invalid("blocks %d and %d of dst overlap", i, next)
		}
	}
	return nil
}

// checkOwnBlock checks a call in which whole, called name, has a block for each rank, and part
// is the length of this rank's.
func (r *Runner) checkOwnBlock(k *Call, name string, b *Blocks, whole, part *shape.Buffer) error {
	if err := r.checkBlocks(b, name, whole, r.size); err != nil {
		return err
	}
	if k.length = part.Len(); k.length != b.Counts[r.rank]*part.Elem {
		return comm.Invalid("this rank's block of %s has %d elements, and the other buffer has %d",
			name, b.Counts[r.rank], k.length/part.Elem)
	}
	if k.Collective.SharesSize() {
		for _, count := range b.Counts {
			k.size += count
		}
		k.size = k.size * part.Elem / r.size
	}
	return k.checkOverlap(whole.Data, part.Data, b.Offsets[r.rank]*part.Elem)
}

func (r *Runner) checkAlltoallv(k *Call) error {
	if err := r.checkBlocks(&k.Send, "src", &k.Src, r.size); err != nil {
		return err
	}
	if err := r.checkBlocks(&k.Recv, "dst", &k.Dst, r.size); err != nil {
		return err
	}
	if sent, received := k.Send.Counts[r.rank], k.Recv.Counts[r.rank]; sent != received {
		return comm.Invalid("this rank's block has %d elements in src and %d in dst", sent, received)
	}
	if k.overlaps() && (!slices.Equal(k.Send.Counts, k.Recv.Counts) || !slices.Equal(k.Send.Offsets, k.Recv.Offsets)) {
		return errOverlap
	}
	return k.checkOverlap(k.Dst.Data, k.Src.Data, 0)
}

// division returns checked blocks as a plan takes them, given the count of the fixed-count forms.
func (b *Blocks) division(count int) plan.Blocks {
	if b.Offsets == nil {
		return plan.Equal(count)
	}
	return plan.Listed(b.Counts, b.Offsets)
}
