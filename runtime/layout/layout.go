// Package layout describes data that is not contiguous: a column of a matrix,
// the face of a grid, a list of particles. It does the job of MPI's derived
// datatypes.
//
// A Layout is an ordered list of offsets into a slice, counted in elements, so
// one Layout serves slices of any pointer-free type. Messages, windows and files
// take layouts directly, and [Pack] and [Unpack] apply them in memory.
//
// Layouts nest. Each constructor arranges copies of an inner layout, called of;
// nil means a single element. As in MPI, block lengths, strides and offsets
// count extents of that inner layout, and [Resized] changes the extent.
//
// Constructors return no error, so that calls can nest. A layout built from bad
// arguments carries the error, which [Layout.Err] and every use report. Layouts
// are immutable and safe for concurrent use, and need no commit and no free.
package layout

import "github.com/gobench/gobench/runtime/internal/shape"

// Layout is an ordered selection of the elements of a slice. The zero Layout selects nothing.
type Layout shape.Shape

func (l *Layout) shape() *shape.Shape { return (*shape.Shape)(l) }

// Element returns the layout of a single element. Its size and extent are 1.
func Element() *Layout { return (*Layout)(shape.Element()) }

// Contiguous returns count copies of a layout, each one extent after the last.
// It is MPI_Type_contiguous.
func Contiguous(count int, of *Layout) *Layout {
	return (*Layout)(shape.Contiguous(count, of.shape()))
}

// Strided returns count blocks of blockLen copies of a layout. The starts of the
// blocks are stride extents apart, and the extent of the result ends with the
// last block. It is MPI_Type_vector, without negative strides.
func Strided(count, blockLen, stride int, of *Layout) *Layout {
	return (*Layout)(shape.Strided(count, blockLen, stride, of.shape()))
}

// Indexed returns blocks of blockLens[i] copies of a layout that start offsets[i]
// extents in. They are selected in the order given, which need not be ascending.
// The extent of the result reaches from the start of the lowest block to the end
// of the highest; empty blocks do not count. It is MPI_Type_indexed, without
// negative offsets. The slices are not kept.
func Indexed(blockLens, offsets []int, of *Layout) *Layout {
	return (*Layout)(shape.Indexed(blockLens, offsets, of.shape()))
}

// Subarray returns the box of subsizes, with its corner at starts, within an
// array of the given sizes whose last dimension varies fastest. Its extent is the
// whole array. It is MPI_Type_create_subarray with MPI_ORDER_C.
func Subarray(sizes, subsizes, starts []int, of *Layout) *Layout {
	return (*Layout)(shape.Subarray(sizes, subsizes, starts, of.shape()))
}

// Resized returns the same selection with another extent, in elements. A longer
// extent leaves gaps between copies, and a shorter one interleaves them.
// It is MPI_Type_create_resized.
func Resized(extent int, of *Layout) *Layout {
	return (*Layout)(shape.Resized(extent, of.shape()))
}

// Concat returns the parts in order, each placed after the extents of those
// before it. Its extent is the sum of theirs. With [Resized] to place the parts,
// it does the job of MPI_Type_create_struct.
func Concat(parts ...*Layout) *Layout {
	shapes := make([]*shape.Shape, len(parts))
	for i, part := range parts {
		shapes[i] = part.shape()
	}
	return (*Layout)(shape.Concat(shapes...))
}

// Size returns the number of elements selected.
func (l *Layout) Size() int { return l.shape().Size() }

// Extent returns the distance, in elements, from one copy of the layout to the next.
func (l *Layout) Extent() int { return l.shape().Extent() }

// Span returns the length that a slice needs: the highest offset plus one.
func (l *Layout) Span() int { return l.shape().Span() }

// Err returns what was wrong with the arguments of the layout, or of one within it.
// A layout with an error has a size, extent and span of 0.
func (l *Layout) Err() error { return l.shape().Err() }
