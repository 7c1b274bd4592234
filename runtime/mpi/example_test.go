package mpi_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gobench/gobench/runtime/layout"
	"github.com/gobench/gobench/runtime/mpi"
	"github.com/gobench/gobench/runtime/mpitest"
)

// onRanks stands for mpi.Main under `gobench run -n ranks`.
func onRanks(ranks int, body func(world *mpi.Comm) error) {
	if err := mpitest.Try(ranks, time.Minute, body); err != nil {
		fmt.Println(err)
	}
}

func ExampleMain() {
	mpi.Main(func(world *mpi.Comm) error {
		fmt.Println("rank", world.Rank(), "of", world.Size())
		return nil
	})
	// Output: rank 0 of 1
}

func ExampleSend() {
	onRanks(2, func(world *mpi.Comm) error {
		if world.Rank() == 0 {
			return mpi.Send(world, []float64{1.5, 2.5}, 1, 7)
		}
		buf := make([]float64, 10)
		status, err := mpi.Recv(world, buf, mpi.AnySource, mpi.AnyTag)
		fmt.Println(buf[:status.Count], "from rank", status.Source, "with tag", status.Tag)
		return err
	})
	// Output: [1.5 2.5] from rank 0 with tag 7
}

func ExampleIrecv() {
	onRanks(3, func(world *mpi.Comm) error {
		left, right := (world.Rank()+2)%3, (world.Rank()+1)%3
		own, halo := []int{10 * world.Rank()}, make([]int, 2)
		err := mpi.WaitAll(
			mpi.Irecv(world, halo[:1], left, 0), mpi.Irecv(world, halo[1:], right, 0),
			mpi.Isend(world, own, left, 0), mpi.Isend(world, own, right, 0),
		)
		if world.Rank() == 0 {
			fmt.Println(halo)
		}
		return err
	})
	// Output: [20 10]
}

func ExampleSendrecv() {
	onRanks(2, func(world *mpi.Comm) error {
		matrix := []int{1, 2, 3, 4, 5, 6} // 3 rows of 2
		column, other := make([]int, 3), 1-world.Rank()
		_, err := mpi.Sendrecv(world, column, other, 0, matrix[1:], other, 0, mpi.From(layout.Strided(3, 1, 2, nil)))
		if world.Rank() == 0 {
			fmt.Println(column)
		}
		return err
	})
	// Output: [2 4 6]
}

func ExampleRecvAppend() {
	onRanks(2, func(world *mpi.Comm) error {
		if world.Rank() == 0 {
			return mpi.Send(world, []byte("of any length"), 1, 0)
		}
		text, _, err := mpi.RecvAppend[byte](world, nil, 0, 0)
		fmt.Println(string(text))
		return err
	})
	// Output: of any length
}

func ExampleRecvInit() {
	onRanks(2, func(world *mpi.Comm) error {
		step := make([]int, 1)
		transfer, err := mpi.SendInit(world, step, 1, 0)
		if world.Rank() == 1 {
			transfer, err = mpi.RecvInit(world, step, 0, 0)
		}
		for i := 0; i < 3 && err == nil; i++ {
			step[0] = i * i * (1 - world.Rank())
			if _, err = transfer.Start().Wait(); world.Rank() == 1 {
				fmt.Print(step)
			}
		}
		return err
	})
	// Output: [0][1][4]
}

func ExampleComm_WithContext() {
	onRanks(1, func(world *mpi.Comm) error {
		ctx, cancel := context.WithTimeout(context.Background(), time.Millisecond)
		defer cancel()
		_, err := mpi.Recv(world.WithContext(ctx), make([]int, 1), 0, 5)
		fmt.Println(err)
		fmt.Println(errors.Is(err, context.DeadlineExceeded))
		return nil
	})
	// Output:
	// Recv on rank 0, peer 0, tag 5: context deadline exceeded
	// true
}

func ExampleComm_Split() {
	onRanks(5, func(world *mpi.Comm) error {
		half, err := world.Split(world.Rank()%2, world.Rank())
		if err != nil {
			return err
		}
		if world.Rank() == 4 {
			fmt.Println("rank", half.Rank(), "of", half.Size())
		}
		return half.Free()
	})
	// Output: rank 2 of 3
}
