package rma_test

import (
	"errors"
	"fmt"
	"time"

	"github.com/gobench/gobench/runtime/mpi"
	"github.com/gobench/gobench/runtime/mpitest"
	"github.com/gobench/gobench/runtime/rma"
)

// Every rank writes its square into rank 0's slice.
func ExampleWindow_Fence() {
	err := mpitest.Try(4, time.Minute, func(world *mpi.Comm) error {
		squares := make([]int, world.Size())
		win, err := rma.Create(world, squares)
		if err != nil {
			return err
		}
		epoch, err := win.Fence()
		if err != nil {
			return err
		}
		if err := epoch.Put([]int{world.Rank() * world.Rank()}, 0, world.Rank()); err != nil {
			return err
		}
		if _, err := win.Fence(); err != nil {
			return err
		}
		if world.Rank() == 0 {
			fmt.Println(squares)
		}
		return win.Free()
	})
	fmt.Println(err)
	// Output:
	// [0 1 4 9]
	// <nil>
}

// All ranks count into one table, which rank 0 holds and every rank can read.
func ExampleEpoch_Add() {
	err := mpitest.Try(3, time.Minute, func(world *mpi.Comm) error {
		length := 0
		if world.Rank() == 0 {
			length = 2
		}
		win, err := rma.AllocateShared[int64](world, length)
		if err != nil {
			return err
		}
		epoch, err := win.LockAll()
		for i := 0; i < 1000 && err == nil; i++ {
			err = epoch.Add(1, 0, i%2)
		}
		if err := errors.Join(err, epoch.Unlock(), mpi.Barrier(world)); err != nil {
			return err
		}
		table, err := win.Shared(0)
		if world.Rank() == 2 {
			fmt.Println(table)
		}
		return errors.Join(err, win.Free())
	})
	fmt.Println(err)
	// Output:
	// [1500 1500]
	// <nil>
}
