package mpi

import (
	"unsafe"

	"github.com/gobench/gobench/runtime/internal/coll"
	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/plan"
)

// Blocks divides a buffer among ranks or neighbours, for the collectives whose names end in v.
// Block i has Counts[i] elements, from position Offsets[i] on. With nil Offsets the blocks follow
// each other. The blocks of a destination must not overlap, and what lies between them is left
// alone. A call does not keep the two slices.
type Blocks struct{ Counts, Offsets []int }

// call is the arguments of a collective. Each function fills one in on its stack, and hands it to
// runCollective, startCollective or initCollective.
type call = coll.Call

// moving adds the buffers to a call. Unlike comm.Erase it copies no struct, which counts in a
// short collective.
func moving[T any](k *call, dst, src []T) *call {
	k.Dst.Data, k.Src.Data = kernel.Bytes(dst), kernel.Bytes(src)
	var usable bool
	if k.Type, usable = kernel.TypeOf[T](); usable {
		k.Src.Elem = int(unsafe.Sizeof(src[0]))
		k.Dst.Elem = k.Src.Elem
	}
	return k
}

// reducing adds the buffers and the operation to a call.
func reducing[T any](k *call, dst, src []T, op Op[T]) *call {
	moving(k, dst, src)
	k.Reducer = comm.Reducer(op())
	return k
}

const choiceOptions = comm.AlgorithmOption | comm.SegmentOption | comm.RadixOption

func (c *Comm) collectOptions(name string, k *call, options *comm.Options, opts []Option) error {
	allowed := choiceOptions | comm.FromOption | comm.IntoOption
	if k.Collective == plan.Barrier {
		allowed = choiceOptions
	}
	if err := comm.Collect(options, opts, allowed); err != nil {
		return c.fail(name, err)
	}
	return nil
}

var noOptions comm.Options

func (c *Comm) runCollective(name string, k *call, opts []Option) error {
	if len(opts) == 0 {
		return coll.Of(c.state()).Run(c.context(), name, k, &noOptions)
	}
	var options comm.Options
	if err := c.collectOptions(name, k, &options, opts); err != nil {
		return err
	}
	return coll.Of(c.state()).Run(c.context(), name, k, &options)
}

func (c *Comm) startCollective(name string, k *call, opts []Option) Request {
	var options comm.Options
	if err := c.collectOptions(name, k, &options, opts); err != nil {
		return failed(err)
	}
	return Request(coll.Of(c.state()).Start(name, k, &options))
}

func (c *Comm) initCollective(name string, k *call, opts []Option) (*Persistent, error) {
	var options comm.Options
	if err := c.collectOptions(name, k, &options, opts); err != nil {
		return nil, err
	}
	start, err := coll.Of(c.state()).Prepare(name, k, &options)
	if err != nil {
		return nil, err
	}
	return newPersistent(c, func() Request { return Request(start()) }), nil
}
