package mpi_test

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gobench/gobench/runtime/mpi"
	"github.com/gobench/gobench/runtime/mpitest"
)

// printsAs compares values by their text, so that nil and empty lists are the same.
func printsAs(what string, got, want any) error {
	if fmt.Sprint(got) != fmt.Sprint(want) {
		return fmt.Errorf("%s: %v, want %v", what, got, want)
	}
	return nil
}

func refusedFor(err error, cause string) error {
	if !errors.Is(err, mpi.ErrArgument) || !strings.Contains(err.Error(), cause) {
		return errors.Join(fmt.Errorf("want an invalid argument with %q", cause), err)
	}
	return nil
}

func TestCartGeometry(t *testing.T) {
	// Two open planes of three periodic rows of two open columns.
	at := func(x, y, z int) int {
		if x < 0 || x > 1 || z < 0 || z > 1 {
			return mpi.NullRank
		}
		return x*6 + (y+30)%3*2 + z
	}
	mpitest.Run(t, 13, func(world *mpi.Comm) error {
		cart, err := world.CreateCart([]int{2, 3, 2}, []bool{false, true, false})
		if err != nil || world.Rank() == 12 {
			return cmp.Or(err, printsAs("the spare rank's grid is nil", cart == nil, true))
		}
		x, y, z := world.Rank()/6, world.Rank()/2%3, world.Rank()%2
		neighbors, _ := cart.Neighbors()
		around := []int{at(x-1, y, z), at(x+1, y, z), at(x, y-1, z), at(x, y+1, z), at(x, y, z-1), at(x, y, z+1)}
		coords, err := cart.CoordsOf(9)
		faults := []error{
			err, printsAs("coordinates", [][]int{cart.Coords(), coords}, [][]int{{x, y, z}, {1, 1, 1}}),
			printsAs("neighbours", neighbors, mpi.Adjacency{Sources: around, Destinations: around}),
		}
		heard := slices.Repeat([]int{mpi.NullRank}, len(around))
		faults = append(faults, mpi.NeighborAllgather(cart.Comm, heard, []int{cart.Rank()}), printsAs("heard from", heard, around))
		for d := -7; d <= 7; d++ {
			for dim, want := range [][]int{{at(x-d, y, z), at(x+d, y, z)}, {at(x, y-d, z), at(x, y+d, z)}, {at(x, y, z-d), at(x, y, z+d)}} {
				from, to, err := cart.Shift(dim, d)
				faults = append(faults, err, printsAs(fmt.Sprint("shift ", dim, d), []int{from, to}, want))
			}
			rank, err := cart.RankAt(x+d%2, y+d, z)
			faults = append(faults, err, printsAs("rank", rank, at(x+d%2, y+d, z)))
		}
		for dim, want := range [][]int{{mpi.NullRank, mpi.NullRank}, {at(x, y+2, z), at(x, y-2, z)}} {
			from, to, err := cart.Shift(dim, math.MinInt)
			faults = append(faults, err, printsAs("the longest shift", []int{from, to}, want))
		}
		return errors.Join(faults...)
	})
}

func TestSubGrids(t *testing.T) {
	mpitest.Run(t, 12, func(world *mpi.Comm) error {
		cart, err := world.CreateCart([]int{2, 3, 2}, []bool{true, false, false})
		if err != nil {
			return err
		}
		plane, planeErr := cart.Sub(true, false, true)
		point, pointErr := cart.Sub(false, false, false)
		dup, dupErr := cart.Dup()
		split, splitErr := cart.Split(0, 0)
		if err := cmp.Or(planeErr, pointErr, dupErr, splitErr); err != nil {
			return err
		}
		members, at := make([]int, 4), cart.Coords()
		return errors.Join(
			mpi.Allgather(plane.Comm, members, []int{world.Rank()}),
			printsAs("members", members, []int{2 * at[1], 2*at[1] + 1, 2*at[1] + 6, 2*at[1] + 7}),
			printsAs("plane", []any{plane.Dims(), plane.Periodic(), plane.Coords()}, []any{"[2 2] [true false]", []int{at[0], at[2]}}),
			printsAs("point", []any{point.Size(), point.Dims()}, "[1 []]"),
			printsAs("duplicate", dup.Cart().Coords(), at),
			printsAs("no grid", split.Cart() == nil && world.Cart() == nil, true))
	})
}

func TestBadGridsFailOnEveryRank(t *testing.T) {
	mpitest.Run(t, 4, func(world *mpi.Comm) error {
		create := func(dims []int, periodic ...bool) error {
			_, err := world.CreateCart(dims, periodic)
			return err
		}
		cart, err := world.CreateCart([]int{2, 2}, nil)
		if err != nil {
			return err
		}
		_, coordsErr := cart.CoordsOf(4)
		_, rankErr := cart.RankAt(1)
		_, _, shiftErr := cart.Shift(2, 1)
		_, shortErr := cart.Sub(true)
		_, mixedErr := cart.Sub(true, world.Rank() == 1)
		lone := "rank 0 were refused"
		if world.Rank() == 0 {
			lone = "dimension 0 has length 0"
		}
		return errors.Join(
			refusedFor(create([]int{math.MaxInt, 2}), "more than the 4 ranks"),
			refusedFor(create([]int{2, 3}), "more than the 4 ranks"),
			refusedFor(create([]int{2, 2}, true), "1 periodic flags for 2 dimensions"),
			refusedFor(create([]int{world.Rank()}), lone),
			refusedFor(create([]int{4}, world.Rank() == 3), "differ"),
			refusedFor(coordsErr, "rank 4"), refusedFor(rankErr, "1 coordinates"), refusedFor(shiftErr, "no dimension 2"),
			refusedFor(shortErr, "1 choices"), refusedFor(mixedErr, "differ"),
			mpi.Barrier(world))
	})
}
