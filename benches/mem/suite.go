// Package mem is the suite of memory benchmarks: the bandwidth and latency of each
// level of cache and of main memory, on pinned threads, and the latency between CPUs.
package mem

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/results"
)

const maxThreads = 4096

// Suite is the memory benchmarks.
var Suite = &harness.Suite{
	Name:     "mem",
	Doc:      "pinned threads measure this host's caches and memory",
	Obstacle: obstacle,
	Benches: []harness.Bench{
		scanBench("read", "load every word", scan{func(k kernels) kernel { return k.read }, 1, nil}),
		scanBench("write", "store to every word", scan{func(k kernels) kernel { return k.write }, 0, storesScalar}),
		scanBench("write_nt", "store past the caches", scan{func(k kernels) kernel { return k.writeNT }, 0, storesScalar}),
		scanBench("copy", "a[i] = b[i]", scan{func(k kernels) kernel { return k.copy }, 1, storesX}),
		scanBench("triad", "a[i] = b[i] + s*c[i]", scan{func(k kernels) kernel { return k.triad }, 2, storesTriad}),
		chaseBench(),
		{
			Name: "core_to_core", Doc: "a cache line's one-way time, for all pairs of two or more pinned CPUs",
			Sizes: []int{lineBytes}, FixedSize: true, WholeHost: true,
			Skip: func(results.Point) bool { return !canPin || host().usable < 2 },
			Run:  func(b *harness.B) { withTeam(host().usable, func(t *team) { coreToCore(b, t) }) },
		},
	},
}

func threadsAxis() harness.Axis {
	axis := harness.Count("threads", "pinned threads", func(p *results.Point) *int { return &p.Threads }, maxThreads)
	axis.HostDefault = func() []string { return decimals(host().threadCounts()) }
	return axis
}

func widthAxis() harness.Axis {
	names := decimals(slices.Sorted(maps.Keys(byWidth)))
	return harness.Axis{
		Flag: "width", Usage: "bits in one load or store (default: the widest)", Names: names, Default: names[len(names)-1:],
		Set: func(p *results.Point, value string) (err error) {
			p.Width, err = strconv.Atoi(value)
			return err
		},
	}
}

func decimals(numbers []int) []string {
	texts := make([]string, len(numbers))
	for i, n := range numbers {
		texts[i] = strconv.Itoa(n)
	}
	return texts
}

// sweep makes a bench over sizes, each factor times the last, and numbers of threads.
func sweep(name, doc string, factor int, run func(*harness.B, *team)) harness.Bench {
	return harness.Bench{
		Name: name, Doc: doc + "; the size is that of all threads' arrays, each 64 bytes or more",
		Axes: []harness.Axis{threadsAxis()}, WholeHost: true,
		HostSizes: func() []int { return host().sizes(factor) },
		Memory:    func(p results.Point) float64 { return float64(p.Bytes) },
		Run: func(b *harness.B) {
			host().noteCaches(&b.Extras)
			withTeam(b.Threads, func(t *team) { run(b, t) })
		},
	}
}

func scanBench(name, doc string, s scan) harness.Bench {
	bench := sweep(name, doc, 4, s.run)
	bench.Axes = append(bench.Axes, widthAxis())
	bench.Skip = func(p results.Point) bool { return lines(p, s.arrays()) == 0 || s.kernel(byWidth[p.Width]) == nil }
	return bench
}

func chaseBench() harness.Bench {
	bench := sweep("chase", "the latency of a load that waits for the one before", 2, chase)
	bench.Skip = func(p results.Point) bool { return lines(p, 1) == 0 }
	// Shuffling takes a word for each line.
	bench.Memory = func(p results.Point) float64 { return float64(p.Bytes) * (lineBytes + wordBytes) / lineBytes }
	return bench
}

// obstacle refuses threads that would take turns on a CPU.
func obstacle(p results.Point, _ map[string]string) error {
	if p.Threads > host().usable {
		return fmt.Errorf("--threads %d: each thread needs a CPU, and this process can use %d", p.Threads, host().usable)
	}
	return nil
}
