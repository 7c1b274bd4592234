package simulate

import (
	"fmt"

	"github.com/gobench/gobench/runtime/internal/plan"
	"github.com/gobench/gobench/runtime/internal/tuning"
)

// The limits of a simulation.
const (
	MaxRanks = 4096
	MaxBytes = 1 << 34
)

// reducedBytes is the size of the elements of a reduction: float32, as in the benchmarks.
const reducedBytes = 4

// Call is a blocking collective call, out of place, with rank 0 as its root and a commutative operation.
type Call struct {
	Collective string
	Ranks      int
	// Bytes is the whole vector in bcast, reduce, allreduce and the scans, and elsewhere one rank's block.
	Bytes int
}

// Algorithm is one of a collective's algorithms.
type Algorithm struct {
	Name string
	// Obstacle says why it cannot be simulated. It is empty if it can.
	Obstacle string
}

// Algorithms lists the algorithms of a call, or says what is wrong with the call.
func (m *Machine) Algorithms(call Call) ([]Algorithm, error) {
	facts, err := m.facts(call)
	if err != nil {
		return nil, err
	}
	var list []Algorithm
	for _, a := range facts.Collective.Algorithms() {
		list = append(list, Algorithm{a.Name, obstacle(&a, facts.Transport)})
	}
	return list, nil
}

func obstacle(a *plan.Algorithm, transport plan.Transport) string {
	if !a.IsPlan() {
		return "it is not a plan of messages, but works directly on shared memory"
	}
	return a.Obstacle(true, true, transport)
}

func (m *Machine) perHost() int { return max(1, m.PerHost) }

func (m *Machine) facts(call Call) (tuning.Facts, error) {
	collective, err := plan.ParseCollective(call.Collective)
	switch {
	case err != nil:
		return tuning.Facts{}, err
	case collective >= plan.NeighborAllgather:
		return tuning.Facts{}, fmt.Errorf("%s cannot be simulated: its cost depends on a topology", collective)
	case call.Ranks < 1 || call.Ranks > MaxRanks:
		return tuning.Facts{}, fmt.Errorf("a simulation takes 1 to %d ranks, not %d", MaxRanks, call.Ranks)
	case call.Bytes < 0 || call.Bytes > MaxBytes:
		return tuning.Facts{}, fmt.Errorf("a simulation takes sizes up to %d GiB, not %d bytes", MaxBytes>>30, call.Bytes)
	}
	return tuning.Facts{
		Collective: collective, Ranks: call.Ranks, Bytes: call.Bytes, Commutative: true, Blocking: true,
		Transport: plan.TransportOf(call.Ranks, (call.Ranks-1)/m.perHost()+1),
	}, nil
}

// Time predicts how long the slowest rank spends in a call that all ranks enter
// together. The algorithm has the segment size and radix that it gets when a program names it.
func (m *Machine) Time(call Call, algorithm string) (float64, error) {
	facts, err := m.facts(call)
	if err != nil {
		return 0, err
	}
	table, err := tuning.NewTable(new(tuning.Profile))
	if err != nil {
		return 0, err
	}
	choice, err := table.Grant(facts, tuning.Wish{Algorithm: algorithm})
	if err != nil {
		return 0, err
	}
	if why := obstacle(choice.Algorithm, facts.Transport); why != "" {
		return 0, fmt.Errorf("%s cannot be simulated: %s", algorithm, why)
	}
	finish, err := m.load(facts, choice).run()
	if err != nil {
		return 0, fmt.Errorf("%s: %w", algorithm, err)
	}
	return m.Call + finish, nil
}

// load builds the plan of every rank, one at a time.
func (m *Machine) load(facts tuning.Facts, choice tuning.Choice) *simulation {
	c := compiler{machine: m, element: 1, ranks: facts.Ranks, shared: map[chunk]*chunk{}}
	if facts.Collective.Reduces() {
		c.element = reducedBytes
	}
	count := facts.Bytes / c.element
	if count == 0 { // the runtime runs an empty call as one element of no bytes
		count, c.element = 1, 0
	}
	hosts := make([]int, facts.Ranks)
	for id := range hosts {
		hosts[id] = id / m.perHost()
	}
	call := plan.Call{
		Size: facts.Ranks, Count: count, Send: plan.Equal(count), Recv: plan.Equal(count), Commutative: true,
		Segment: choice.Segment / max(1, c.element), Radix: choice.Radix, Hosts: plan.NewHosts(hosts),
	}
	s := &simulation{machine: m, ranks: make([]rank, facts.Ranks)}
	var p plan.Plan
	for id := range s.ranks {
		call.Rank = id
		p.Build(choice.Algorithm, &call)
		s.ranks[id] = rank{id: id, host: hosts[id], program: c.compile(id, p.Steps)}
	}
	return s
}
