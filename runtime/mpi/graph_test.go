package mpi_test

import (
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/gobench/gobench/runtime/internal/testjob"
	"github.com/gobench/gobench/runtime/mpi"
	"github.com/gobench/gobench/runtime/mpitest"
)

func TestBothFormsGiveTheSameRandomGraph(t *testing.T) {
	const ranks = 6
	testjob.Each(t, ranks, func(world *mpi.Comm) error {
		for seed := range uint64(10) {
			r := rand.New(rand.NewPCG(seed, 0))
			var mine []mpi.Edge
			var want [ranks]mpi.Adjacency
			for namer := range ranks {
				for range oneOf(r, 0, 2, 150) {
					e := mpi.Edge{From: r.IntN(ranks), To: r.IntN(ranks - 1), Weight: r.IntN(100)}
					if namer == world.Rank() {
						mine = append(mine, e)
					}
					from, to := &want[e.From], &want[e.To]
					from.Destinations, from.DestinationWeights = append(from.Destinations, e.To), append(from.DestinationWeights, e.Weight)
					to.Sources, to.SourceWeights = append(to.Sources, e.From), append(to.SourceWeights, e.Weight)
				}
			}
			named, namedErr := world.CreateGraphFromEdges(mine)
			adjacent, adjacentErr := world.CreateGraph(want[world.Rank()])
			if err := errors.Join(namedErr, adjacentErr); err != nil {
				return err
			}
			for _, graph := range []*mpi.Comm{named, adjacent} {
				got, ok := graph.Neighbors()
				// Both ends know an edge's weight, so sending it shows that repeated edges pair up.
				weights := make([]int, len(got.Sources))
				if err := errors.Join(
					printsAs("neighbours", []any{got, ok, graph.Cart() == nil}, []any{want[world.Rank()], true, true}),
					mpi.NeighborAlltoall(graph, weights, got.DestinationWeights),
					printsAs("weights sent along the edges", weights, got.SourceWeights),
				); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func TestGraphKeepsItsOwnLists(t *testing.T) {
	mpitest.Run(t, 1, func(world *mpi.Comm) error {
		self := []int{0}
		graph, err := world.CreateGraph(mpi.Adjacency{Sources: self, Destinations: self})
		if err != nil {
			return err
		}
		first, _ := graph.Neighbors()
		self[0], first.Sources[0] = 7, 8
		second, _ := graph.Neighbors()
		_, worldIsGraph := world.Neighbors()
		return printsAs("neighbours", []any{second, worldIsGraph}, "[{[0] [0] [] []} false]")
	})
}

func TestOneRanksBadGraphFailsOnEveryRank(t *testing.T) {
	mpitest.Run(t, 3, func(world *mpi.Comm) error {
		var faults []error
		check := func(err error, cause string) {
			if world.Rank() != 1 {
				cause = "rank 1 were refused"
			}
			faults = append(faults, refusedFor(err, cause))
		}
		for _, c := range []struct {
			bad   mpi.Adjacency
			cause string
		}{
			{mpi.Adjacency{Destinations: []int{3}}, "destination 3"},
			{mpi.Adjacency{Sources: []int{0}, SourceWeights: []int{1, 2}}, "2 weights for 1 sources"},
			{mpi.Adjacency{Sources: []int{0}, SourceWeights: []int{-1}}, "negative"},
			{mpi.Adjacency{Sources: []int{2}}, "rank 2 is listed 1 times as a source, but lists this rank 0 times"},
		} {
			_, err := world.CreateGraph([]mpi.Adjacency{{}, c.bad, {}}[world.Rank()])
			check(err, c.cause)
		}
		_, err := world.CreateGraphFromEdges([][]mpi.Edge{{{From: 0, To: 2}}, {{From: -5}}, nil}[world.Rank()])
		check(err, "source -5")
		return errors.Join(append(faults, mpi.Barrier(world))...)
	})
}
