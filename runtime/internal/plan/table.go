package plan

import (
	"fmt"
	"slices"
	"strings"
)

// Collective identifies a collective operation.
type Collective uint8

// The collectives. A final v marks the form with a count for each block.
const (
	Barrier Collective = iota
	Bcast
	Reduce
	Allreduce
	Scan
	Exscan
	Gather
	Gatherv
	Scatter
	Scatterv
	Allgather
	Allgatherv
	Alltoall
	Alltoallv
	ReduceScatter
	ReduceScatterv
	NeighborAllgather
	NeighborAllgatherv
	NeighborAlltoall
	NeighborAlltoallv
	// Collectives is the number of collectives.
	Collectives
)

// Algorithm is one way to carry out a collective.
type Algorithm struct {
	Collective Collective
	Name       string
	// HasRadix says that Call.Radix shapes the plan.
	HasRadix bool
	// Pipelined says that the algorithm overlaps segments, and is slow without any.
	Pipelined bool

	build       func(*builder) // nil for a shared-memory form
	commutative bool           // it reorders operands
	twoLevel    bool
}

// The algorithms that several collectives share.
var (
	shm = Algorithm{Name: "shm"}

	allgathers = []Algorithm{
		{Name: "gather_bcast", build: allgatherGatherBcast},
		{Name: "ring", build: allgatherRing},
		{Name: "bruck", build: allgatherBruck},
		{Name: "recursive_doubling", build: allgatherRecursiveDoubling},
	}
	alltoalls = []Algorithm{
		{Name: "flat", build: alltoallFlat},
		{Name: "pairwise", build: alltoallPairwise},
	}
	reduceScatters = []Algorithm{
		{Name: "ring", build: reduceScatterRing, commutative: true},
		{Name: "recursive_halving", build: reduceScatterRecursiveHalving, commutative: true},
		{Name: "pairwise", build: reduceScatterPairwise},
	}
)

type entry struct {
	name       string
	algorithms []Algorithm
}

func list(name string, shared []Algorithm, own ...Algorithm) entry {
	return entry{name, slices.Concat(shared, own)}
}

var table = [Collectives]entry{
	Barrier: list("barrier", nil,
		Algorithm{Name: "dissemination", build: barrierDissemination},
		Algorithm{Name: "tree", build: barrierTree, HasRadix: true},
		twoLevel("", barrierTwoLevel), shm),
	Bcast: list("bcast", nil, flat(bcastFlat), binomial(bcastBinomial),
		Algorithm{Name: "knomial", build: bcastKnomial, HasRadix: true},
		Algorithm{Name: "chain", build: bcastChain, Pipelined: true},
		Algorithm{Name: "scatter_allgather", build: bcastScatterAllgather},
		twoLevel("", bcastTwoLevel(bcastBinomial)),
		twoLevel("_scatter_allgather", bcastTwoLevel(bcastScatterAllgather)), shm),
	Reduce: list("reduce", nil, flat(reduceFlat), binomial(reduceBinomial),
		Algorithm{Name: "rabenseifner", build: reduceRabenseifner},
		twoLevel("", reduceTwoLevel(reduceBinomial)),
		twoLevel("_rabenseifner", reduceTwoLevel(reduceRabenseifner)), shm),
	Allreduce: list("allreduce", nil,
		Algorithm{Name: "reduce_bcast", build: allreduceReduceBcast},
		Algorithm{Name: "recursive_doubling", build: allreduceRecursiveDoubling},
		Algorithm{Name: "ring", build: allreduceRing, commutative: true},
		Algorithm{Name: "rabenseifner", build: allreduceRabenseifner},
		twoLevel("", allreduceTwoLevel(reduceBinomial, allreduceRecursiveDoubling)),
		twoLevel("_rabenseifner", allreduceTwoLevel(reduceRabenseifner, allreduceRabenseifner)), shm),
	Scan: list("scan", nil,
		Algorithm{Name: "linear", build: scanLinear},
		Algorithm{Name: "recursive_doubling", build: scanRecursiveDoubling}),
	Exscan: list("exscan", nil,
		Algorithm{Name: "linear", build: exscanLinear},
		Algorithm{Name: "recursive_doubling", build: exscanRecursiveDoubling}),
	Gather:     list("gather", nil, flat(gatherFlat), binomial(gatherBinomial), twoLevel("", gatherTwoLevel), shm),
	Gatherv:    list("gatherv", nil, flat(gatherFlat)),
	Scatter:    list("scatter", nil, flat(scatterFlat), binomial(scatterBinomial), twoLevel("", scatterTwoLevel), shm),
	Scatterv:   list("scatterv", nil, flat(scatterFlat)),
	Allgather:  list("allgather", allgathers, twoLevel("", allgatherTwoLevel), shm),
	Allgatherv: list("allgatherv", allgathers),
	Alltoall:   list("alltoall", alltoalls, Algorithm{Name: "bruck", build: alltoallBruck}, twoLevel("", alltoallTwoLevel), shm),
	Alltoallv:  list("alltoallv", alltoalls),
	ReduceScatter: list("reduce_scatter", reduceScatters,
		twoLevel("", reduceScatterTwoLevel(reduceScatterRecursiveHalving)),
		twoLevel("_pairwise", reduceScatterTwoLevel(reduceScatterPairwise)), shm),
	ReduceScatterv:     list("reduce_scatterv", reduceScatters),
	NeighborAllgather:  list("neighbor_allgather", nil, flat(neighborAllgatherFlat)),
	NeighborAllgatherv: list("neighbor_allgatherv", nil, flat(neighborAllgatherFlat)),
	NeighborAlltoall:   list("neighbor_alltoall", nil, flat(neighborAlltoallFlat)),
	NeighborAlltoallv:  list("neighbor_alltoallv", nil, flat(neighborAlltoallFlat)),
}

func flat(build func(*builder)) Algorithm     { return Algorithm{Name: "flat", build: build} }
func binomial(build func(*builder)) Algorithm { return Algorithm{Name: "binomial", build: build} }

func twoLevel(variant string, build func(*builder)) Algorithm {
	return Algorithm{Name: "two_level" + variant, build: build, twoLevel: true}
}

func init() {
	for c := range Collectives {
		for i := range table[c].algorithms {
			a := &table[c].algorithms[i]
			a.Collective, a.commutative = c, a.commutative || a.twoLevel && c.Reduces()
		}
	}
}

// ParseCollective returns the collective that has the given String.
func ParseCollective(name string) (Collective, error) {
	var names []string
	for c := range Collectives {
		if c.String() == name {
			return c, nil
		}
		names = append(names, c.String())
	}
	return 0, fmt.Errorf("no collective is called %q; there are %s", name, strings.Join(names, ", "))
}

// String returns the collective's name in profiles, such as "reduce_scatter".
func (c Collective) String() string { return table[c].name }

// SharesSize reports whether every rank of a call knows the same size for it.
// Only then may the size have a say in the choice of algorithm.
func (c Collective) SharesSize() bool {
	return c < NeighborAllgather && 1<<c&(1<<Gatherv|1<<Scatterv|1<<Alltoallv) == 0
}

// Reduces reports whether the collective takes an operation.
func (c Collective) Reduces() bool {
	return 1<<c&(1<<Reduce|1<<Allreduce|1<<Scan|1<<Exscan|1<<ReduceScatter|1<<ReduceScatterv) != 0
}

// Listed reports whether the collective takes a count for each block.
func (c Collective) Listed() bool {
	const listed = 1<<Gatherv | 1<<Scatterv | 1<<Allgatherv | 1<<Alltoallv | 1<<ReduceScatterv |
		1<<NeighborAllgatherv | 1<<NeighborAlltoallv
	return 1<<c&listed != 0
}

// Algorithms returns the collective's algorithms, which the caller must not change.
func (c Collective) Algorithms() []Algorithm { return table[c].algorithms }

// Find returns the algorithm of that name.
func (c Collective) Find(name string) (*Algorithm, error) {
	all := c.Algorithms()
	for i := range all {
		if all[i].Name == name {
			return &all[i], nil
		}
	}
	return nil, fmt.Errorf("%v has no algorithm %q; it has %s", c, name, strings.Join(c.Names(), ", "))
}

// Names returns the names of the collective's algorithms.
func (c Collective) Names() []string {
	var names []string
	for _, a := range c.Algorithms() {
		names = append(names, a.Name)
	}
	return names
}

// IsPlan reports whether Plan.Build can build the algorithm. The others work
// directly on shared memory.
func (a *Algorithm) IsPlan() bool { return a.build != nil }

// Segmented reports whether Call.Segment shapes the plan: it does wherever each
// element of the vector is treated on its own, and in every shared-memory form that moves data.
func (a *Algorithm) Segmented() bool {
	return Bcast <= a.Collective && (a.Collective <= Exscan || !a.IsPlan())
}

// Obstacle returns why the algorithm cannot serve a call, or "" if it can.
func (a *Algorithm) Obstacle(commutative, blocking bool, transport Transport) string {
	switch {
	case a.commutative && !commutative:
		return "it combines ranks out of order, and the operation is not commutative"
	case a.twoLevel && transport != Mixed:
		return "it serves only ranks on several hosts, some of which share one"
	case !a.IsPlan() && (!blocking || transport != Shm):
		return "it serves only blocking calls whose ranks all share memory"
	}
	return ""
}
