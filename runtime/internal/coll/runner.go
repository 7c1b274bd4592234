// Package coll carries out collective calls: it checks their arguments, chooses an algorithm, and
// has the engine drive that algorithm's plan, or runs its flat form.
package coll

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/flat"
	"github.com/gobench/gobench/runtime/internal/plan"
	"github.com/gobench/gobench/runtime/internal/tuning"
)

// Runner is one rank's state for the collectives of one communicator.
type Runner struct {
	// busy is 1 during a call, and guards all that changes below.
	busy       atomic.Uint32
	state      *comm.State
	channel    *engine.Channel
	rank, size int
	transport  plan.Transport
	hosts      *plan.Hosts // nil unless the transport is mixed
	table      *tuning.Table
	board      *flat.Board // made by the first flat call

	flatBarrier bool // the rules have chosen shared memory for Barrier

	// Each operation has a tag of its own, counted off in the order of the calls.
	started, prepared int
	// precedents has the last call of each collective: away from its root, and at it.
	precedents     [plan.Collectives]*[2]precedent
	offsets, order []int // storage for checking blocks
}

// persistentTag sets the tags of persistent operations apart, since they live on while others wrap.
const persistentTag = 1 << 30

// Of returns the runner of a communicator.
func Of(state *comm.State) *Runner {
	if r, ok := state.Runner.Load().(*Runner); ok {
		return r
	}
	return attach(state)
}

func attach(state *comm.State) *Runner {
	channel := &state.Collectives
	r := &Runner{
		state: state, channel: channel, rank: channel.Rank, size: channel.Group.Size(), table: TableOf(channel.Engine),
		transport: plan.Shm,
	}
	if !channel.OneHost() {
		hosts := channel.Hosts()
		if r.transport = plan.TransportOf(r.size, slices.Max(hosts)+1); r.transport == plan.Mixed {
			r.hosts = plan.NewHosts(hosts)
		}
	}
	state.Runner.CompareAndSwap(nil, r)
	return state.Runner.Load().(*Runner)
}

// Run carries out a blocking call. The name goes into its errors.
func (r *Runner) Run(ctx context.Context, name string, k *Call, options *comm.Options) error {
	choice, err := r.enter(name, k, options, true)
	if err != nil {
		return err
	}
	if choice.Algorithm.IsPlan() {
		_, err = r.startPlan(name, k, choice).Wait(ctx)
	} else if err = r.runFlat(ctx, k, choice.Segment); err != nil {
		err = r.failFlat(name, err)
	} else if k.Collective == plan.Barrier && options.Algorithm == "" {
		r.flatBarrier = true
	}
	r.leave()
	return err
}

// Start starts a non-blocking call.
func (r *Runner) Start(name string, k *Call, options *comm.Options) engine.Handle {
	choice, err := r.enter(name, k, options, false)
	if err != nil {
		return engine.Failed(err)
	}
	h := r.startPlan(name, k, choice)
	r.leave()
	return h
}

// Prepare plans a persistent call, and returns the function that starts it. Ranks may start
// their persistent calls in different orders.
func (r *Runner) Prepare(name string, k *Call, options *comm.Options) (start func() engine.Handle, err error) {
	choice, err := r.enter(name, k, options, false)
	if err != nil {
		return nil, err
	}
	r.prepared++
	o := &operation{tag: persistentTag | r.prepared%persistentTag}
	o.load(r, k, choice)
	r.leave()
	return func() engine.Handle { return o.start(r.channel, name) }, nil
}

func (r *Runner) startPlan(name string, k *Call, choice *tuning.Choice) engine.Handle {
	r.started++
	o := spareOperation(k.Collective, k.Root == r.rank)
	o.tag = r.started % persistentTag
	o.load(r, k, choice)
	return o.start(r.channel, name)
}
