package store

import (
	"io"

	"golang.org/x/sys/unix"

	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/shape"
)

const (
	// shortPiece is the length below which copying a piece once more beats listing it for the kernel.
	shortPiece = 2 << 10
	// localGap and remoteGap are the longest gaps that cost less to read than another call.
	localGap, remoteGap = 4 << 10, 64 << 10
	// sieveBytes of the file stay in the second-level cache while pieces are picked from them.
	sieveBytes = 256 << 10
	// maxVector and maxCall are the most pieces and bytes that every system takes in one call.
	maxVector, maxCall = 1024, 1 << 30
)

func systemCall(fd int, pieces [][]byte, offset int, write bool) (int, error) {
	if write {
		return unix.Pwritev(fd, pieces, int64(offset))
	}
	return unix.Preadv(fd, pieces, int64(offset))
}

func (s *Store) moveByCalls(t *Transfer) error {
	pieces := t.Pieces()
	switch {
	case !t.Write && pieces > 1 && t.Len/pieces < shortPiece && (t.Bounds().Len()-t.Len)/pieces <= s.longestGap():
		return t.staged(s.sieve)
	case t.Memory.Shape != nil && firstPiece(&t.Memory) < shortPiece:
		return t.staged(s.moveVectored)
	}
	return s.moveVectored(*t)
}

func (s *Store) longestGap() int {
	if s.Kind == Local {
		return localGap
	}
	return remoteGap
}

func firstPiece(b *shape.Buffer) (length int) {
	b.Shape.Runs(b.Elem, 0, min(b.Len(), shortPiece), func(r shape.Run) bool {
		length = r.Len
		return false
	})
	return length
}

// sieve reads stretches of the file whole, and picks the pieces from them.
func (s *Store) sieve(t Transfer) error {
	stretch := engine.Borrow(sieveBytes)
	defer stretch.Return()
	for t.Len > 0 {
		part := t.CutBelow(t.View.Offset(t.At) + sieveBytes)
		bounds := part.Bounds()
		s.vector.begin(false, 0)
		s.vector.add(stretch.Bytes[:bounds.Len()], bounds.Start)
		if err := s.vector.finish(); err != nil {
			return err
		}
		part.copyWith(stretch.Bytes, bounds.Start)
	}
	return nil
}

// moveVectored has the kernel copy each piece straight to or from its place in memory.
func (s *Store) moveVectored(t Transfer) error {
	v, at := &s.vector, t.skipped
	v.begin(t.Write, s.longestGap())
	t.Runs(0, func(r shape.Run) bool {
		for i := 0; i < r.Count && v.err == nil; i++ {
			v.addPacked(&t.Memory, at, r.Len, r.Offset+i*r.Stride)
			at += r.Len
		}
		return v.err == nil
	})
	return v.finish()
}

// vector collects pieces of memory that follow each other in the file into one system call.
type vector struct {
	store      *Store
	write      bool
	longestGap int // that a read passes over
	pieces     [][]byte
	covers     Range
	discard    []byte // where gaps are read to
	err        error
}

func (v *vector) begin(write bool, longestGap int) {
	v.write, v.longestGap, v.err = write, longestGap, nil
}

// addPacked adds the packed bytes [at, at+n) of memory, which belong at a file offset.
func (v *vector) addPacked(memory *shape.Buffer, at, n, offset int) {
	if memory.Shape == nil {
		v.add(memory.Data[at:at+n], offset)
		return
	}
	memory.Shape.Runs(memory.Elem, at, n, func(r shape.Run) bool {
		for i := range r.Count {
			v.add(memory.Data[r.Offset+i*r.Stride:][:r.Len], offset)
			offset += r.Len
		}
		return v.err == nil
	})
}

func (v *vector) add(piece []byte, offset int) {
	for ; len(piece) > maxCall; piece, offset = piece[maxCall:], offset+maxCall {
		v.add(piece[:maxCall], offset)
	}
	gap, end := offset-v.covers.End, offset+len(piece)
	full := len(v.pieces)+2 > maxVector || end-v.covers.Start > maxCall
	switch {
	case len(v.pieces) == 0 || full || gap > 0 && (v.write || gap > v.longestGap):
		v.flush()
		v.covers.Start = offset
	case gap > 0:
		if len(v.discard) < gap {
			v.discard = make([]byte, v.longestGap)
		}
		v.pieces = append(v.pieces, v.discard[:gap])
	}
	v.pieces, v.covers.End = append(v.pieces, piece), end
}

func (v *vector) finish() error {
	v.flush()
	if v.write {
		return v.store.failed("write", v.err)
	}
	return v.store.failed("read", v.err)
}

func (v *vector) flush() {
	for left, offset := v.pieces, v.covers.Start; len(left) > 0 && v.err == nil; {
		var n int
		v.err = uninterrupted(func() (err error) {
			n, err = v.store.Call(v.store.fd, left, offset, v.write)
			return err
		})
		switch {
		case v.err != nil:
		case n > 0:
			left, offset = skip(left, n), offset+n
		case v.write:
			v.err = io.ErrShortWrite
		default:
			v.err = ErrShrunk
		}
	}
	clear(v.pieces) // or they would keep the caller's memory alive
	v.pieces = v.pieces[:0]
}

// skip drops the first n bytes of pieces.
func skip(pieces [][]byte, n int) [][]byte {
	for len(pieces) > 0 && n >= len(pieces[0]) {
		n, pieces = n-len(pieces[0]), pieces[1:]
	}
	if n > 0 {
		pieces[0] = pieces[0][n:]
	}
	return pieces
}
