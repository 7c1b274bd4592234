package mpi

import (
	"math"
	"slices"

	"github.com/gobench/gobench/runtime/internal/comm"
)

// BalancedDims returns the lengths of a grid of exactly so many ranks. It keeps each positive
// length in dims and chooses one for each zero: BalancedDims(12, 0, 0) is [4 3].
//
// The chosen lengths are in falling order, and the longest and the shortest are as close as they
// can be. Among equally close choices, it takes the one whose lengths come first in lexical order.
func BalancedDims(ranks int, dims ...int) ([]int, error) {
	if ranks < 1 || ranks > math.MaxInt32 {
		return nil, comm.Invalid("a grid has from 1 to %d ranks, not %d", math.MaxInt32, ranks)
	}
	rest, free := ranks, 0
	for dim, length := range dims {
		switch {
		case length < 0:
			return nil, comm.Invalid("dimension %d has length %d", dim, length)
		case length == 0:
			free++
		case rest%length != 0:
			return nil, comm.Invalid("the fixed lengths in %v do not divide %d ranks", dims, ranks)
		default:
			rest /= length
		}
	}
	if free == 0 && rest != 1 {
		return nil, comm.Invalid("a grid of %v has %d ranks, not %d", dims, ranks/rest, ranks)
	}
	chosen := balancedFactors(rest, free)
	dims = slices.Clone(dims)
	for dim := range dims {
		if dims[dim] == 0 {
			dims[dim], chosen = chosen[0], chosen[1:]
		}
	}
	return dims, nil
}

// balancedFactors searches the falling lists of count factors of n in lexical order. Handing out
// prime factors greedily is not enough: that makes 72 into 12 x 6, and not 9 x 8.
func balancedFactors(n, count int) []int {
	divisors := divisorsOf(n)
	var best []int
	bestSpread := n
	var search func(factors []int, rest int)
	search = func(factors []int, rest int) {
		left := count - len(factors)
		if rest == 1 {
			shortest := 1
			if left == 0 {
				shortest = factors[count-1]
			}
			if spread := factors[0] - shortest; spread < bestSpread {
				best, bestSpread = factors, spread
			}
			return
		}
		for _, factor := range divisors[1:] {
			if factor > rest || len(factors) > 0 && factor > factors[len(factors)-1] {
				break
			}
			// No later factor is larger, so this one has to be large enough for them to make up the rest.
			if rest%factor != 0 || math.Pow(float64(factor), float64(left)) < float64(rest) {
				continue
			}
			next := append(slices.Clip(factors), factor)
			// The shortest length is at most the geometric mean of those left, rounded down; 0.01 covers rounding error.
			if shortest := int(math.Pow(float64(rest), 1/float64(left)) + 0.01); next[0]-shortest < bestSpread {
				search(next, rest/factor)
			}
		}
	}
	if n > 1 {
		search(nil, n)
	}
	return append(best, slices.Repeat([]int{1}, count-len(best))...)
}

// divisorsOf returns the divisors of n in rising order.
func divisorsOf(n int) (divisors []int) {
	for d := 1; d*d <= n; d++ {
		if n%d == 0 {
			divisors = append(divisors, d, n/d)
		}
	}
	slices.Sort(divisors)
	return slices.Compact(divisors)
}
