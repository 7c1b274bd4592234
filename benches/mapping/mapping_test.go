package mapping

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func silent(ranks int) *Traffic { return &Traffic{make(graph, ranks)} }

// stencil is a five-point stencil with shuffled ranks and one byte on each edge.
func stencil(width, height int, seed uint64) *Traffic {
	t, rank := silent(width*height), rand.New(rand.NewPCG(seed, 0)).Perm(width*height)
	for at := range rank {
		if at%width > 0 {
			t.graph.add(rank[at], rank[at-1], 1)
		}
		if at >= width {
			t.graph.add(rank[at], rank[at-width], 1)
		}
	}
	return t
}

// cliques has shuffled groups of ranks that exchange 100 bytes within a group and `between` outside it.
func cliques(between float64, sizes ...int) *Traffic {
	var groupOf []int
	for group, size := range sizes {
		groupOf = append(groupOf, slices.Repeat([]int{group}, size)...)
	}
	groupOf = pick(groupOf, rand.New(rand.NewPCG(7, 0)).Perm(len(groupOf)))
	t := silent(len(groupOf))
	for a := range groupOf {
		for b := range a {
			if groupOf[a] == groupOf[b] {
				t.graph.add(a, b, 100)
			} else {
				t.graph.add(a, b, between)
			}
		}
	}
	return t
}

func place(t *testing.T, traffic *Traffic, c Cluster, known ...[]int) (hostOf []int, cost float64) {
	t.Helper()
	hostOf = traffic.Place(c, known...)
	if len(hostOf) != traffic.Ranks() {
		t.Fatalf("placed %d of %d ranks", len(hostOf), traffic.Ranks())
	}
	for host, ranks := range members(hostOf, len(c.Slots)) {
		if len(ranks) > c.Slots[host] {
			t.Fatalf("host %d has %d ranks in %d slots", host, len(ranks), c.Slots[host])
		}
	}
	return hostOf, traffic.Cost(c, hostOf)
}

// Square tiles are optimal, as no set of cells has a shorter outline than a square.
func TestStencilsComeWithinAFifthOfTheOptimum(t *testing.T) {
	for _, c := range []struct{ across, down, tile int }{
		{2, 2, 4}, {3, 3, 4}, {4, 4, 2}, {4, 4, 4}, {5, 5, 4}, {3, 2, 8}, {7, 1, 6}, {4, 4, 8}, {6, 6, 5}, {2, 2, 16}, {8, 8, 8},
	} {
		width, height, hosts := c.across*c.tile, c.down*c.tile, c.across*c.down
		t.Run(fmt.Sprintf("%dx%d on %d", width, height, hosts), func(t *testing.T) {
			t.Parallel()
			optimum := float64((c.across-1)*height + (c.down-1)*width)
			_, cost := place(t, stencil(width, height, uint64(hosts)), Cluster{Slots: slices.Repeat([]int{c.tile * c.tile}, hosts)})
			if t.Logf("%.3f of the optimum", cost/optimum); cost > 1.2*optimum || cost < optimum {
				t.Errorf("cut %v edges; the optimum is %v", cost, optimum)
			}
		})
	}
}

func TestGroupsStayWhole(t *testing.T) {
	for name, c := range map[string]struct{ sizes, slots []int }{
		"unequal slots":     {[]int{16, 4, 8, 12}, []int{4, 12, 16, 8}},
		"spare slots":       {slices.Repeat([]int{8}, 8), slices.Repeat([]int{12}, 8)},
		"spare hosts":       {slices.Repeat([]int{8}, 3), slices.Repeat([]int{8}, 20)},
		"one host is ample": {[]int{5, 5}, []int{2, 64, 2}},
	} {
		if _, cost := place(t, cliques(0, c.sizes...), Cluster{Slots: c.slots}); cost != 0 {
			t.Errorf("%s: %v bytes cross hosts", name, cost)
		}
	}
}

func TestDenseTraffic(t *testing.T) {
	const hosts, slots = 16, 64
	sizes := slices.Repeat([]int{slots}, hosts)
	if _, cost := place(t, cliques(60, sizes...), Cluster{Slots: sizes}); cost != 60*hosts*slots*(hosts-1)*slots/2 {
		t.Errorf("a group was split: the cost is %v", cost)
	}
}

func prices(hosts int, price func(a, b int) float64) [][]float64 {
	cost := make([][]float64, hosts)
	for a := range cost {
		for b := range hosts {
			cost[a] = append(cost[a], price(min(a, b), max(a, b)))
		}
	}
	return cost
}

func TestDearLinksAreAvoided(t *testing.T) {
	for name, c := range map[string]struct {
		hosts int
		price func(a, b int) float64
		want  float64 // for four tiles in a row, with four edges at each border
	}{
		"slow link": {4, func(a, b int) float64 { return map[bool]float64{true: 50, false: 1}[a == 1 && b == 2] }, 12},
		"slow host": {5, func(a, _ int) float64 { return map[bool]float64{true: 50, false: 1}[a == 0] }, 12},
		"two racks": {4, func(a, b int) float64 { return float64(1 + 9*((a+b)%2)) }, 48},
	} {
		cluster := Cluster{slices.Repeat([]int{16}, c.hosts), prices(c.hosts, c.price)}
		if _, cost := place(t, stencil(16, 4, 1), cluster); cost != c.want {
			t.Errorf("%s: the cost is %v, want %v", name, cost, c.want)
		}
	}
}

func TestAnyPlacementFitsRepeatsAndBeatsTheKnownOne(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 1))
		var c Cluster
		var known []int
		for host := range 1 + random.IntN(7) {
			c.Slots = append(c.Slots, 1+random.IntN(12))
			known = append(known, slices.Repeat([]int{host}, c.Slots[host])...)
		}
		if seed%2 == 0 {
			c.Cost = prices(len(c.Slots), func(a, b int) float64 { return float64(1 + (a*7+b*3)%5) })
		}
		known = known[:len(known)-random.IntN(len(known))*random.IntN(2)]
		traffic := silent(len(known))
		for range random.IntN(4 * len(known)) {
			traffic.graph.add(random.IntN(1+random.IntN(len(known))), random.IntN(len(known)), float64(int(1)<<random.IntN(40)))
		}
		first, cost := place(t, traffic, c, known)
		if again, _ := place(t, traffic, c, known); !slices.Equal(first, again) || cost > traffic.Cost(c, known) {
			t.Errorf("seed %d: placed %v and then %v, at a cost of %v against %v", seed, first, again, cost, traffic.Cost(c, known))
		}
	}
}
