package mpi_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gobench/gobench/runtime/internal/testjob"
	"github.com/gobench/gobench/runtime/layout"
	"github.com/gobench/gobench/runtime/mpi"
)

func TestBadCollectiveArgumentsAreRefusedAndHarmless(t *testing.T) {
	testjob.Default.Run(t, 2, func(c *mpi.Comm) error {
		x, y := make([]int, 8), make([]int, 8)
		blocks := func(counts []int, offsets ...int) mpi.Blocks { return mpi.Blocks{Counts: counts, Offsets: offsets} }
		twos := blocks([]int{2, 2})
		_, initErr := mpi.BcastInit(c, x, -1)
		for want, err := range map[string]error{
			"root 2 is not":                     mpi.Bcast(c, x, 2),
			"BcastInit on rank":                 initErr,
			"Iscan on rank":                     mpi.WaitAll(mpi.Iscan(c, x[:1], y, mpi.Sum)),
			"dst has 7 elements and src has 8":  mpi.Allreduce(c, x[:7], y, mpi.Sum),
			"dst has 8 elements and needs 6":    mpi.Allgather(c, x, y[:3]),
			"src has 8 elements and needs 6":    mpi.ReduceScatter(c, x[:3], y, mpi.Sum),
			"do not make 2 equal blocks":        mpi.Alltoall(c, x[:7], y[:7]),
			"dst and src overlap":               mpi.Allreduce(c, x[1:], x[:7], mpi.Sum),
			"src overlap, but":                  mpi.Allgather(c, x, x[1:5]),
			"overlap, but not":                  mpi.Alltoallv(c, x, twos, x, blocks([]int{2, 2}, 4, 6)),
			"dst has 1 counts and needs 2":      mpi.Allgatherv(c, x, blocks([]int{2}), y[:2]),
			"dst has 1 offsets":                 mpi.Allgatherv(c, x, blocks([]int{2, 2}, 0), y[:2]),
			"from 7 on, is not within the 8":    mpi.Allgatherv(c, x, blocks([]int{2, 2}, 0, 7), y[:2]),
			"block 0, of -1":                    mpi.ReduceScatterv(c, x, y, []int{-1, 2}, mpi.Sum),
			"block 1, of 9223372036854775807":   mpi.Allgatherv(c, x, blocks([]int{2, math.MaxInt}), y[:2]),
			"blocks 1 and 0 of dst overlap":     mpi.Allgatherv(c, x, blocks([]int{2, 2}, 1, 0), y[:2]),
			"the other buffer has 3":            mpi.Allgatherv(c, x, twos, y[:3]),
			"2 elements in src and 1 in dst":    mpi.Alltoallv(c, x, blocks([]int{1, 1}), y, twos),
			"no topology":                       mpi.NeighborAllgather(c, x, y),
			"takes no From":                     mpi.Barrier(c, mpi.From(layout.Element())),
			"selects an element twice":          mpi.Allreduce(c, x, y[:2], mpi.Sum, mpi.Into(layout.Indexed([]int{1, 1}, []int{0, 0}, nil))),
			`has no algorithm "ring"; it has`:   mpi.Bcast(c, x, 0, mpi.Algorithm("ring")),
			"the operation is not commutative":  mpi.Allreduce(c, x, y, mpi.Replace, mpi.Algorithm("ring")),
			"serves only blocking calls":        mpi.WaitAll(mpi.Ibarrier(c, mpi.Algorithm("shm"))),
			"algorithm bruck takes no segment":  mpi.Alltoall(c, x, y, mpi.Algorithm("bruck"), mpi.Segment(8)),
			"algorithm binomial takes no radix": mpi.Bcast(c, x, 0, mpi.Algorithm("binomial"), mpi.Radix(3)),
		} {
			if !errors.Is(err, mpi.ErrArgument) || !strings.Contains(err.Error(), want) {
				return fmt.Errorf("got %w, want %q", err, want)
			}
		}
		if err := mpi.Bcast(c, []string{"a"}, 0); !errors.Is(err, mpi.ErrType) {
			return fmt.Errorf("strings gave %w", err)
		}
		x[0] = 1
		if err := mpi.Allreduce(c, x, x, mpi.Sum); err != nil || x[0] != 2 {
			return fmt.Errorf("afterwards: %v, %w", x, err)
		}
		return nil
	})
}

func TestCollectivesWithLayouts(t *testing.T) {
	testjob.Each(t, 2, func(c *mpi.Comm) error {
		evens, odds := layout.Strided(4, 1, 2, nil), layout.Indexed([]int{1, 1, 1, 1}, []int{1, 3, 5, 7}, nil)
		from, into := mpi.From(evens), mpi.Into(odds)
		gap := mpi.Blocks{Counts: []int{1, 1}, Offsets: []int{3, 0}}
		for i, test := range []struct {
			call func(x []int) error
			want [2][]int
		}{
			{
				func(x []int) error { return mpi.Bcast(c, x, 1, from, into) },
				[2][]int{{0, 10, 2, 12, 4, 14, 6, 16}, {10, 11, 12, 13, 14, 15, 16, 17}},
			},
			{
				func(x []int) error { return mpi.Allreduce(c, x, x, mpi.Sum, from, mpi.Into(evens)) },
				[2][]int{{10, 1, 14, 3, 18, 5, 22, 7}, {10, 11, 14, 13, 18, 15, 22, 17}},
			},
			{
				func(x []int) error { return mpi.Exscan(c, x, x, mpi.Sum, from, into) },
				[2][]int{{0, 1, 2, 3, 4, 5, 6, 7}, {10, 0, 12, 2, 14, 4, 16, 6}},
			},
			{
				func(x []int) error { return mpi.WaitAll(mpi.Ialltoall(c, x, x, from, into)) },
				[2][]int{{0, 0, 2, 2, 4, 10, 6, 12}, {10, 4, 12, 6, 14, 14, 16, 16}},
			},
			{
				func(x []int) error { return mpi.Allgatherv(c, x, gap, x[2:3], into) },
				[2][]int{{0, 12, 2, 3, 4, 5, 6, 2}, {10, 12, 12, 13, 14, 15, 16, 2}},
			},
			{
				func(x []int) error { // only one rank has a layout
					if c.Rank() == 0 {
						return mpi.Gather(c, x, x[:2], 0, into)
					}
					return mpi.Gather(c, nil, x[:2], 0)
				},
				[2][]int{{0, 0, 2, 1, 4, 10, 6, 11}, {10, 11, 12, 13, 14, 15, 16, 17}},
			},
		} {
			x := make([]int, 8)
			for i := range x {
				x[i] = 10*c.Rank() + i
			}
			if err := test.call(x); err != nil || !slices.Equal(x, test.want[c.Rank()]) {
				return fmt.Errorf("case %d: %v, %w", i, x, err)
			}
		}
		return nil
	})
}

// A call that is like the last one skips its checks, so each of these differs from it in one way.
func TestNearlyRepeatedCollectivesAreCheckedAfresh(t *testing.T) {
	testjob.Default.Run(t, 2, func(c *mpi.Comm) error {
		var x, y [4]int64
		var floats [2]float64
		for i, test := range []struct {
			call func() error
			ok   func() bool // nil if the call must be refused
		}{
			{func() error { return mpi.Allreduce(c, y[:1], x[:2], mpi.Sum) }, nil},
			{func() error { return mpi.Allreduce(c, y[:2], x[:1], mpi.Sum) }, nil},
			{func() error { return mpi.Allreduce(c, x[1:3], x[:2], mpi.Sum) }, nil},
			{func() error { return mpi.Allreduce(c, y[:2], x[:2], mpi.Sum, mpi.Algorithm("none")) }, nil},
			{func() error { return mpi.Allreduce(c, y[:2], x[:2], mpi.Sum, mpi.Segment(-1)) }, nil},
			{func() error { return mpi.Allreduce(c, y[:2], x[:2], mpi.Sum, mpi.Radix(3)) }, nil},
			{func() error { return mpi.Allreduce(c, y[:2], x[:2], mpi.Sum, mpi.From(layout.Element())) }, nil},
			{func() error { return mpi.Allreduce(c, y[:2], x[:2], mpi.Sum, mpi.Into(layout.Element())) }, nil},
			{func() error { return mpi.Allreduce(c, x[:2], x[:2], mpi.Sum) }, func() bool { return x[1] == 10 }},
			{func() error { return mpi.Allreduce(c, y[:2], x[:2], mpi.Prod) }, func() bool { return y[1] == 25 }},
			{func() error { return mpi.Allreduce(c, floats[:], []float64{1, 2}, mpi.Sum) }, func() bool { return floats[1] == 4 }},
		} {
			x = [4]int64{3, 5}
			if err := mpi.Allreduce(c, y[:2], x[:2], mpi.Sum); err != nil || y[1] != 10 {
				return fmt.Errorf("before case %d: %v, %w", i, y, err)
			}
			if err := test.call(); (err == nil) != (test.ok != nil) || (err == nil && !test.ok()) {
				return fmt.Errorf("case %d: %v, %v, %v, %w", i, x, y, floats, err)
			}
		}
		if err := mpi.Bcast(c, x[:], 0); err != nil || mpi.Bcast(c, x[:], 2) == nil {
			return fmt.Errorf("%w, or a bad root passed", err)
		}
		return nil
	})
}
