package store

import (
	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/shape"
)

// stageBytes of packed data stay in the second-level cache between a layout and the file.
const stageBytes = 128 << 10

// Range is the file offsets from Start up to, but without, End.
type Range struct{ Start, End int }

// Len returns the number of bytes in the range.
func (r Range) Len() int { return r.End - r.Start }

// Union returns the shortest range that holds both. An empty range adds nothing.
func (r Range) Union(other Range) Range {
	switch {
	case r.Len() == 0:
		return other
	case other.Len() == 0:
		return r
	}
	return Range{min(r.Start, other.Start), max(r.End, other.End)}
}

// Transfer pairs Len bytes of a view, from its byte number At on, with packed bytes of memory.
type Transfer struct {
	View    *View
	At, Len int
	Memory  shape.Buffer
	Write   bool
	skipped int // packed bytes of Memory that come before the transfer
}

// Bounds returns the range from the transfer's first byte to its last.
func (t *Transfer) Bounds() Range {
	if t.Len == 0 {
		return Range{}
	}
	return Range{t.View.Offset(t.At), t.View.Offset(t.At+t.Len-1) + 1}
}

// Pieces estimates how many contiguous pieces of the file the transfer has.
func (t *Transfer) Pieces() int { return (t.Len + t.View.grain - 1) / t.View.grain }

// Runs reports the transfer's pieces of the file, with offsets from base, until yield returns false.
func (t *Transfer) Runs(base int, yield func(shape.Run) bool) {
	t.View.tiles.Runs(t.View.elem, t.At, t.Len, func(r shape.Run) bool {
		r.Offset += t.View.start - base
		return yield(r)
	})
}

// CutBelow removes the part of the transfer that lies below a file offset, and returns it.
func (t *Transfer) CutBelow(offset int) Transfer { return t.cut(t.below(offset)) }

func (t *Transfer) below(offset int) int { return min(t.Len, max(0, t.View.Before(offset)-t.At)) }

func (t *Transfer) cut(n int) Transfer {
	head := *t
	head.Len = n
	t.At, t.skipped, t.Len = t.At+n, t.skipped+n, t.Len-n
	return head
}

// Packed returns the transfer's memory in one piece. If the memory has a layout that is the start
// of stage, which a write fills now and a read must give to [Transfer.Unpack] afterwards.
func (t *Transfer) Packed(stage []byte) []byte {
	if t.Memory.Shape == nil {
		return t.Memory.Data[t.skipped:][:t.Len]
	}
	if t.Write {
		t.Memory.ReadAt(stage[:t.Len], t.skipped)
	}
	return stage[:t.Len]
}

// Unpack completes a read into the result of [Transfer.Packed].
func (t *Transfer) Unpack(packed []byte) {
	if t.Memory.Shape != nil && !t.Write {
		t.Memory.WriteAt(packed, t.skipped)
	}
}

// staged hands the transfer to move in parts whose memory has no layout.
func (t Transfer) staged(move func(Transfer) error) error {
	if t.Memory.Shape == nil {
		return move(t)
	}
	stage := engine.Borrow(min(t.Len, stageBytes))
	defer stage.Return()
	for t.Len > 0 {
		part := t.cut(min(t.Len, stageBytes))
		packed := part.Packed(stage.Bytes)
		if err := move(Transfer{View: t.View, At: part.At, Len: part.Len, Memory: shape.Buffer{Data: packed}, Write: t.Write}); err != nil {
			return err
		}
		part.Unpack(packed)
	}
	return nil
}

// copyWith carries out a transfer without a layout on an image of the file from the offset base on.
func (t *Transfer) copyWith(image []byte, base int) {
	packed := t.Packed(nil)
	t.Runs(base, func(r shape.Run) bool {
		packed = CopyRun(image, r, packed, t.Write)
		return true
	})
}

// CopyRun copies between a run of image and the start of packed, and returns the rest of packed.
func CopyRun(image []byte, r shape.Run, packed []byte, toImage bool) []byte {
	if toImage {
		kernel.CopyStrided(image[r.Offset:], r.Stride, packed, r.Len, r.Len, r.Count)
	} else {
		kernel.CopyStrided(packed, r.Len, image[r.Offset:], r.Stride, r.Len, r.Count)
	}
	return packed[r.Len*r.Count:]
}
