package mpi_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/testjob"
	"github.com/gobench/gobench/runtime/mpi"
)

func TestNeighborhoodCollectives(t *testing.T) {
	const null, untouched = mpi.NullRank, -1
	// Rank r sends 10r+i to its ith destination. want has what each rank gets from its sources.
	for name, graph := range map[string]struct {
		cartesian                   bool
		sources, destinations, want [][]int
	}{
		"periodic 2 by 1": {true, [][]int{{1, 1, 0, 0}, {0, 0, 1, 1}}, nil, [][]int{{11, 10, 3, 2}, {1, 0, 13, 12}}},
		"open line":       {true, [][]int{{null, 1}, {0, 2}, {1, null}}, nil, [][]int{{untouched, 10}, {1, 20}, {11, untouched}}},
		"repeated edges":  {false, [][]int{{}, {0, 2, 0}, {}, {}}, [][]int{{1, 1}, {}, {1}, {}}, [][]int{{}, {0, 20, 1}, {}, {}}},
	} {
		if graph.destinations == nil {
			graph.destinations = graph.sources
		}
		t.Run(name, func(t *testing.T) {
			testjob.Each(t, len(graph.sources), func(world *mpi.Comm) error {
				rank := world.Rank()
				topology := &comm.Topology{Sources: graph.sources[rank], Destinations: graph.destinations[rank], Cartesian: graph.cartesian}
				(*comm.Comm)(world).State().Topology = topology
				return tryNeighbors(world, topology, graph.want[rank], untouched)
			})
		})
	}
}

func tryNeighbors(world *mpi.Comm, topology *comm.Topology, want []int, untouched int) error {
	const length = 300 // long enough to wait for its receive in the small configurations
	var src, exchanged, gathered []int
	for i := range topology.Destinations {
		src = append(src, slices.Repeat([]int{10*world.Rank() + i}, length)...)
	}
	for i, from := range topology.Sources {
		exchanged = append(exchanged, slices.Repeat(want[i:i+1], length)...)
		gathered = append(gathered, slices.Repeat([]int{max(from, untouched)}, length)...)
	}
	own := slices.Repeat([]int{world.Rank()}, length)
	in := mpi.Blocks{Counts: slices.Repeat([]int{length}, len(topology.Sources))}
	out := mpi.Blocks{Counts: slices.Repeat([]int{length}, len(topology.Destinations))}
	for form := range 3 {
		t := &trial{Comm: world, form: form}
		var dst [4][]int
		for i := range dst {
			dst[i] = slices.Repeat([]int{untouched}, len(gathered))
		}
		if err := errors.Join(
			do2(t, dst[0], own, mpi.NeighborAllgather, mpi.IneighborAllgather, mpi.NeighborAllgatherInit),
			do3(t, dst[1], in, own, mpi.NeighborAllgatherv, mpi.IneighborAllgatherv, mpi.NeighborAllgathervInit),
			do2(t, dst[2], src, mpi.NeighborAlltoall, mpi.IneighborAlltoall, mpi.NeighborAlltoallInit),
			do4(t, dst[3], in, src, out, mpi.NeighborAlltoallv, mpi.IneighborAlltoallv, mpi.NeighborAlltoallvInit),
		); err != nil {
			return err
		}
		for i, want := range [][]int{gathered, gathered, exchanged, exchanged} {
			if !slices.Equal(dst[i], want) {
				return fmt.Errorf("form %d, call %d: got runs of %v", form, i, slices.Compact(dst[i]))
			}
		}
	}
	return nil
}
