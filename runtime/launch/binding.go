package launch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gobench/gobench/runtime/machine"
)

// Binding says which CPUs ranks may run on. Every binding stays within the
// CPUs that the launcher itself is allowed.
type Binding uint8

const (
	// BindAuto is BindCore while every rank can have a CPU of its own.
	BindAuto Binding = iota
	// BindCore gives each rank a whole physical core or, if there are too few
	// of those, one hardware thread.
	BindCore
	// BindNUMA gives each rank all the CPUs of one NUMA node.
	BindNUMA
	// BindNone leaves ranks to the kernel's scheduler.
	BindNone
)

var bindingNames = []string{BindAuto: "auto", BindCore: "core", BindNUMA: "numa", BindNone: "none"}

// String returns the name that ParseBinding takes.
func (b Binding) String() string {
	if int(b) >= len(bindingNames) {
		return fmt.Sprintf("Binding(%d)", b)
	}
	return bindingNames[b]
}

// ParseBinding reads auto, core, numa or none, in any letter case.
func ParseBinding(name string) (Binding, error) {
	i := slices.Index(bindingNames, strings.ToLower(strings.TrimSpace(name)))
	if i < 0 {
		return 0, fmt.Errorf("unknown binding %q: choose from %s", name, strings.Join(bindingNames, ", "))
	}
	return Binding(i), nil
}

// Placement says where the ranks of a job run.
type Placement struct {
	Binding Binding // never BindAuto
	CPUs    [][]int // for each rank, the CPUs that it may run on, ascending
}

// String describes the placement in one line.
func (p Placement) String() string {
	var parts []string
	for first := 0; first < len(p.CPUs); {
		cpus, last := p.CPUs[first], first
		for last+1 < len(p.CPUs) && slices.Equal(p.CPUs[last+1], cpus) {
			last++
		}
		ranks := make([]int, 0, last-first+1)
		for ; first <= last; first++ {
			ranks = append(ranks, first)
		}
		parts = append(parts, numbered("rank", ranks)+" on "+numbered("CPU", cpus))
	}
	return fmt.Sprintf("%v (%s)", p.Binding, strings.Join(parts, "; "))
}

// numbered gives "rank 3" or "ranks 0-2,5".
func numbered(noun string, numbers []int) string {
	if len(numbers) > 1 {
		noun += "s"
	}
	return noun + " " + machine.FormatCPUs(numbers)
}

// Place returns where Run would put the ranks of a job.
func Place(ranks int, b Binding) (Placement, error) {
	if err := checkShape(ranks, b); err != nil {
		return Placement{}, err
	}
	if !canBind {
		if b == BindCore || b == BindNUMA {
			return Placement{}, fmt.Errorf("binding %v needs Linux; this system offers only none", b)
		}
		b = BindNone
	}
	return place(ranks, b, machine.Topology()), nil
}

func checkShape(ranks int, b Binding) error {
	if ranks < 1 || ranks > MaxRanks {
		return fmt.Errorf("cannot start %d ranks: a job has from 1 to %d", ranks, MaxRanks)
	}
	if b > BindNone {
		return fmt.Errorf("unknown binding %v", b)
	}
	return nil
}

// automatic is the policy behind BindAuto. Ranks that outnumber the CPUs are
// left unbound, so that the kernel can move one to a CPU that falls idle.
func automatic(ranks, cpus int) Binding {
	if ranks <= cpus {
		return BindCore
	}
	return BindNone
}

func place(ranks int, b Binding, cpus []machine.CPU) Placement {
	if b == BindAuto {
		b = automatic(ranks, len(cpus))
	}
	// In this order, neighbouring ranks come to share a node.
	slices.SortFunc(cpus, func(a, b machine.CPU) int {
		return cmp.Or(a.Node-b.Node, a.Core-b.Core, a.ID-b.ID)
	})
	p := Placement{Binding: b, CPUs: make([][]int, ranks)}
	if b == BindCore {
		slots := coreSlots(ranks, cpus)
		for rank := range ranks {
			p.CPUs[rank] = slots[rank%len(slots)]
		}
		return p
	}
	domain := func(cpu machine.CPU) int {
		if b == BindNUMA {
			return cpu.Node
		}
		return 0
	}
	members := map[int][]int{}
	for _, cpu := range cpus {
		members[domain(cpu)] = append(members[domain(cpu)], cpu.ID)
	}
	for _, ids := range members {
		slices.Sort(ids)
	}
	for rank := range ranks {
		// Nodes take ranks in proportion to their CPUs.
		p.CPUs[rank] = members[domain(cpus[rank*len(cpus)/ranks])]
	}
	return p
}

// coreSlots returns whole cores if there is one for each rank. Otherwise it
// returns single threads, with as few as possible from any one core.
func coreSlots(ranks int, cpus []machine.CPU) [][]int {
	var cores [][]int
	for i, cpu := range cpus {
		if i == 0 || cpu.Core != cpus[i-1].Core {
			cores = append(cores, nil)
		}
		cores[len(cores)-1] = append(cores[len(cores)-1], cpu.ID)
	}
	if ranks <= len(cores) {
		return cores
	}
	taken := make([]int, len(cores))
	for core, left := 0, min(ranks, len(cpus)); left > 0; core = (core + 1) % len(cores) {
		if taken[core] < len(cores[core]) {
			taken[core]++
			left--
		}
	}
	var threads [][]int
	for core, ids := range cores {
		threads = slices.AppendSeq(threads, slices.Chunk(ids[:taken[core]], 1))
	}
	return threads
}
