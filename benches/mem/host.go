package mem

import (
	"cmp"
	"slices"
	"sync"

	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/machine"
)

const (
	lineBytes = 64
	firstSize = 1 << 10
	// The sweep ends far past the last cache, and past the several of a large machine.
	pastCache     = 4
	bytesPerCPU   = 4 << 20
	leastLastSize = 256 << 20
	mostLastSize  = 4 << 30
	// mostThreadCounts bounds the default sweep, however many CPUs there are.
	mostThreadCounts = 5
)

// hardware is what the suite fits itself to.
type hardware struct {
	cpus   []int // in the order in which threads take them
	usable int   // how many can be busy at once
	caches []machine.Cache
	memory int64
}

// host is not read at start-up, which every rank of every suite would pay for.
var host = sync.OnceValue(func() hardware {
	memory, err := machine.AvailableMemory()
	if err != nil {
		memory = mostLastSize // the harness meets the same error, and reports it
	}
	return hardware{spread(machine.Topology()), max(1, int(machine.UsableCores())), machine.Describe().Caches, memory}
})

// spread gives every core a thread, node by node, before any core gets a second.
func spread(cpus []machine.CPU) []int {
	turn, taken := map[int]int{}, map[int]int{}
	var ids []int
	for _, cpu := range cpus {
		turn[cpu.ID] = taken[cpu.Core]
		taken[cpu.Core]++
	}
	for _, cpu := range slices.SortedStableFunc(slices.Values(cpus), func(a, b machine.CPU) int {
		return cmp.Or(turn[a.ID]-turn[b.ID], a.Node-b.Node)
	}) {
		ids = append(ids, cpu.ID)
	}
	return ids
}

// sizes returns a default sweep, each size factor times the one before.
// It takes at most half of the memory that is left.
func (h hardware) sizes(factor int) []int {
	wanted := max(leastLastSize, bytesPerCPU*h.usable)
	for _, cache := range h.caches {
		wanted = max(wanted, pastCache*int(cache.Bytes))
	}
	sizes := []int{firstSize}
	for size := firstSize; size < min(wanted, mostLastSize) && int64(size*factor) <= h.memory/2; {
		size *= factor
		sizes = append(sizes, size)
	}
	return sizes
}

// threadCounts returns a few powers of one number, and then all usable CPUs.
func (h hardware) threadCounts() []int {
	for factor := 2; ; factor *= 2 {
		var counts []int
		for n := 1; n < h.usable; n *= factor {
			counts = append(counts, n)
		}
		if len(counts) < mostThreadCounts {
			return append(counts, h.usable)
		}
	}
}

// noteCaches records the cache sizes, for figures to mark.
func (h hardware) noteCaches(extras *results.Extras) {
	for _, cache := range h.caches {
		if cache.Level >= 1 && cache.Level <= len(extras.CacheBytes) {
			extras.CacheBytes[cache.Level-1] = int(cache.Bytes)
		}
	}
}
