package mpi_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/gobench/gobench/runtime/mpi"
)

// everyFactorList returns all falling lists of count factors of n, in lexical order.
func everyFactorList(n, count, limit int) (lists [][]int) {
	if count == 0 && n == 1 {
		return [][]int{nil}
	}
	for factor := 1; count > 0 && factor <= min(n, limit); factor++ {
		if n%factor == 0 {
			for _, rest := range everyFactorList(n/factor, count-1, factor) {
				lists = append(lists, append([]int{factor}, rest...))
			}
		}
	}
	return lists
}

func TestBalancedDimsAreTheBest(t *testing.T) {
	spread := func(dims []int) int { return slices.Max(dims) - slices.Min(dims) }
	for ranks := 1; ranks <= 1500; ranks++ {
		for count := 1; count <= 5; count++ {
			want := slices.MinFunc(everyFactorList(ranks, count, ranks), func(a, b []int) int { return spread(a) - spread(b) })
			if got, err := mpi.BalancedDims(ranks, make([]int, count)...); err != nil || !slices.Equal(got, want) {
				t.Fatalf("%d ranks in %d dimensions: %v, %v; want %v", ranks, count, got, err, want)
			}
		}
	}
}

func TestBalancedDimsAtTheEdges(t *testing.T) {
	const manyDivisors = 2095133040 // 2^4 3^4 5 7 11 13 17 19
	for _, c := range []struct {
		ranks      int
		dims, want []int // no want: an error
	}{
		{24, []int{0, 2, 0}, []int{4, 2, 3}},
		{6, []int{2, 3}, []int{2, 3}},
		{1, nil, []int{}},
		{math.MaxInt32, []int{0, 0}, []int{math.MaxInt32, 1}},
		{manyDivisors, make([]int, 9), []int{19, 17, 13, 11, 10, 9, 9, 8, 7}},
		{manyDivisors, make([]int, 16), []int{19, 17, 13, 11, 7, 5, 3, 3, 3, 3, 2, 2, 2, 2, 1, 1}},
		{7, []int{0, 3}, nil},
		{12, []int{2, 3}, nil},
		{2, nil, nil},
		{4, []int{-2, 0}, nil},
		{0, []int{0}, nil},
		{math.MaxInt, []int{0}, nil},
	} {
		given := slices.Clone(c.dims)
		got, err := mpi.BalancedDims(c.ranks, given...)
		if !slices.Equal(got, c.want) || errors.Is(err, mpi.ErrArgument) != (c.want == nil) || !slices.Equal(given, c.dims) {
			t.Errorf("BalancedDims(%d, %v) = %v, %v; want %v", c.ranks, c.dims, got, err, c.want)
		}
	}
}
