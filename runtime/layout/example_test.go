package layout_test

import (
	"fmt"

	"github.com/gobench/gobench/runtime/layout"
)

// A column of a matrix is one element from every row.
func ExampleStrided() {
	matrix := []int{
		11, 12, 13,
		21, 22, 23,
	}
	column := layout.Strided(2, 1, 3, nil)
	packed := make([]int, column.Size())
	_, err := layout.Pack(packed, matrix[1:], column)
	fmt.Println(packed, err)
	// Output: [12 22] <nil>
}

// With an extent of 1, each copy of a column starts one element after the last:
// together they are the transpose.
func ExampleResized() {
	matrix := []int{
		11, 12, 13,
		21, 22, 23,
	}
	column := layout.Resized(1, layout.Strided(2, 1, 3, nil))
	transposed := make([]int, len(matrix))
	_, err := layout.Pack(transposed, matrix, layout.Contiguous(3, column))
	fmt.Println(transposed, err)
	// Output: [11 21 12 22 13 23] <nil>
}

func ExampleIndexed() {
	words := layout.Indexed([]int{3, 2}, []int{7, 0}, nil)
	packed := make([]byte, words.Size())
	_, err := layout.Pack(packed, []byte("go for car"), words)
	fmt.Println(string(packed), err)
	// Output: cargo <nil>
}

// Unpack fills the interior of a 3 x 4 grid and leaves its border alone.
func ExampleSubarray() {
	grid := make([]int, 3*4)
	interior := layout.Subarray([]int{3, 4}, []int{1, 2}, []int{1, 1}, nil)
	_, err := layout.Unpack(grid, []int{7, 8}, interior)
	fmt.Println(grid[:4], grid[4:8], grid[8:], err)
	// Output: [0 0 0 0] [0 7 8 0] [0 0 0 0] <nil>
}

// A header of two elements, padded to four, and then every second element.
func ExampleConcat() {
	header := layout.Resized(4, layout.Contiguous(2, nil))
	record := layout.Concat(header, layout.Strided(3, 1, 2, nil))
	packed := make([]int, record.Size())
	_, err := layout.Pack(packed, []int{0, 1, 2, 3, 4, 5, 6, 7, 8}, record)
	fmt.Println(packed, record.Extent(), err)
	// Output: [0 1 4 6 8] 9 <nil>
}

func ExampleLayout_Err() {
	fmt.Println(layout.Contiguous(4, layout.Strided(2, 1, -3, nil)).Err())
	// Output: layout.Strided: stride is negative (-3)
}
