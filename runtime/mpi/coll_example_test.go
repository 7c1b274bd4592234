package mpi_test

import (
	"fmt"

	"github.com/gobench/gobench/runtime/mpi"
)

// Every rank learns the least value and which rank has it.
func ExampleAllreduce() {
	mpi.Main(func(world *mpi.Comm) error {
		best := []mpi.Loc[float64]{{Value: 1 / float64(world.Rank()+1), Index: world.Rank()}}
		if err := mpi.Allreduce(world, best, best, mpi.MinLoc); err != nil {
			return err
		}
		fmt.Println("rank", best[0].Index, "has", best[0].Value)
		return nil
	})
}

// Rank i contributes i+1 elements.
func ExampleAllgatherv() {
	mpi.Main(func(world *mpi.Comm) error {
		mine := make([]float64, world.Rank()+1)
		counts := make([]int, world.Size())
		if err := mpi.Allgather(world, counts, []int{len(mine)}); err != nil {
			return err
		}
		total := 0
		for _, count := range counts {
			total += count
		}
		return mpi.Allgatherv(world, make([]float64, total), mpi.Blocks{Counts: counts}, mine)
	})
}

func ExampleProfile_Explain() {
	profile := mpi.Profile{Rules: []mpi.Rule{
		{Collective: "allreduce", Bytes: mpi.Range{Min: 64 << 10}, Algorithm: "ring"},
	}}
	choice, err := profile.Explain(mpi.Case{Collective: "allreduce", Bytes: 1 << 20}, 8, false)
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(choice.Algorithm)
	fmt.Println(choice.Reason)
	// Output:
	// ring
	// the profile's rule "allreduce bytes=64KiB- algorithm=ring" is the first to cover 8 ranks with a core each and 1048576 bytes
}
