package coll

import (
	"context"
	"slices"

	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/flat"
	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/plan"
	"github.com/gobench/gobench/runtime/internal/shape"
	"github.com/gobench/gobench/runtime/internal/shm"
)

// runFlat carries out a checked call in shared memory.
func (r *Runner) runFlat(ctx context.Context, k *Call, segment int) error {
	if r.board == nil {
		if err := r.openBoard(ctx); err != nil {
			return err
		}
	}
	// Field by field, since a literal is built apart and then copied, with a stall.
	var call flat.Call
	call.Collective, call.Root, call.Dst, call.Src = k.Collective, k.Root, k.Dst.Data, k.Src.Data
	call.Length, call.Elem, call.Combine, call.Segment = k.length, k.Src.Elem, k.combine, segment
	if k.Src.Shape == nil && k.Dst.Shape == nil {
		return r.board.Run(ctx, &call)
	}
	return r.runFlatPacked(ctx, k, &call)
}

func (r *Runner) runFlatPacked(ctx context.Context, k *Call, call *flat.Call) error {
	if k.Src.Shape != nil {
		packed := engine.Borrow(k.Src.Len())
		defer packed.Return()
		call.Src = packed.Bytes
		k.Src.ReadAt(call.Src, 0)
	}
	if k.Dst.Shape == nil {
		return r.board.Run(ctx, call)
	}
	packed := engine.Borrow(k.Dst.Len())
	defer packed.Return()
	call.Dst = packed.Bytes
	err := r.board.Run(ctx, call)
	if err == nil {
		k.Dst.WriteAt(call.Dst, 0)
	}
	return err
}

// RepeatBarrier is the short path of a Barrier without options. It reports false, having done
// nothing, unless the last such call ran in shared memory.
func (r *Runner) RepeatBarrier(ctx context.Context, name string) (bool, error) {
	if !r.busy.CompareAndSwap(0, 1) {
		return false, nil
	}
	repeats := r.flatBarrier && !r.state.Freed.Load()
	var err error
	if repeats {
		if err = r.board.Barrier(ctx); err != nil {
			err = r.failFlat(name, err)
		}
	}
	r.leave()
	return repeats, err
}

func (r *Runner) failFlat(name string, cause error) error {
	r.channel.Revoke()
	return r.channel.Fail(name, engine.Absent, engine.Absent, cause)
}

// openBoard tells the ranks where each other's boards are, by a plan.
func (r *Runner) openBoard(ctx context.Context) error {
	board, own, err := flat.Open(r.channel)
	if err != nil {
		return err
	}
	places := slices.Repeat([]shm.Location{own}, r.size)
	all, elem := kernel.Bytes(places), len(kernel.Bytes(places[:1]))
	k := Call{Collective: plan.Allgather, Dst: shape.Buffer{Data: all, Elem: elem}, Src: shape.Buffer{Data: all[r.rank*elem:][:elem], Elem: elem}}
	var p precedent
	if err := r.judge(&p, &k, &comm.Options{}, false); err != nil {
		return err
	}
	if _, err := r.startPlan("Allgather", &k, &p.choice).Wait(ctx); err != nil {
		return err
	}
	if err := board.Connect(places); err != nil {
		return err
	}
	r.board = board
	return nil
}

// Free ends this rank's use of the communicator.
func (r *Runner) Free() error {
	if !r.busy.CompareAndSwap(0, 1) {
		return errBusy
	}
	defer r.leave()
	if r.state.Freed.Swap(true) {
		return comm.ErrFreed
	}
	if r.board != nil {
		r.board.Close()
	}
	return nil
}
