package mpi

import (
	"github.com/gobench/gobench/runtime/internal/coll"
	"github.com/gobench/gobench/runtime/internal/plan"
)

// Gather puts the src of rank i into block i of the root's dst, which has exactly one such block
// for each rank. Other ranks' dst is ignored and may be nil. In place, the root's src is its own
// block of dst.
func Gather[T any](c *Comm, dst, src []T, root int, opts ...Option) error {
	return c.runCollective("Gather", moving(&call{Collective: plan.Gather, Root: root}, dst, src), opts)
}

// Igather starts a [Gather].
func Igather[T any](c *Comm, dst, src []T, root int, opts ...Option) Request {
	return c.startCollective("Igather", moving(&call{Collective: plan.Gather, Root: root}, dst, src), opts)
}

// GatherInit returns a persistent [Gather].
func GatherInit[T any](c *Comm, dst, src []T, root int, opts ...Option) (*Persistent, error) {
	return c.initCollective("GatherInit", moving(&call{Collective: plan.Gather, Root: root}, dst, src), opts)
}

// Gatherv is [Gather] with blocks of any length and position. Only the root's blocks are looked
// at.
func Gatherv[T any](c *Comm, dst []T, blocks Blocks, src []T, root int, opts ...Option) error {
	k := moving(&call{Collective: plan.Gatherv, Root: root, Recv: coll.Blocks(blocks)}, dst, src)
	return c.runCollective("Gatherv", k, opts)
}

// Igatherv starts a [Gatherv].
func Igatherv[T any](c *Comm, dst []T, blocks Blocks, src []T, root int, opts ...Option) Request {
	k := moving(&call{Collective: plan.Gatherv, Root: root, Recv: coll.Blocks(blocks)}, dst, src)
	return c.startCollective("Igatherv", k, opts)
}

// GathervInit returns a persistent [Gatherv].
func GathervInit[T any](c *Comm, dst []T, blocks Blocks, src []T, root int, opts ...Option) (*Persistent, error) {
	k := moving(&call{Collective: plan.Gatherv, Root: root, Recv: coll.Blocks(blocks)}, dst, src)
	return c.initCollective("GathervInit", k, opts)
}

// Scatter puts block i of the root's src, which has exactly one block for each rank, into the dst
// of rank i. Other ranks' src is ignored and may be nil. In place, the root's dst is its own block
// of src.
func Scatter[T any](c *Comm, dst, src []T, root int, opts ...Option) error {
	return c.runCollective("Scatter", moving(&call{Collective: plan.Scatter, Root: root}, dst, src), opts)
}

// Iscatter starts a [Scatter].
func Iscatter[T any](c *Comm, dst, src []T, root int, opts ...Option) Request {
	return c.startCollective("Iscatter", moving(&call{Collective: plan.Scatter, Root: root}, dst, src), opts)
}

// ScatterInit returns a persistent [Scatter].
func ScatterInit[T any](c *Comm, dst, src []T, root int, opts ...Option) (*Persistent, error) {
	return c.initCollective("ScatterInit", moving(&call{Collective: plan.Scatter, Root: root}, dst, src), opts)
}

// Scatterv is [Scatter] with blocks of any length and position. Only the root's blocks are looked
// at.
func Scatterv[T any](c *Comm, dst, src []T, blocks Blocks, root int, opts ...Option) error {
	k := moving(&call{Collective: plan.Scatterv, Root: root, Send: coll.Blocks(blocks)}, dst, src)
	return c.runCollective("Scatterv", k, opts)
}

// Iscatterv starts a [Scatterv].
func Iscatterv[T any](c *Comm, dst, src []T, blocks Blocks, root int, opts ...Option) Request {
	k := moving(&call{Collective: plan.Scatterv, Root: root, Send: coll.Blocks(blocks)}, dst, src)
	return c.startCollective("Iscatterv", k, opts)
}

// ScattervInit returns a persistent [Scatterv].
func ScattervInit[T any](c *Comm, dst, src []T, blocks Blocks, root int, opts ...Option) (*Persistent, error) {
	k := moving(&call{Collective: plan.Scatterv, Root: root, Send: coll.Blocks(blocks)}, dst, src)
	return c.initCollective("ScattervInit", k, opts)
}

// Allgather puts the src of rank i into block i of every rank's dst, which has exactly one such
// block for each rank. In place, src is this rank's block of dst.
func Allgather[T any](c *Comm, dst, src []T, opts ...Option) error {
	return c.runCollective("Allgather", moving(&call{Collective: plan.Allgather}, dst, src), opts)
}

// Iallgather starts an [Allgather].
func Iallgather[T any](c *Comm, dst, src []T, opts ...Option) Request {
	return c.startCollective("Iallgather", moving(&call{Collective: plan.Allgather}, dst, src), opts)
}

// AllgatherInit returns a persistent [Allgather].
func AllgatherInit[T any](c *Comm, dst, src []T, opts ...Option) (*Persistent, error) {
	return c.initCollective("AllgatherInit", moving(&call{Collective: plan.Allgather}, dst, src), opts)
}

// Allgatherv is [Allgather] with blocks of any length and position. All ranks pass the same
// counts.
func Allgatherv[T any](c *Comm, dst []T, blocks Blocks, src []T, opts ...Option) error {
	k := moving(&call{Collective: plan.Allgatherv, Recv: coll.Blocks(blocks)}, dst, src)
	return c.runCollective("Allgatherv", k, opts)
}

// Iallgatherv starts an [Allgatherv].
func Iallgatherv[T any](c *Comm, dst []T, blocks Blocks, src []T, opts ...Option) Request {
	k := moving(&call{Collective: plan.Allgatherv, Recv: coll.Blocks(blocks)}, dst, src)
	return c.startCollective("Iallgatherv", k, opts)
}

// AllgathervInit returns a persistent [Allgatherv].
func AllgathervInit[T any](c *Comm, dst []T, blocks Blocks, src []T, opts ...Option) (*Persistent, error) {
	k := moving(&call{Collective: plan.Allgatherv, Recv: coll.Blocks(blocks)}, dst, src)
	return c.initCollective("AllgathervInit", k, opts)
}

// Alltoall puts block j of the src of rank i into block i of the dst of rank j. Both have one
// equal block for each rank, and may be the same slice.
func Alltoall[T any](c *Comm, dst, src []T, opts ...Option) error {
	return c.runCollective("Alltoall", moving(&call{Collective: plan.Alltoall}, dst, src), opts)
}

// Ialltoall starts an [Alltoall].
func Ialltoall[T any](c *Comm, dst, src []T, opts ...Option) Request {
	return c.startCollective("Ialltoall", moving(&call{Collective: plan.Alltoall}, dst, src), opts)
}

// AlltoallInit returns a persistent [Alltoall].
func AlltoallInit[T any](c *Comm, dst, src []T, opts ...Option) (*Persistent, error) {
	return c.initCollective("AlltoallInit", moving(&call{Collective: plan.Alltoall}, dst, src), opts)
}

// Alltoallv is [Alltoall] with blocks of any length and position. Sender and receiver must agree
// on each count. In place, the two slices and their blocks are the same.
func Alltoallv[T any](c *Comm, dst []T, dstBlocks Blocks, src []T, srcBlocks Blocks, opts ...Option) error {
	k := moving(&call{Collective: plan.Alltoallv, Recv: coll.Blocks(dstBlocks), Send: coll.Blocks(srcBlocks)}, dst, src)
	return c.runCollective("Alltoallv", k, opts)
}

// Ialltoallv starts an [Alltoallv].
func Ialltoallv[T any](c *Comm, dst []T, dstBlocks Blocks, src []T, srcBlocks Blocks, opts ...Option) Request {
	k := moving(&call{Collective: plan.Alltoallv, Recv: coll.Blocks(dstBlocks), Send: coll.Blocks(srcBlocks)}, dst, src)
	return c.startCollective("Ialltoallv", k, opts)
}

// AlltoallvInit returns a persistent [Alltoallv].
func AlltoallvInit[T any](c *Comm, dst []T, dstBlocks Blocks, src []T, srcBlocks Blocks, opts ...Option) (*Persistent, error) {
	k := moving(&call{Collective: plan.Alltoallv, Recv: coll.Blocks(dstBlocks), Send: coll.Blocks(srcBlocks)}, dst, src)
	return c.initCollective("AlltoallvInit", k, opts)
}
