package coll

import (
	"sync"

	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/plan"
	"github.com/gobench/gobench/runtime/internal/tuning"
)

// choose returns the algorithm for a checked call.
func (r *Runner) choose(k *Call, options *comm.Options, blocking bool) (tuning.Choice, error) {
	choice, err := r.table.Grant(tuning.Facts{
		Collective: k.Collective, Ranks: r.size, Bytes: k.size, Commutative: k.commutative,
		Crowded: r.Crowded(), Blocking: blocking, Transport: r.transport,
	}, WishOf(options))
	if err != nil {
		return choice, comm.Invalid("%w", err)
	}
	return choice, nil
}

// Transport returns how the communicator's ranks lie on hosts.
func (r *Runner) Transport() plan.Transport { return r.transport }

// Crowded reports whether ranks outnumber cores, in a way that all of the communicator agree on.
func (r *Runner) Crowded() bool {
	if r.transport == plan.Shm {
		return r.channel.Engine.Crowded()
	}
	return r.channel.Engine.AnyCrowded()
}

// WishOf returns what a call's options say about its algorithm.
func WishOf(o *comm.Options) tuning.Wish {
	return tuning.Wish{Algorithm: o.Algorithm, Segment: o.Segment, Radix: o.Radix}
}

// tuned is what a rank keeps of its job's profile.
type tuned struct{ table *tuning.Table }

// UseProfile gives a rank its job's profile, before the rank's first call.
func UseProfile(e *engine.Engine, p *tuning.Profile) (err error) {
	e.Adjust(func(limits *engine.Limits) {
		if p.EagerLimit > 0 {
			limits.Eager = p.EagerLimit
		}
		if p.SingleCopyFrom > 0 {
			limits.SingleCopy = p.SingleCopyFrom
		}
	})
	engine.Attachment[tuned](e).table, err = tuning.NewTable(p)
	return err
}

// TableOf returns the rules that a rank goes by.
func TableOf(e *engine.Engine) *tuning.Table {
	if table := engine.Attachment[tuned](e).table; table != nil {
		return table
	}
	return builtInTable()
}

var builtInTable = sync.OnceValue(func() *tuning.Table {
	table, _ := tuning.NewTable(new(tuning.Profile)) // only a profile's own rules can be bad
	return table
})
