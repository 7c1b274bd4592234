package mpi_test

import (
	"fmt"
	"time"

	"github.com/gobench/gobench/runtime/mpi"
	"github.com/gobench/gobench/runtime/mpitest"
)

func ExampleBalancedDims() {
	fmt.Println(mpi.BalancedDims(72, 0, 0))
	fmt.Println(mpi.BalancedDims(72, 0, 2, 0))
	// Output:
	// [9 8] <nil>
	// [6 2 6] <nil>
}

// Six ranks form a torus, and each passes its number along its row.
func ExampleComm_CreateCart() {
	err := mpitest.Try(6, time.Minute, func(world *mpi.Comm) error {
		torus, err := world.CreateCart([]int{2, 3}, []bool{true, true})
		if err != nil {
			return err
		}
		from, to, err := torus.Shift(1, 1)
		if err != nil {
			return err
		}
		value := []int{torus.Rank()}
		_, err = mpi.SendrecvReplace(torus.Comm, value, from, 0, to, 0)
		if torus.Rank() == 3 {
			fmt.Println("the rank at", torus.Coords(), "got", value)
		}
		return err
	})
	fmt.Println(err)
	// Output:
	// the rank at [1 0] got [5]
	// <nil>
}

// Each rank knows only whom it sends to, and learns whom it receives from.
func ExampleComm_CreateGraphFromEdges() {
	err := mpitest.Try(4, time.Minute, func(world *mpi.Comm) error {
		graph, err := world.CreateGraphFromEdges([]mpi.Edge{{From: world.Rank(), To: world.Rank() / 2}})
		if err != nil {
			return err
		}
		if neighbors, _ := graph.Neighbors(); graph.Rank() == 1 {
			fmt.Println("from", neighbors.Sources, "to", neighbors.Destinations)
		}
		return nil
	})
	fmt.Println(err)
	// Output:
	// from [2 3] to [0]
	// <nil>
}
