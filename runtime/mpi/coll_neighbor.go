package mpi

import (
	"github.com/gobench/gobench/runtime/internal/coll"
	"github.com/gobench/gobench/runtime/internal/plan"
)

// NeighborAllgather sends src to every destination in the communicator's topology, and fills block
// i of dst from its ith source. On a grid the neighbours are the lower and then the upper one of
// each dimension, and the block of [NullRank] is left alone. No neighbourhood collective works in
// place.
func NeighborAllgather[T any](c *Comm, dst, src []T, opts ...Option) error {
	return c.runCollective("NeighborAllgather", moving(&call{Collective: plan.NeighborAllgather}, dst, src), opts)
}

// IneighborAllgather starts a [NeighborAllgather].
func IneighborAllgather[T any](c *Comm, dst, src []T, opts ...Option) Request {
	return c.startCollective("IneighborAllgather", moving(&call{Collective: plan.NeighborAllgather}, dst, src), opts)
}

// NeighborAllgatherInit returns a persistent [NeighborAllgather].
func NeighborAllgatherInit[T any](c *Comm, dst, src []T, opts ...Option) (*Persistent, error) {
	return c.initCollective("NeighborAllgatherInit", moving(&call{Collective: plan.NeighborAllgather}, dst, src), opts)
}

// NeighborAllgatherv is [NeighborAllgather] with blocks of any length and position.
func NeighborAllgatherv[T any](c *Comm, dst []T, blocks Blocks, src []T, opts ...Option) error {
	k := moving(&call{Collective: plan.NeighborAllgatherv, Recv: coll.Blocks(blocks)}, dst, src)
	return c.runCollective("NeighborAllgatherv", k, opts)
}

// IneighborAllgatherv starts a [NeighborAllgatherv].
func IneighborAllgatherv[T any](c *Comm, dst []T, blocks Blocks, src []T, opts ...Option) Request {
	k := moving(&call{Collective: plan.NeighborAllgatherv, Recv: coll.Blocks(blocks)}, dst, src)
	return c.startCollective("IneighborAllgatherv", k, opts)
}

// NeighborAllgathervInit returns a persistent [NeighborAllgatherv].
func NeighborAllgathervInit[T any](c *Comm, dst []T, blocks Blocks, src []T, opts ...Option) (*Persistent, error) {
	k := moving(&call{Collective: plan.NeighborAllgatherv, Recv: coll.Blocks(blocks)}, dst, src)
	return c.initCollective("NeighborAllgathervInit", k, opts)
}

// NeighborAlltoall is [NeighborAllgather] with a block of src for each destination. Repeated edges
// pair up in order. On a grid, what a rank sends to its upper neighbour arrives in that one's
// block for its lower, also where both neighbours are the same rank.
func NeighborAlltoall[T any](c *Comm, dst, src []T, opts ...Option) error {
	return c.runCollective("NeighborAlltoall", moving(&call{Collective: plan.NeighborAlltoall}, dst, src), opts)
}

// IneighborAlltoall starts a [NeighborAlltoall].
func IneighborAlltoall[T any](c *Comm, dst, src []T, opts ...Option) Request {
	return c.startCollective("IneighborAlltoall", moving(&call{Collective: plan.NeighborAlltoall}, dst, src), opts)
}

// NeighborAlltoallInit returns a persistent [NeighborAlltoall].
func NeighborAlltoallInit[T any](c *Comm, dst, src []T, opts ...Option) (*Persistent, error) {
	return c.initCollective("NeighborAlltoallInit", moving(&call{Collective: plan.NeighborAlltoall}, dst, src), opts)
}

// NeighborAlltoallv is [NeighborAlltoall] with blocks of any length and position.
func NeighborAlltoallv[T any](c *Comm, dst []T, dstBlocks Blocks, src []T, srcBlocks Blocks, opts ...Option) error {
	k := moving(&call{Collective: plan.NeighborAlltoallv, Recv: coll.Blocks(dstBlocks), Send: coll.Blocks(srcBlocks)}, dst, src)
	return c.runCollective("NeighborAlltoallv", k, opts)
}

// IneighborAlltoallv starts a [NeighborAlltoallv].
func IneighborAlltoallv[T any](c *Comm, dst []T, dstBlocks Blocks, src []T, srcBlocks Blocks, opts ...Option) Request {
	k := moving(&call{Collective: plan.NeighborAlltoallv, Recv: coll.Blocks(dstBlocks), Send: coll.Blocks(srcBlocks)}, dst, src)
	return c.startCollective("IneighborAlltoallv", k, opts)
}

// NeighborAlltoallvInit returns a persistent [NeighborAlltoallv].
func NeighborAlltoallvInit[T any](c *Comm, dst []T, dstBlocks Blocks, src []T, srcBlocks Blocks, opts ...Option) (*Persistent, error) {
	k := moving(&call{Collective: plan.NeighborAlltoallv, Recv: coll.Blocks(dstBlocks), Send: coll.Blocks(srcBlocks)}, dst, src)
	return c.initCollective("NeighborAlltoallvInit", k, opts)
}
