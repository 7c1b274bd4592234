package mpi

import (
	"cmp"
	"slices"

	"github.com/gobench/gobench/runtime/internal/comm"
)

// Adjacency is one rank's part of a directed graph. The neighbourhood collectives receive a block
// from each source and send one to each destination, in these orders. A rank may be listed many
// times, and may list itself.
type Adjacency struct {
	Sources, Destinations []int
	// The weights are nil, or one for each neighbour, and none is negative. The runtime keeps them
	// for the program and does not act on them.
	SourceWeights, DestinationWeights []int
}

// Edge is a directed edge between two ranks. Its weight may not be negative.
type Edge struct{ From, To, Weight int }

// CreateGraph returns a communicator of the same ranks, in which each has the neighbours that it
// gives. It is collective. A rank must list another as a source as often as that one lists it as
// a destination; otherwise the call fails on all ranks.
func (c *Comm) CreateGraph(neighbors Adjacency) (*Comm, error) {
	const op = "CreateGraph"
	fault := cmp.Or(
		c.checkNeighbors("source", neighbors.Sources, neighbors.SourceWeights),
		c.checkNeighbors("destination", neighbors.Destinations, neighbors.DestinationWeights))
	if err := c.agree(op, fault, nil); err != nil {
		return nil, err
	}
	listed, arriving := c.tally(neighbors.Sources), make([]int, c.Size())
	if err := Alltoall(c, arriving, c.tally(neighbors.Destinations)); err != nil {
		return nil, err
	}
	for rank := range listed {
		if listed[rank] != arriving[rank] {
			fault = comm.Invalid("rank %d is listed %d times as a source, but lists this rank %d times as a destination",
				rank, listed[rank], arriving[rank])
			break
		}
	}
	if err := c.agree(op, fault, nil); err != nil {
		return nil, err
	}
	return c.withNeighbors(neighbors.clone())
}

// CreateGraphFromEdges is [Comm.CreateGraph] for a graph of which any rank may name any edge.
// An edge named twice is there twice. Each rank's neighbours are in the order of the ranks that
// named their edges, and then in the order of naming; [Comm.Neighbors] returns them.
func (c *Comm) CreateGraphFromEdges(edges []Edge) (*Comm, error) {
	var fault error
	for _, e := range edges {
		fault = cmp.Or(fault, comm.CheckRank("source", e.From, c.Size()), comm.CheckRank("destination", e.To, c.Size()), checkWeight(e.Weight))
	}
	if err := c.agree("CreateGraphFromEdges", fault, nil); err != nil {
		return nil, err
	}
	edges, err := c.deliverEdges(edges)
	if err != nil {
		return nil, err
	}
	var a Adjacency
	for _, e := range edges {
		if e.To == c.Rank() {
			a.Sources, a.SourceWeights = append(a.Sources, e.From), append(a.SourceWeights, e.Weight)
		}
		if e.From == c.Rank() {
			a.Destinations, a.DestinationWeights = append(a.Destinations, e.To), append(a.DestinationWeights, e.Weight)
		}
	}
	return c.withNeighbors(a)
}

// deliverEdges sends each edge to the ranks at its ends, and returns those that touch this rank.
func (c *Comm) deliverEdges(edges []Edge) ([]Edge, error) {
	outgoing, counts := make([][]Edge, c.Size()), make([]int, c.Size())
	for _, e := range edges {
		for _, end := range slices.Compact([]int{e.From, e.To}) {
			outgoing[end] = append(outgoing[end], e)
			counts[end]++
		}
	}
	arriving := make([]int, c.Size())
	if err := Alltoall(c, arriving, counts); err != nil {
		return nil, err
	}
	total := 0
	for _, count := range arriving {
		total += count
	}
	incoming := make([]Edge, total)
	return incoming, Alltoallv(c, incoming, Blocks{Counts: arriving}, slices.Concat(outgoing...), Blocks{Counts: counts})
}

// Neighbors returns this rank's neighbours, and whether the communicator is a graph or a grid.
// On a grid both lists hold the lower and then the upper neighbour in each dimension, with
// [NullRank] beyond an edge.
func (c *Comm) Neighbors() (neighbors Adjacency, ok bool) {
	topology := c.state().Topology
	if topology == nil {
		return Adjacency{}, false
	}
	neighbors, _ = topology.Detail.(Adjacency) // a grid has no weights
	neighbors.Sources, neighbors.Destinations = topology.Sources, topology.Destinations
	return neighbors.clone(), true
}

func (c *Comm) withNeighbors(a Adjacency) (*Comm, error) {
	graph, err := c.Dup()
	if err != nil {
		return nil, err
	}
	graph.state().Topology = &comm.Topology{Sources: a.Sources, Destinations: a.Destinations, Detail: a}
	return graph, nil
}

func (a Adjacency) clone() Adjacency {
	return Adjacency{slices.Clone(a.Sources), slices.Clone(a.Destinations), slices.Clone(a.SourceWeights), slices.Clone(a.DestinationWeights)}
}

func (c *Comm) checkNeighbors(role string, ranks, weights []int) (fault error) {
	if weights != nil && len(weights) != len(ranks) {
		return comm.Invalid("%d weights for %d %ss", len(weights), len(ranks), role)
	}
	for _, rank := range ranks {
		fault = cmp.Or(fault, comm.CheckRank(role, rank, c.Size()))
	}
	for _, weight := range weights {
		fault = cmp.Or(fault, checkWeight(weight))
	}
	return fault
}

func checkWeight(weight int) error {
	if weight < 0 {
		return comm.Invalid("a weight is negative (%d)", weight)
	}
	return nil
}

// tally returns how often each rank is listed.
func (c *Comm) tally(ranks []int) []int {
	counts := make([]int, c.Size())
	for _, rank := range ranks {
		counts[rank]++
	}
	return counts
}
