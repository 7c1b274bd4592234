package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/gobench/gobench/runtime/mpi"
)

// programName, as the name of the test binary, makes it a user's program.
const programName = "program"

// program checks an Alltoall, and rank 0 prints the transport and each rank's host.
// Given "kill RANK", "quit RANK" or "abort RANK", that rank ends while the others wait.
func program(world *mpi.Comm) error {
	rank, size := world.Rank(), world.Size()
	src, dst, want, hosts := make([]int, size), make([]int, size), make([]int, size), make([]string, size)
	for peer := range size {
		src[peer], want[peer], hosts[peer] = rank*size+peer, peer*size+rank, world.HostName(peer)
	}
	if err := mpi.Alltoall(world, dst, src); err != nil || !slices.Equal(dst, want) {
		return fmt.Errorf("got %v: %w", dst, err)
	}
	if len(os.Args) == 3 && os.Args[2] == strconv.Itoa(rank) {
		switch os.Args[1] {
		case "kill":
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL) // a process may always signal itself
		case "quit":
			os.Exit(0)
		case "abort":
			world.Abort(7)
		}
	}
	if err := mpi.Barrier(world); err != nil || rank != 0 {
		return err
	}
	fmt.Printf("%d ranks over %s on %s.\n", size, world.Transport(), strings.Join(hosts, " "))
	return nil
}
