package mpi

import (
	"github.com/gobench/gobench/runtime/internal/coll"
	"github.com/gobench/gobench/runtime/internal/plan"
)

// Barrier returns once every rank of the communicator has called it.
//
// Like every collective, it must be called by all ranks, in the same order among the
// communicator's other collectives, and by one goroutine of a rank at a time. All take the options
// [Algorithm], [Segment] and [Radix], which must be the same on every rank, and all that move data
// take [From] and [Into].
func Barrier(c *Comm, opts ...Option) error {
	if len(opts) == 0 {
		if done, err := coll.Of(c.state()).RepeatBarrier(c.context(), "Barrier"); done {
			return err
		}
	}
	return c.runCollective("Barrier", moving[byte](&call{Collective: plan.Barrier}, nil, nil), opts)
}

// Ibarrier starts a [Barrier].
func Ibarrier(c *Comm, opts ...Option) Request {
	return c.startCollective("Ibarrier", moving[byte](&call{Collective: plan.Barrier}, nil, nil), opts)
}

// BarrierInit returns a persistent [Barrier].
func BarrierInit(c *Comm, opts ...Option) (*Persistent, error) {
	return c.initCollective("BarrierInit", moving[byte](&call{Collective: plan.Barrier}, nil, nil), opts)
}

// Bcast copies the root's buf into every other rank's, which must be as long. The option [From]
// applies on the root, and [Into] on the others.
func Bcast[T any](c *Comm, buf []T, root int, opts ...Option) error {
	return c.runCollective("Bcast", moving(&call{Collective: plan.Bcast, Root: root}, buf, buf), opts)
}

// Ibcast starts a [Bcast].
func Ibcast[T any](c *Comm, buf []T, root int, opts ...Option) Request {
	return c.startCollective("Ibcast", moving(&call{Collective: plan.Bcast, Root: root}, buf, buf), opts)
}

// BcastInit returns a persistent [Bcast].
func BcastInit[T any](c *Comm, buf []T, root int, opts ...Option) (*Persistent, error) {
	return c.initCollective("BcastInit", moving(&call{Collective: plan.Bcast, Root: root}, buf, buf), opts)
}
