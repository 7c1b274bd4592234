package mpi

import (
	"cmp"

	"github.com/gobench/gobench/runtime/internal/coll"
	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/plan"
	"github.com/gobench/gobench/runtime/internal/tuning"
)

// Algorithm makes a collective run the algorithm of that name; see [Algorithms]. If that cannot
// serve the call, the call fails with [ErrArgument]. "auto" and "" leave the choice to the rules.
func Algorithm(name string) Option {
	if name == "auto" {
		name = ""
	}
	return Option(comm.NameOption(name))
}

// Segment makes a collective work through its vector in pieces of about that many bytes, of whole
// elements and at most 4096 in number. The algorithm must be Segmented, so name one with
// [Algorithm]. 0 means its default.
func Segment(bytes int) Option { return Option(comm.NumberOption(comm.SegmentOption, bytes)) }

// Radix sets the radix of an algorithm that HasRadix, from 2 up. 0 means its default.
func Radix(k int) Option { return Option(comm.NumberOption(comm.RadixOption, k)) }

// Collectives returns the names by which [Algorithms], [Case] and profiles know the collectives:
// "barrier", "bcast", "reduce_scatter" and so on.
func Collectives() []string {
	names := make([]string, plan.Collectives)
	for c := range plan.Collectives {
		names[c] = c.String()
	}
	return names
}

// AlgorithmInfo describes an algorithm of a collective.
type AlgorithmInfo struct {
	Name string
	// Segmented and HasRadix say whether it takes the options [Segment] and [Radix].
	Segmented, HasRadix bool
}

// Algorithms lists the algorithms of a collective. Not all of them serve every call;
// [Comm.Explain] tells.
func Algorithms(collective string) ([]AlgorithmInfo, error) {
	c, err := plan.ParseCollective(collective)
	if err != nil {
		return nil, comm.Invalid("%w", err)
	}
	var infos []AlgorithmInfo
	for _, a := range c.Algorithms() {
		infos = append(infos, AlgorithmInfo{a.Name, a.Segmented(), a.HasRadix})
	}
	return infos, nil
}

// Case describes a collective call, as far as the choice of its algorithm goes.
type Case struct {
	// Collective is one of [Collectives].
	Collective string
	// Bytes is the whole vector for bcast, reduce, allreduce and the scans, and otherwise one
	// rank's block, or the mean block. It plays no part where ranks do not share a size.
	Bytes int
	// NonCommutative describes the operation, if there is one.
	NonCommutative bool
	// NonBlocking stands for the persistent form as well.
	NonBlocking bool
	// Transport says how the ranks lie on hosts, for [Profile.Explain]; empty means "shm".
	// [Comm.Explain] goes by the communicator's own.
	Transport Transport
}

// Choice is the algorithm that a call runs.
type Choice struct {
	Algorithm string
	// Segment, in bytes, is 0 if the vector stays whole. Radix is 0 for the default.
	Segment, Radix int
	// Reason says why, in a sentence without its capital and full stop.
	Reason string
}

// Crowded reports whether the job's ranks outnumber the cores: on the communicator's host, or if
// it has several, on any host of the job. All of its ranks agree on it.
func (c *Comm) Crowded() bool { return coll.Of(c.state()).Crowded() }

// Explain returns the algorithm that a call with these options would run on the communicator, or
// the error that it would give for them. It is not collective.
func (c *Comm) Explain(call Case, opts ...Option) (Choice, error) {
	call.Transport = coll.Of(c.state()).Transport()
	choice, err := explain(coll.TableOf(c.engine()), call, c.Size(), c.Crowded(), opts)
	if err != nil {
		return Choice{}, c.fail("Explain", err)
	}
	return choice, nil
}

func explain(table *tuning.Table, call Case, ranks int, crowded bool, opts []Option) (Choice, error) {
	collective, err := plan.ParseCollective(call.Collective)
	if err != nil {
		return Choice{}, comm.Invalid("%w", err)
	}
	if ranks < 1 || call.Bytes < 0 {
		return Choice{}, comm.Invalid("no call has %d ranks and %d bytes", ranks, call.Bytes)
	}
	var options comm.Options
	if err := comm.Collect(&options, opts, choiceOptions); err != nil {
		return Choice{}, err
	}
	facts := tuning.Facts{
		Collective: collective, Ranks: ranks, Crowded: crowded, Transport: cmp.Or(call.Transport, plan.Shm),
		Commutative: !call.NonCommutative || !collective.Reduces(), Blocking: !call.NonBlocking,
	}
	if !facts.Transport.Known() {
		return Choice{}, comm.Invalid("the transport is shm, tcp or mixed, not %q", call.Transport)
	}
	if collective.SharesSize() && collective != plan.Barrier {
		facts.Bytes = call.Bytes
	}
	choice, err := table.Grant(facts, coll.WishOf(&options))
	if err != nil {
		return Choice{}, comm.Invalid("%w", err)
	}
	reason := "the call asks for it"
	if options.Algorithm == "" {
		reason = table.Explain(facts)
	}
	return Choice{choice.Algorithm.Name, choice.Segment, choice.Radix, reason}, nil
}
