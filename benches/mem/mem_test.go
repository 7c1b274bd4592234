package mem

import (
	"slices"
	"testing"
	"time"

	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/machine"
)

func TestSweepsFitTheHost(t *testing.T) {
	l3 := func(bytes int64) []machine.Cache { return []machine.Cache{{Level: 3, Bytes: bytes}} }
	for _, c := range []struct {
		host    hardware
		last    int
		threads []int
	}{
		{hardware{usable: 1, memory: 1 << 40}, 256 << 20, []int{1}},
		{hardware{usable: 6, caches: l3(32 << 20), memory: 200 << 20}, 64 << 20, []int{1, 2, 4, 6}},
		{hardware{usable: 256, caches: l3(32 << 20), memory: 1 << 40}, 1 << 30, []int{1, 4, 16, 64, 256}},
		{hardware{usable: 4096, caches: l3(2 << 30), memory: 1 << 40}, 4 << 30, []int{1, 8, 64, 512, 4096}},
	} {
		for _, factor := range []int{2, 4} {
			if sizes := c.host.sizes(factor); sizes[0] != 1<<10 || slices.Max(sizes) != c.last {
				t.Errorf("%+v: sizes %v, want them to end at %d", c.host, sizes, c.last)
			}
		}
		if got := c.host.threadCounts(); !slices.Equal(got, c.threads) {
			t.Errorf("%+v: threads %v, want %v", c.host, got, c.threads)
		}
	}
}

func TestThreadsTakeWholeCoresFirst(t *testing.T) {
	var cpus []machine.CPU
	for id := range 8 {
		cpus = append(cpus, machine.CPU{ID: id, Core: id &^ 1, Node: id / 2 % 2})
	}
	if got, want := spread(cpus), []int{0, 4, 2, 6, 1, 5, 3, 7}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEveryPairMeetsOnce(t *testing.T) {
	for _, n := range []int{2, 3, 8, 255, 256} {
		meetings := make([]int, n*(n-1)/2)
		for round := range n {
			for thread := range n {
				other := partner(thread, round, n)
				if partner(other, round, n) != thread {
					t.Fatalf("%d threads, round %d: %d waits for %d in vain", n, round, thread, other)
				}
				if thread < other {
					meetings[pairIndex(thread, other)]++
				}
			}
		}
		if slices.Min(meetings) != 1 || slices.Max(meetings) != 1 {
			t.Errorf("%d threads: pairs meet %d to %d times", n, slices.Min(meetings), slices.Max(meetings))
		}
	}
}

func TestRingIsOneShuffledCycle(t *testing.T) {
	nodes := make([]node, 1000)
	start := link(nodes, 0)
	seen, neighbours := map[*node]bool{}, 0
	for i := range nodes {
		seen[follow(start, i)] = true
		if nodes[i].next == &nodes[(i+1)%len(nodes)] {
			neighbours++
		}
	}
	if len(seen) != len(nodes) || follow(start, len(nodes)) != start || neighbours > 10 {
		t.Errorf("a lap visits %d of %d nodes, and %d lead to their neighbour", len(seen), len(nodes), neighbours)
	}
}

func TestThreadsArePinnedAndReleased(t *testing.T) {
	if !canPin {
		t.Skip("this system cannot pin threads")
	}
	defer time.AfterFunc(time.Minute, func() { panic("the team hangs") }).Stop()
	before := machine.AllowedCPUs()
	masks := make([][]int, min(2, len(before)))
	withTeam(len(masks), func(team *team) {
		team.run(func(thread int) { masks[thread] = machine.AllowedCPUs() })
	})
	for thread, mask := range masks {
		if !slices.Equal(mask, host().cpus[thread:thread+1]) {
			t.Errorf("thread %d may run on %v", thread, mask)
		}
	}
	if after := machine.AllowedCPUs(); !slices.Equal(after, before) {
		t.Errorf("the caller had CPUs %v, and now has %v", before, after)
	}
}

func TestMoreThreadsThanCPUsAreRefused(t *testing.T) {
	if obstacle(results.Point{Threads: host().usable}, nil) != nil || obstacle(results.Point{Threads: host().usable + 1}, nil) == nil {
		t.Errorf("the limit is not %d threads", host().usable)
	}
}
