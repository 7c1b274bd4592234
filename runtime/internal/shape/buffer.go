package shape

import (
	"sync"

	"github.com/gobench/gobench/runtime/internal/kernel"
)

// Buffer is memory seen through a shape, as a sequence of packed bytes.
// A position in that sequence may be on any byte boundary, and the range of
// every call must lie within Len.
type Buffer struct {
	Data  []byte
	Shape *Shape // nil: all of Data
	Elem  int    // bytes in an element
}

// Lay checks that data is long enough for s, which may be nil, and returns the
// two as a Buffer. A dense shape comes back as a plain subslice.
func Lay(data []byte, s *Shape, elem int) (Buffer, error) {
	if s == nil {
		return Buffer{Data: data, Elem: elem}, nil
	}
	if err := s.fits(len(data), elem); err != nil {
		return Buffer{}, err
	}
	if offset, ok := s.Dense(); ok {
		return Buffer{Data: data[offset*elem : s.Span()*elem], Elem: elem}, nil
	}
	return Buffer{Data: data, Shape: s, Elem: elem}, nil
}

// Len returns the number of packed bytes.
func (b *Buffer) Len() int {
	if b.Shape == nil {
		return len(b.Data)
	}
	return b.Shape.Size() * b.Elem
}

// ReadAt fills dst with the packed bytes from position at on.
func (b *Buffer) ReadAt(dst []byte, at int) {
	if b.Shape != nil || len(dst) > longPiece {
		b.read(dst, at)
	} else {
		copy(dst, b.Data[at:])
	}
}

// WriteAt stores src as the packed bytes from position at on.
func (b *Buffer) WriteAt(src []byte, at int) {
	if b.Shape != nil || len(src) > longPiece {
		b.write(src, at)
	} else {
		copy(b.Data[at:], src)
	}
}

// read and write are apart from ReadAt and WriteAt so that those can be inlined.
func (b *Buffer) read(dst []byte, at int) {
	if b.Shape == nil {
		kernel.Copy(dst, b.Data[at:])
		return
	}
	b.transfer(pack, dst, at, len(dst))
}

func (b *Buffer) write(src []byte, at int) {
	if b.Shape == nil {
		kernel.Copy(b.Data[at:], src)
		return
	}
	b.transfer(unpack, src, at, len(src))
}

func (b *Buffer) transfer(act action, other []byte, at, n int) {
	w := walker{action: act, elem: b.Elem, data: b.Data[b.base():], other: other}
	w.walk(b.Shape.root, 0, at, n)
}

// base returns the offset in Data of the shape's tree.
func (b *Buffer) base() int { return b.Shape.first * b.Elem }

// longPieces reports whether the average piece is worth a call of its own.
func (b *Buffer) longPieces() bool { return b.Len()/longPiece >= b.Shape.root.pieces }

// longRuns reports whether the average strided run is worth a call of its own.
func (b *Buffer) longRuns() bool { return b.Len()/longPiece >= b.Shape.root.runs }

// eachPiece calls f with each piece of packed bytes [at, at+n) and its position after at.
func (b *Buffer) eachPiece(at, n int, f func(piece []byte, done int)) {
	done := 0
	b.Shape.root.eachPiece(b.Elem, b.base(), at, n, func(offset, length int) {
		f(b.Data[offset:offset+length], done)
		done += length
	})
}

// scratchBytes of packed data stay in the first-level cache between gathering and scattering.
const scratchBytes = 4 << 10

var scratchPool = sync.Pool{New: func() any { return new([scratchBytes]byte) }}

// Combine sets the packed bytes from position at on to themselves op src.
// Both at and len(src) are whole elements, and f never sees part of one.
func (b *Buffer) Combine(f kernel.Func, src []byte, at int) {
	switch {
	case len(src) == 0:
	case b.Shape == nil:
		dst := b.Data[at : at+len(src)]
		f(dst, dst, src)
	case b.longPieces():
		b.eachPiece(at, len(src), func(piece []byte, done int) { f(piece, piece, src[done:done+len(piece)]) })
	default:
		scratch := scratchPool.Get().(*[scratchBytes]byte)
		for step := scratchBytes - scratchBytes%b.Elem; len(src) > 0; {
			block := scratch[:min(step, len(src))]
			b.ReadAt(block, at)
			f(block, block, src[:len(block)])
			b.WriteAt(block, at)
			src, at = src[len(block):], at+len(block)
		}
		scratchPool.Put(scratch)
	}
}

// Copy copies packed bytes [at, at+n) from src to dst. The bytes read and those written must be distinct.
func Copy(dst, src *Buffer, at, n int) {
	switch {
	case n == 0:
	case src.Shape == nil:
		dst.WriteAt(src.Data[at:at+n], at)
	case dst.Shape == nil:
		src.ReadAt(dst.Data[at:at+n], at)
	case dst.Elem == src.Elem && alike(dst.Shape.root, src.Shape.root):
		src.transfer(mirror, dst.Data[dst.base():], at, n)
	case sameGrain(dst, src) && dst.longRuns() && src.longRuns():
		copyRuns(dst, src, at, n)
	case dst.longPieces():
		dst.eachPiece(at, n, func(piece []byte, done int) { src.ReadAt(piece, at+done) })
	case src.longPieces():
		src.eachPiece(at, n, func(piece []byte, done int) { dst.WriteAt(piece, at+done) })
	default:
		scratch := scratchPool.Get().(*[scratchBytes]byte)
		for end := at + n; at < end; at += scratchBytes {
			block := scratch[:min(scratchBytes, end-at)]
			src.ReadAt(block, at)
			dst.WriteAt(block, at)
		}
		scratchPool.Put(scratch)
	}
}

func sameGrain(a, b *Buffer) bool {
	return a.Shape.root.grain != 0 && a.Shape.root.grain*a.Elem == b.Shape.root.grain*b.Elem
}

// copyRuns copies between buffers whose pieces all have one length, and so pair off.
func copyRuns(dst, src *Buffer, at, n int) {
	dst.Shape.root.eachRun(dst.Elem, dst.base(), at, n, func(to Run) bool {
		length := to.Len * to.Count
		src.Shape.root.eachRun(src.Elem, src.base(), at, length, func(from Run) bool {
			kernel.CopyStrided(dst.Data[to.Offset:], to.Stride, src.Data[from.Offset:], from.Stride, from.Len, from.Count)
			to.Offset += from.Count * to.Stride
			return true
		})
		at += length
		return true
	})
}

// Set is *b = *other. A wide load of fields that were just stored one by one must wait for all
// earlier stores, some of which may be on their way to another core.
func (b *Buffer) Set(other *Buffer) { b.Data, b.Shape, b.Elem = other.Data, other.Shape, other.Elem }
