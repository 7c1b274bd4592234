package model

import (
	"math"
	"slices"

	"github.com/gobench/gobench/runtime/simulate"
)

const (
	// fewestSizes in a piece leaves it an error to show: a line passes through any two.
	fewestSizes = 3
	mostPieces  = 6
	// mostSizes bounds the search, which is quadratic. Longer sweeps are thinned.
	mostSizes = 2048
	// piecePenalty counts a piece's alpha, beta and break in the Bayesian information criterion.
	piecePenalty = 3
	// noiseFloor is the relative error below which a closer fit is not worth a piece.
	noiseFloor = 0.02
)

type sample struct {
	bytes int
	us    float64
}

// moments holds the sums for least squares on relative error, which fits
// alpha·u + beta·v to 1, with u = 1/time and v = bytes/time.
type moments struct{ n, u, v, uu, uv, vv float64 }

func (m *moments) add(s sample) {
	u, v := 1/s.us, float64(s.bytes)/s.us
	*m = moments{m.n + 1, m.u + u, m.v + v, m.uu + u*u, m.uv + u*v, m.vv + v*v}
}

// line returns the best line with no negative term, and its sum of squared errors.
func (m *moments) line() (alpha, beta, squares float64) {
	determinant := m.uu*m.vv - m.uv*m.uv
	alpha, beta = (m.u*m.vv-m.v*m.uv)/determinant, (m.v*m.uu-m.u*m.uv)/determinant
	switch {
	case determinant <= 0 || beta < 0:
		alpha, beta = m.u/m.uu, 0
	case alpha < 0:
		alpha, beta = 0, m.v/m.vv
	}
	return alpha, beta, max(0, m.n-alpha*m.u-beta*m.v)
}

// piecewise fits at least fewestSizes samples of ascending size.
func piecewise(samples []sample) simulate.Curve {
	if len(samples) > mostSizes {
		var thinned []sample
		for run := range slices.Chunk(samples, len(samples)/mostSizes+1) {
			thinned = append(thinned, run[0])
		}
		samples = thinned
	}
	var curve simulate.Curve
	bounds := cuts(samples)
	for i, first := range bounds[:len(bounds)-1] {
		var m moments
		for _, s := range samples[first:bounds[i+1]] {
			m.add(s)
		}
		piece := simulate.Piece{From: samples[first].bytes}
		piece.Alpha, piece.Beta, _ = m.line()
		if i > 0 {
			piece.From = breakBetween(curve[i-1], piece, samples[first-1].bytes, samples[first].bytes)
		}
		curve = append(curve, piece)
	}
	return curve
}

// cuts returns where each piece starts, and where the last ends. Dynamic programming
// finds the best cuts for each number of pieces, and the penalty chooses among those.
func cuts(samples []sample) []int {
	type split struct {
		squares   float64
		lastStart int
	}
	n := len(samples)
	var best [mostPieces + 1][]split // by pieces, and by samples covered
	for pieces := range best {
		best[pieces] = slices.Repeat([]split{{squares: math.Inf(1)}}, n+1)
	}
	best[0][0].squares = 0
	for start := range n {
		var m moments
		for end := start + 1; end <= n; end++ {
			if m.add(samples[end-1]); end-start < fewestSizes {
				continue
			}
			_, _, squares := m.line()
			for pieces := 1; pieces <= mostPieces; pieces++ {
				if total := best[pieces-1][start].squares + squares; total < best[pieces][end].squares {
					best[pieces][end] = split{total, start}
				}
			}
		}
	}
	score := func(pieces int) float64 {
		size := float64(n)
		return size*math.Log(best[pieces][n].squares/size+noiseFloor*noiseFloor) + piecePenalty*float64(pieces)*math.Log(size)
	}
	chosen := 1
	for pieces := 2; pieces <= mostPieces; pieces++ {
		if score(pieces) < score(chosen) {
			chosen = pieces
		}
	}
	bounds := make([]int, chosen+1)
	bounds[chosen] = n
	for i := chosen; i > 0; i-- {
		bounds[i-1] = best[i][bounds[i]].lastStart
	}
	return bounds
}

// breakBetween places a break after one measured size and up to the next: where
// the lines cross if they do so there, and otherwise at the geometric middle.
func breakBetween(left, right simulate.Piece, last, next int) int {
	at := (right.Alpha - left.Alpha) / (left.Beta - right.Beta)
	if crosses := at > float64(last) && at <= float64(next); !crosses {
		at = math.Sqrt(float64(last) * float64(next))
	}
	return min(next, max(last+1, int(math.Round(at))))
}
