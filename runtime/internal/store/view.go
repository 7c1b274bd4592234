package store

import (
	"errors"
	"fmt"

	"github.com/gobench/gobench/runtime/internal/shape"
)

// MaxOffset is where every view ends. It leaves room for sums of offsets.
const MaxOffset = 1 << 62

// View is the bytes of a file that one rank sees, as one sequence. It is immutable.
type View struct {
	start, elem int
	tiles       *shape.Shape // the pattern, repeated up to MaxOffset
	grain       int          // bytes in the average piece
}

// NewView returns the view that repeats a pattern of elem-byte elements from the byte offset
// start on. A nil pattern selects every element.
func NewView(start, elem int, pattern *shape.Shape) (*View, error) {
	if pattern == nil {
		pattern = shape.Element()
	}
	if err := pattern.Err(); err != nil {
		return nil, err
	}
	if start < 0 || start > MaxOffset {
		return nil, fmt.Errorf("the displacement %d is not from 0 to 2^62", start)
	}
	room := (MaxOffset-start)/elem - pattern.Span()
	switch {
	case room < 0:
		return nil, errors.New("the layout reaches past the file offset 2^62")
	case !pattern.Ascending():
		return nil, errors.New("the offsets of a view's layout must rise")
	case !shape.Contiguous(2, pattern).Ascending():
		return nil, errors.New("the layout's extent is so short that its repeats run into each other")
	}
	v := &View{start, elem, shape.Contiguous(room/max(1, pattern.Extent())+1, pattern), MaxOffset}
	if _, dense := v.tiles.Dense(); !dense {
		pieces := 0
		pattern.Runs(elem, 0, pattern.Size()*elem, func(r shape.Run) bool {
			pieces += r.Count
			return true
		})
		v.grain = pattern.Size() * elem / max(1, pieces)
	}
	return v, v.tiles.Err()
}

// Elem returns the bytes in one element of the view.
func (v *View) Elem() int { return v.elem }

// Len returns how many bytes the view selects.
func (v *View) Len() int { return v.tiles.Size() * v.elem }

// Before returns how many of the view's bytes lie below a file offset.
func (v *View) Before(offset int) int { return v.tiles.Before(v.elem, offset-v.start) }

// Offset returns where in the file the view's byte number at lies.
func (v *View) Offset(at int) (offset int) {
	v.tiles.Runs(v.elem, at, 1, func(r shape.Run) bool {
		offset = v.start + r.Offset
		return false
	})
	return offset
}
