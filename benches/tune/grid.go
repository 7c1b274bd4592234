package tune

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gobench/gobench/benches/coll"
	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/machine"
	"github.com/gobench/gobench/runtime/mpi"
)

var (
	// tuningSizes put the boundaries of rules on even powers of two, where protocols tend to change.
	tuningSizes = []int{8, 128, 512, 2 << 10, 8 << 10, 32 << 10, 128 << 10, 512 << 10, 2 << 20}
	// checkingSizes are none of those, and reach beyond them.
	checkingSizes = []int{24, 200, 1400, 5000, 20_000, 48_000, 200_000, 800_000, 3_000_000}

	segments = []int{16 << 10, 128 << 10, 512 << 10}
	radices  = []int{2, 8, 16}
)

const (
	// rankMemory bounds a rank's buffers, and with them the time of one call.
	rankMemory = 8 << 20
	// mostSegments is as many as can pay.
	mostSegments = 32
	// mostSharing is how many ranks are tried on shared cores, unless twice the cores are more.
	mostSharing = 32
)

// usableCores is the most ranks that have a core each.
func usableCores() int { return max(1, int(machine.UsableCores())) }

// Crowded reports whether so many ranks would outnumber this machine's cores.
func Crowded(ranks int) bool { return ranks > usableCores() }

// tuningRanks has few powers of two: what wins elsewhere does well on those too, but not the other way round.
func tuningRanks(cores int) []int {
	var counts []int
	for _, n := range []int{2, 4, 7, 14, 48} {
		if n == 2 && cores > 2 || 3*n <= 2*cores {
			counts = append(counts, n)
		}
	}
	if cores > 1 {
		counts = append(counts, cores)
	}
	counts = append(counts, 2*cores)
	for _, n := range []int{7 * cores / 2, 6 * cores} {
		if n <= mostSharing {
			counts = append(counts, n)
		}
	}
	return counts
}

// checkingRanks lies between the tuning counts. It keeps 2, which may be the only count with a core each.
func checkingRanks(cores int) []int {
	counts, tuned := []int{2}, tuningRanks(cores)
	for i := 1; i < len(tuned); i++ {
		if between := midway(tuned[i-1], tuned[i]) + 1; between < tuned[i] {
			counts = append(counts, between)
		}
	}
	return counts
}

// midway returns the last number that is no nearer to b than to a, by ratio.
func midway(a, b int) int { return int(math.Sqrt(float64(a) * float64(b))) }

// Tunable lists the collectives that have a choice of algorithms, and whose
// ranks all know the size that the choice depends on.
func Tunable() []string {
	var names []string
	for _, c := range coll.Collectives {
		if !slices.Contains([]string{"gatherv", "scatterv", "alltoallv"}, c.Name) {
			names = append(names, c.Name)
		}
	}
	return names
}

func collectiveNamed(name string) coll.Collective {
	return coll.Collectives[slices.IndexFunc(coll.Collectives, func(c coll.Collective) bool { return c.Name == name })]
}

// choice is an algorithm with its parameters, which are 0 for its defaults.
type choice struct {
	Algorithm      string
	Segment, Radix int
}

func (c choice) options() []mpi.Option {
	return []mpi.Option{mpi.Algorithm(c.Algorithm), mpi.Segment(c.Segment), mpi.Radix(c.Radix)}
}

func (c choice) String() string {
	words := []string{c.Algorithm}
	if c.Segment > 0 {
		words = append(words, "segment "+results.FormatBytes(c.Segment))
	}
	if c.Radix > 0 {
		words = append(words, fmt.Sprint("radix ", c.Radix))
	}
	return strings.Join(words, ", ")
}

// cell is one case in which algorithms race.
type cell struct {
	Collective   string
	Ranks, Bytes int
	Crowded      bool
	Transport    mpi.Transport
}

func (c cell) point() results.Point { return results.Point{Ranks: c.Ranks, Bytes: c.Bytes} }

func (c cell) String() string {
	if c.Bytes == 0 {
		return fmt.Sprintf("%s on %d ranks", c.Collective, c.Ranks)
	}
	return fmt.Sprintf("%s of %s on %d ranks", c.Collective, results.FormatBytes(c.Bytes), c.Ranks)
}

// cellsOf returns the cells of one rank count, by collective and then by size.
func cellsOf(collectives []string, ranks int, sizes []int) []cell {
	var cells []cell
	for _, name := range collectives {
		collective, own := collectiveNamed(name), sizes
		if !collective.HasSize() {
			own = []int{0}
		}
		for _, size := range own {
			c := cell{Collective: name, Ranks: ranks, Bytes: size}
			// Ranks that share a core share its allowance, four to one.
			if collective.Memory(c.point()) <= rankMemory*float64(min(ranks, 4*usableCores())) {
				cells = append(cells, c)
			}
		}
	}
	return cells
}

// under returns what the cell's call runs under a profile.
func (c cell) under(profile *mpi.Profile, opts ...mpi.Option) (choice, error) {
	chosen, err := profile.Explain(mpi.Case{Collective: c.Collective, Bytes: c.Bytes, Transport: c.Transport}, c.Ranks, c.Crowded, opts...)
	return choice{chosen.Algorithm, chosen.Segment, chosen.Radix}, err
}

// entrants returns the seeds, and then every other choice that can serve the cell, plain ones first.
func (c cell) entrants(seeds []choice) []choice {
	var plain, varied []choice
	for _, a := range harness.Must(mpi.Algorithms(c.Collective)) {
		plain = append(plain, choice{Algorithm: a.Name})
		for _, segment := range segments {
			if a.Segmented && segment < c.Bytes && c.Bytes <= mostSegments*segment {
				varied = append(varied, choice{Algorithm: a.Name, Segment: segment})
			}
		}
		for _, radix := range radices {
			if a.HasRadix && c.Ranks > 2 && radix < 2*c.Ranks {
				varied = append(varied, choice{Algorithm: a.Name, Radix: radix})
			}
		}
	}
	entrants := slices.Clone(seeds)
	for _, wish := range append(plain, varied...) {
		granted, err := c.under(new(mpi.Profile), wish.options()...)
		if err == nil && !slices.ContainsFunc(entrants, func(e choice) bool { return c.effective(e) == c.effective(granted) }) {
			entrants = append(entrants, granted)
		}
	}
	return entrants
}

// effective drops a segment size that leaves the cell's vector whole.
func (c cell) effective(chosen choice) choice {
	if chosen.Segment >= c.Bytes {
		chosen.Segment = 0
	}
	return chosen
}
