package twophase

import (
	"slices"
	"testing"
)

func TestAggregatorsAreSpreadOverHosts(t *testing.T) {
	for name, c := range map[string]struct{ hosts, want []int }{
		"one host":    {[]int{0, 0, 0, 0, 0, 0}, []int{0, 2, 4}},
		"block":       {[]int{0, 0, 0, 0, 1, 1, 1, 1}, []int{0, 4, 2, 6}},
		"cyclic":      {[]int{0, 1, 0, 1, 0, 1, 0, 1}, []int{0, 1, 4, 5}},
		"uneven":      {[]int{0, 0, 0, 0, 0, 0, 1, 2}, []int{0, 6, 7, 2, 4}},
		"every rank":  {[]int{0, 1, 1}, []int{0, 1, 2}},
		"fewer seats": {[]int{0, 0, 1, 2}, []int{0, 2}},
	} {
		if got := Spread(c.hosts, len(c.want)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
