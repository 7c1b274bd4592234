package layout

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/shape"
)

// Pack copies the elements of src that l selects to the start of dst, and returns
// their number. A nil layout selects all of src. The slices must not share memory.
func Pack[T any](dst, src []T, l *Layout) (int, error) {
	buffer, size, err := lay(src, len(dst), l)
	if err != nil {
		return 0, fmt.Errorf("layout.Pack: %w", err)
	}
	buffer.ReadAt(kernel.Bytes(dst[:size]), 0)
	return size, nil
}

// Unpack copies elements from the start of src to the places in dst that l
// selects, and returns their number. The rest of dst is untouched. A nil layout
// selects all of dst. The slices must not share memory, and l may not select an
// element twice.
func Unpack[T any](dst, src []T, l *Layout) (int, error) {
	buffer, size, err := lay(dst, len(src), l)
	if err != nil {
		return 0, fmt.Errorf("layout.Unpack: %w", err)
	}
	if l != nil && l.shape().Overlaps() {
		return 0, errors.New("layout.Unpack: the layout may select an element twice, so it cannot be a destination")
	}
	buffer.WriteAt(kernel.Bytes(src[:size]), 0)
	return size, nil
}

// lay checks both sides of a transfer, and returns the laid-out side and its size in elements.
func lay[T any](data []T, packedLen int, l *Layout) (shape.Buffer, int, error) {
	elem := reflect.TypeFor[T]()
	if _, ok := kernel.TypeOf[T](); !ok {
		return shape.Buffer{}, 0, fmt.Errorf("element type %v holds pointers or has no size", elem)
	}
	size := len(data)
	if l != nil {
		size = l.Size()
	}
	buffer, err := shape.Lay(kernel.Bytes(data), l.shape(), int(elem.Size()))
	if err == nil && packedLen < size {
		err = fmt.Errorf("layout selects %d elements, but the packed slice has %d", size, packedLen)
	}
	return buffer, size, err
}
