package job

import (
	"slices"
	"testing"
)

func TestCensusTellsMemoryFromCores(t *testing.T) {
	c, err := takeCensus([]whereabouts{
		{Host: "a", Kernel: "1", Node: "1", Island: "a", CPUs: []int{0}, Quota: 100},
		{Host: "b", Kernel: "2", Node: "2", Island: "b", CPUs: []int{0, 1, 2, 3}, Quota: 0.5},
		{Host: "a", Kernel: "1", Node: "1", Island: "a", CPUs: []int{1}, Quota: 100},
		{Host: "b", Kernel: "2", Node: "2", Island: "b, in a container", CPUs: []int{0, 1, 2, 3}, Quota: 0.5},
		{Host: "a", Kernel: "3", Node: "3", Island: "c", CPUs: []int{5}, Quota: 100},
	})
	if err != nil {
		t.Fatal(err)
	}
	var watched []int
	for rank := range c.Island {
		watched = append(watched, c.watched(rank))
	}
	for name, pair := range map[string][2][]int{
		"islands":    {c.Island, {0, 1, 0, 2, 3}},
		"crowding":   {c.Crowding, {1, 2, 2, 1}},
		"neighbours": {c.neighbours(2), {0, 2}},
		"watched":    {watched, {1, 4, -1, -1, 0}},
	} {
		if !slices.Equal(pair[0], pair[1]) {
			t.Errorf("%s: got %v, want %v", name, pair[0], pair[1])
		}
	}
}
