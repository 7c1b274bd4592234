// Checkpoint saves a 2-D grid from one number of ranks, and restores it on another:
//
//	gobench run -n 4 ./checkpoint save grid.bin
//	gobench run -n 3 ./checkpoint restore grid.bin
//
// The file holds a header and then the whole grid in row-major order, whoever wrote it.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/gobench/gobench/runtime/layout"
	"github.com/gobench/gobench/runtime/mpi"
	"github.com/gobench/gobench/runtime/mpiio"
)

const (
	rows, columns = 600, 1000
	version       = 1
	headerBytes   = 3 * 8
)

var header = [3]int64{version, rows, columns}

func main() {
	mpi.Main(func(world *mpi.Comm) error {
		actions := map[string]func(*mpi.Comm, string) error{"save": save, "restore": restore}
		if len(os.Args) != 3 || actions[os.Args[1]] == nil {
			return errors.New("usage: checkpoint save|restore FILE")
		}
		err := actions[os.Args[1]](world, os.Args[2])
		if err == nil && world.Rank() == 0 {
			fmt.Printf("%sd %d x %d cells on %d ranks\n", os.Args[1], rows, columns, world.Size())
		}
		return err
	})
}

func save(world *mpi.Comm, path string) error {
	t, err := newTile(world)
	if err != nil {
		return err
	}
	t.each(func(cell *float64, value float64) { *cell = value })
	f, err := mpiio.Open(world, path, mpiio.ReadWrite|mpiio.Create|mpiio.Truncate, mpiio.Hints{})
	if err != nil {
		return err
	}
	if world.Rank() == 0 {
		if err := mpiio.WriteAt(f, header[:], 0); err != nil {
			return err
		}
	}
	if err := mpiio.SetView[float64](f, headerBytes, t.inFile()); err != nil {
		return err
	}
	return errors.Join(mpiio.WriteAll(f, t.cells, mpi.From(t.inMemory())), f.Sync(), f.Close())
}

func restore(world *mpi.Comm, path string) error {
	t, err := newTile(world)
	if err != nil {
		return err
	}
	f, err := mpiio.Open(world, path, mpiio.ReadOnly, mpiio.Hints{})
	if err != nil {
		return err
	}
	var found [3]int64
	if _, err := mpiio.ReadAtAll(f, found[:], 0); err != nil {
		return err
	}
	if found != header {
		return fmt.Errorf("%s has the version, rows and columns %v, not %v", path, found, header)
	}
	if err := mpiio.SetView[float64](f, headerBytes, t.inFile()); err != nil {
		return err
	}
	n, err := mpiio.ReadAll(f, t.cells, mpi.Into(t.inMemory()))
	if err := errors.Join(err, f.Close()); err != nil {
		return err
	}
	if n < t.height*t.width {
		return fmt.Errorf("%s is cut short", path)
	}
	t.each(func(cell *float64, value float64) {
		if *cell != value {
			err = fmt.Errorf("cell %v holds %v", value, *cell)
		}
	})
	return err
}

// tile is one rank's part of the grid, with a border of one cell as a stencil would keep.
type tile struct {
	top, left, height, width int
	cells                    []float64
}

func newTile(world *mpi.Comm) (tile, error) {
	dims, err := mpi.BalancedDims(world.Size(), 0, 0)
	if err != nil {
		return tile{}, err
	}
	row, column := world.Rank()/dims[1], world.Rank()%dims[1]
	t := tile{top: row * rows / dims[0], left: column * columns / dims[1]}
	t.height, t.width = (row+1)*rows/dims[0]-t.top, (column+1)*columns/dims[1]-t.left
	t.cells = make([]float64, (t.height+2)*(t.width+2))
	return t, nil
}

func (t tile) inFile() *layout.Layout {
	return layout.Subarray([]int{rows, columns}, []int{t.height, t.width}, []int{t.top, t.left}, nil)
}

func (t tile) inMemory() *layout.Layout {
	return layout.Subarray([]int{t.height + 2, t.width + 2}, []int{t.height, t.width}, []int{1, 1}, nil)
}

// each visits the tile's own cells, each with its number in the whole grid.
func (t tile) each(visit func(cell *float64, value float64)) {
	for y := range t.height {
		for x := range t.width {
			visit(&t.cells[(y+1)*(t.width+2)+x+1], float64((t.top+y)*columns+t.left+x))
		}
	}
}
