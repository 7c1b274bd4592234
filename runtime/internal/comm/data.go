package comm

import (
	"fmt"
	"unsafe"

	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/shape"
)

// ErrElement is the error for an element type that cannot be sent.
var ErrElement = fmt.Errorf("%w: elements must have a size, and hold no pointers, strings, slices, maps or interfaces", engine.ErrType)

// SizeOf returns the size of an element, or 0 if its type cannot be sent.
func SizeOf[T any]() int {
	var element *T
	if _, ok := kernel.TypeOf[T](); ok {
		return int(unsafe.Sizeof(*element))
	}
	return 0
}

// Erase returns the memory of a slice. Elem is zero if the element type cannot be sent. The result
// is too large for registers, so the shortest paths build theirs in place.
func Erase[T any](s []T) shape.Buffer { return shape.Buffer{Data: kernel.Bytes(s), Elem: SizeOf[T]()} }

// LaySource applies a layout, which may be nil, to an erased slice that will be read.
func LaySource(b *shape.Buffer, s *shape.Shape) error {
	if b.Elem == 0 {
		return ErrElement
	}
	if s == nil {
		return nil
	}
	laid, err := shape.Lay(b.Data, s, b.Elem)
	if err != nil {
		return Invalid("%w", err)
	}
	*b = laid
	return nil
}

// LayDestination applies a layout, which may be nil, to an erased slice that will be written.
func LayDestination(b *shape.Buffer, s *shape.Shape) error {
	if err := LaySource(b, s); err != nil {
		return err
	}
	return CheckDestination(s)
}

// CheckDestination refuses a layout that would write an element twice.
func CheckDestination(s *shape.Shape) error {
	if s != nil && s.Overlaps() {
		return Invalid("a destination's layout selects an element twice")
	}
	return nil
}
