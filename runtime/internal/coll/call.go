package coll

import (
	"fmt"

	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/plan"
	"github.com/gobench/gobench/runtime/internal/shape"
	"github.com/gobench/gobench/runtime/internal/sys"
)

// Call is the arguments of one collective call, with their type erased. It lives on the caller's
// stack and is passed by pointer, to functions that are known at compile time.
//
// Once it is checked, a buffer that this rank has no use for is empty: the root of a Bcast has
// only Src, and the other ranks only Dst.
type Call struct {
	Collective plan.Collective
	// Type is that of the elements. Only a collective that reduces has a Reducer.
	Type    kernel.Type
	Reducer comm.Reducer
	Root    int
	// Dst and Src are as comm.Erase gives them. A Bcast has its buffer in both.
	Dst, Src shape.Buffer
	// Recv and Send divide Dst and Src in the variable-count forms.
	Recv, Send Blocks

	findings
}

// findings is what check works out about a call.
type findings struct {
	combine kernel.Func
	// length is the bytes in the vector, or in this rank's own block.
	length int
	// size is the bytes that the choice of algorithm goes by, the same on all ranks.
	size                 int
	commutative, inPlace bool
	// reads and writes say whether this rank has a use for Src and for Dst.
	reads, writes bool
}

func (k *Call) dropUnused() {
	if !k.reads {
		k.Src.Data = nil
	}
	if !k.writes {
		k.Dst.Data = nil
	}
}

// check completes a call and refuses a bad one. It sends nothing, so a call that all ranks get
// wrong leaves the communicator in order.
func (r *Runner) check(k *Call, options *comm.Options) (err error) {
	switch {
	case r.state.Freed.Load():
		return comm.ErrFreed
	case k.Src.Elem == 0:
		return comm.ErrElement
	case uint(k.Root) >= uint(r.size):
		return comm.CheckRank("root", k.Root, r.size)
	}
	k.commutative = true
	if k.Collective.Reduces() {
		if k.combine, err = k.Reducer.Func(k.Type); err != nil {
			return err
		}
		k.commutative = k.Reducer.Commutative()
	}
	isRoot := r.rank == k.Root
	k.reads, k.writes = true, true
	switch k.Collective {
	case plan.Bcast:
		k.reads, k.writes = isRoot, !isRoot
	case plan.Reduce, plan.Gather, plan.Gatherv:
		k.writes = isRoot
	case plan.Scatter, plan.Scatterv:
		k.reads = isRoot
	case plan.Exscan:
		k.writes = r.rank > 0
	}
	k.dropUnused()
	if k.reads {
		err = comm.LaySource(&k.Src, options.From)
	}
	if k.writes && err == nil {
		err = comm.LayDestination(&k.Dst, options.Into)
	}
	if err != nil {
		return err
	}
	if k.length = k.Src.Len(); !k.reads {
		k.length = k.Dst.Len()
	}
	if k.reads && k.writes {
		err = r.checkBuffers(k)
	}
	if k.Collective.SharesSize() && !k.Collective.Listed() {
		k.size = k.length
	}
	return err
}

// checkBuffers checks the two buffers of a call against each other.
func (r *Runner) checkBuffers(k *Call) error {
	dst, src := k.Dst.Len(), k.Src.Len()
	switch k.Collective {
	case plan.Gather, plan.Allgather:
		if dst != r.size*src {
			return k.badLength("dst", dst, r.size, src)
		}
		return k.checkOverlap(k.Dst.Data, k.Src.Data, r.rank*src)
	case plan.Scatter, plan.ReduceScatter:
		if k.length = dst; src != r.size*dst {
			return k.badLength("src", src, r.size, dst)
		}
		return k.checkOverlap(k.Src.Data, k.Dst.Data, r.rank*dst)
	case plan.Gatherv, plan.Allgatherv:
		return r.checkOwnBlock(k, "dst", &k.Recv, &k.Dst, &k.Src)
	case plan.Scatterv, plan.ReduceScatterv:
		return r.checkOwnBlock(k, "src", &k.Send, &k.Src, &k.Dst)
	case plan.Alltoallv:
		return r.checkAlltoallv(k)
	case plan.NeighborAllgather, plan.NeighborAllgatherv, plan.NeighborAlltoall, plan.NeighborAlltoallv:
		return r.checkNeighbors(k)
	case plan.Alltoall:
		if err := k.divideSource(r.size); err != nil {
			return err
		}
	}
	if dst != src {
		return comm.Invalid("dst has %d elements and src has %d", dst/k.Dst.Elem, src/k.Src.Elem)
	}
	return k.checkOverlap(k.Dst.Data, k.Src.Data, 0)
}

func (k *Call) badLength(name string, length, blocks, block int) error {
	elem := k.Src.Elem
	return comm.Invalid("%s has %d elements and needs %d, for %d blocks of %d",
		name, length/elem, blocks*block/elem, blocks, block/elem)
}

// divideSource sets length to that of one of the source's equal blocks.
func (k *Call) divideSource(blocks int) error {
	total := k.Src.Len()
	if k.length = total / (max(blocks, 1) * k.Src.Elem) * k.Src.Elem; k.length*blocks != total {
		return comm.Invalid("the %d elements of src do not make %d equal blocks", total/k.Src.Elem, blocks)
	}
	return nil
}

// overlaps reports whether the call could overwrite its own input. A buffer with a layout is
// read before, or written after, everything else, so it never can.
func (k *Call) overlaps() bool {
	return sys.Overlap(k.Dst.Data, k.Src.Data) && k.Dst.Shape == nil && k.Src.Shape == nil
}

// checkOverlap allows part to overlap whole only in place, which is at offset own.
func (k *Call) checkOverlap(whole, part []byte, own int) error {
	if !k.overlaps() {
		return nil
	}
	// MPI's ReduceScatter in place leaves its result at the start.
	k.inPlace = &whole[own] == &part[0] || (k.Collective.Reduces() && &whole[0] == &part[0])
	if !k.inPlace {
		return errOverlap
	}
	return nil
}

var errOverlap = fmt.Errorf("%w: dst and src overlap, but not as this call takes them in place", comm.ErrArgument)

func (r *Runner) checkNeighbors(k *Call) (err error) {
	topology := r.state.Topology
	switch {
	case topology == nil:
		return comm.Invalid("the communicator has no topology")
	case k.overlaps():
		return errOverlap
	case k.Collective == plan.NeighborAlltoallv:
		err = r.checkBlocks(&k.Send, "src", &k.Src, len(topology.Destinations))
	case k.Collective == plan.NeighborAlltoall:
		err = k.divideSource(len(topology.Destinations))
	}
	sources, dst := len(topology.Sources), k.Dst.Len()
	switch {
	case err != nil:
		return err
	case k.Collective.Listed():
		return r.checkBlocks(&k.Recv, "dst", &k.Dst, sources)
	case len(topology.Destinations) == 0 && sources > 0: // src says nothing about a block
		k.length = dst / k.Dst.Elem / sources * k.Dst.Elem
	}
	if dst != sources*k.length {
		return k.badLength("dst", dst, sources, k.length)
	}
	return nil
}
