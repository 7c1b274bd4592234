package coll

import (
	"sync"

	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/tuning"
)

// SharedForms says whether blocking calls can run the algorithms that are not plans.
const SharedForms = false

// recentChoice is the last choice for a collective, and the calls that it also holds for.
type recentChoice struct {
	tuning.Choice
	wish                  tuning.Wish
	minBytes, maxBytes    int
	commutative, blocking bool
}

// choose returns the algorithm for a checked call. The result is valid until the next call.
func (r *Runner) choose(k *Call, options *comm.Options, blocking bool) (*tuning.Choice, error) {
	c := &r.recent[k.Collective]
	if c.Algorithm != nil && c.minBytes <= k.size && k.size <= c.maxBytes &&
		c.commutative == k.commutative && c.blocking == blocking && c.wish == WishOf(options) {
		return &c.Choice, nil
	}
	return r.chooseAfresh(k, WishOf(options), blocking)
}

func (r *Runner) chooseAfresh(k *Call, wish tuning.Wish, blocking bool) (_ *tuning.Choice, err error) {
	facts := tuning.Facts{
		Collective: k.Collective, Ranks: r.size, Bytes: k.size, Commutative: k.commutative,
		Crowded: r.channel.Engine.Crowded(), SharedMemory: blocking && SharedForms,
	}
	c := recentChoice{wish: wish, commutative: k.commutative, blocking: blocking}
	if c.Choice, c.minBytes, c.maxBytes = r.table.Select(facts); wish != (tuning.Wish{}) {
		if c.Choice, err = r.table.Grant(facts, wish); err != nil {
			return nil, comm.Invalid("%w", err)
		}
	}
	r.recent[k.Collective] = c
	return &r.recent[k.Collective].Choice, nil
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
