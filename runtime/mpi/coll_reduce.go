package mpi

import (
	"github.com/gobench/gobench/runtime/internal/coll"
	"github.com/gobench/gobench/runtime/internal/plan"
)

// Reduce combines the src of all ranks, element by element, into the root's dst. Other ranks' dst
// is ignored and may be nil. The root may pass the same slice twice.
func Reduce[T any](c *Comm, dst, src []T, op Op[T], root int, opts ...Option) error {
	return c.runCollective("Reduce", reducing(&call{Collective: plan.Reduce, Root: root}, dst, src, op), opts)
}

// Ireduce starts a [Reduce].
func Ireduce[T any](c *Comm, dst, src []T, op Op[T], root int, opts ...Option) Request {
	return c.startCollective("Ireduce", reducing(&call{Collective: plan.Reduce, Root: root}, dst, src, op), opts)
}

// ReduceInit returns a persistent [Reduce].
func ReduceInit[T any](c *Comm, dst, src []T, op Op[T], root int, opts ...Option) (*Persistent, error) {
	return c.initCollective("ReduceInit", reducing(&call{Collective: plan.Reduce, Root: root}, dst, src, op), opts)
}

// Allreduce combines the src of all ranks, element by element, into every rank's dst, which may be
// src itself. The result has the same bits on every rank, and on every run with the same
// algorithm.
func Allreduce[T any](c *Comm, dst, src []T, op Op[T], opts ...Option) error {
	return c.runCollective("Allreduce", reducing(&call{Collective: plan.Allreduce}, dst, src, op), opts)
}

// Iallreduce starts an [Allreduce].
func Iallreduce[T any](c *Comm, dst, src []T, op Op[T], opts ...Option) Request {
	return c.startCollective("Iallreduce", reducing(&call{Collective: plan.Allreduce}, dst, src, op), opts)
}

// AllreduceInit returns a persistent [Allreduce].
func AllreduceInit[T any](c *Comm, dst, src []T, op Op[T], opts ...Option) (*Persistent, error) {
	return c.initCollective("AllreduceInit", reducing(&call{Collective: plan.Allreduce}, dst, src, op), opts)
}

// ReduceScatter combines the src of all ranks, which has a block as long as dst for each rank, and
// gives rank i block i of the result. In place, dst is the start of src or this rank's block of
// it. MPI calls this MPI_Reduce_scatter_block.
func ReduceScatter[T any](c *Comm, dst, src []T, op Op[T], opts ...Option) error {
	return c.runCollective("ReduceScatter", reducing(&call{Collective: plan.ReduceScatter}, dst, src, op), opts)
}

// IreduceScatter starts a [ReduceScatter].
func IreduceScatter[T any](c *Comm, dst, src []T, op Op[T], opts ...Option) Request {
	return c.startCollective("IreduceScatter", reducing(&call{Collective: plan.ReduceScatter}, dst, src, op), opts)
}

// ReduceScatterInit returns a persistent [ReduceScatter].
func ReduceScatterInit[T any](c *Comm, dst, src []T, op Op[T], opts ...Option) (*Persistent, error) {
	return c.initCollective("ReduceScatterInit", reducing(&call{Collective: plan.ReduceScatter}, dst, src, op), opts)
}

// ReduceScatterv is [ReduceScatter] with counts[i] elements for rank i. All ranks pass the same
// counts. MPI calls this MPI_Reduce_scatter.
func ReduceScatterv[T any](c *Comm, dst, src []T, counts []int, op Op[T], opts ...Option) error {
	k := reducing(&call{Collective: plan.ReduceScatterv, Send: coll.Blocks{Counts: counts}}, dst, src, op)
	return c.runCollective("ReduceScatterv", k, opts)
}

// IreduceScatterv starts a [ReduceScatterv].
func IreduceScatterv[T any](c *Comm, dst, src []T, counts []int, op Op[T], opts ...Option) Request {
	k := reducing(&call{Collective: plan.ReduceScatterv, Send: coll.Blocks{Counts: counts}}, dst, src, op)
	return c.startCollective("IreduceScatterv", k, opts)
}

// ReduceScattervInit returns a persistent [ReduceScatterv].
func ReduceScattervInit[T any](c *Comm, dst, src []T, counts []int, op Op[T], opts ...Option) (*Persistent, error) {
	k := reducing(&call{Collective: plan.ReduceScatterv, Send: coll.Blocks{Counts: counts}}, dst, src, op)
	return c.initCollective("ReduceScattervInit", k, opts)
}

// Scan combines the src of ranks 0 to i into the dst of rank i, which may be src itself.
func Scan[T any](c *Comm, dst, src []T, op Op[T], opts ...Option) error {
	return c.runCollective("Scan", reducing(&call{Collective: plan.Scan}, dst, src, op), opts)
}

// Iscan starts a [Scan].
func Iscan[T any](c *Comm, dst, src []T, op Op[T], opts ...Option) Request {
	return c.startCollective("Iscan", reducing(&call{Collective: plan.Scan}, dst, src, op), opts)
}

// ScanInit returns a persistent [Scan].
func ScanInit[T any](c *Comm, dst, src []T, op Op[T], opts ...Option) (*Persistent, error) {
	return c.initCollective("ScanInit", reducing(&call{Collective: plan.Scan}, dst, src, op), opts)
}

// Exscan combines the src of ranks 0 to i-1 into the dst of rank i, which may be src itself. It
// leaves the dst of rank 0 alone.
func Exscan[T any](c *Comm, dst, src []T, op Op[T], opts ...Option) error {
	return c.runCollective("Exscan", reducing(&call{Collective: plan.Exscan}, dst, src, op), opts)
}

// Iexscan starts an [Exscan].
func Iexscan[T any](c *Comm, dst, src []T, op Op[T], opts ...Option) Request {
	return c.startCollective("Iexscan", reducing(&call{Collective: plan.Exscan}, dst, src, op), opts)
}

// ExscanInit returns a persistent [Exscan].
func ExscanInit[T any](c *Comm, dst, src []T, op Op[T], opts ...Option) (*Persistent, error) {
	return c.initCollective("ExscanInit", reducing(&call{Collective: plan.Exscan}, dst, src, op), opts)
}
