// Package io is the suite of file benchmarks: what it costs ranks to write and read their pieces
// of one file, together and in the ways that programs use instead.
package io

import (
	"errors"

	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/mpiio"
)

const (
	warm, cold = "warm", "cold"
	dirFlag    = "dir"
)

var (
	cacheAxis = harness.Choice("cache", "warm: time the page cache; cold: time the device",
		func(p *results.Point) *string { return &p.Cache }, warm, cold).Defaulting(warm, cold)
	patternAxis = harness.Choice("pattern", "how the ranks' blocks lie in the file",
		func(p *results.Point) *string { return &p.Pattern }, interleaved, contiguous, subarray)
	perRankAxis = harness.Axis{
		Flag: "per-rank", Usage: "bytes that each rank writes or reads in a step", Default: []string{"8MiB"},
		Set: func(p *results.Point, value string) (err error) {
			if p.PerRank, err = harness.ParseSize(value); err == nil && p.PerRank == 0 {
				return errors.New("a rank needs at least one byte")
			}
			return err
		},
	}
)

// Suite is the file benchmarks.
var Suite = &harness.Suite{
	Name:     "io",
	Doc:      "ranks write and read their blocks of a file",
	Options:  []harness.Option{{Flag: dirFlag, Usage: "a folder on the file system to measure", Default: "."}},
	Obstacle: lacksDevice,
	Prepare:  prepare,
	Benches: []harness.Bench{
		bench("write_all", "one collective write", timeWrite, collective(mpiio.Automatic)),
		bench("read_all", "one collective read", timeRead, collective(mpiio.Automatic)),
		bench("write_independent", "each rank writes its blocks by itself", timeWrite, independent),
		bench("read_independent", "each rank reads its blocks by itself", timeRead, independent),
		bench("write_two_phase", "a collective write, forced through aggregators", timeWrite, collective(mpiio.TwoPhase)),
		bench("read_two_phase", "a collective read, forced through aggregators", timeRead, collective(mpiio.TwoPhase)),
		bench("write_per_rank", "each rank writes a file of its own", timeWrite, filePerRank),
		bench("read_per_rank", "each rank reads a file of its own", timeRead, filePerRank),
		bench("write_one_rank", "rank 0 collects all blocks and writes them", timeWrite, oneRank),
		bench("read_one_rank", "rank 0 reads all blocks and hands them out", timeRead, oneRank),
	},
}

func bench(name, doc string, measure func(*harness.B, way, []byte), open func(*harness.B, []byte) way) harness.Bench {
	return harness.Bench{
		Name: name, Doc: doc + "; the size is that of a block, from 1 byte to --per-rank",
		Axes:  []harness.Axis{patternAxis, perRankAxis, cacheAxis},
		Sizes: []int{64, 4 << 10, 256 << 10},
		Slow:  true,
		// The ranks' buffers, the page cache, and at most one image of the file.
		Memory: func(p results.Point) float64 { return 3 * fileBytes(p) },
		Skip: func(p results.Point) bool {
			return p.Bytes == 0 || p.Bytes > p.PerRank || p.Cache == cold && !canEvict
		},
		Run: func(b *harness.B) {
			buf := harness.Buffer[byte](b, b.PerRank-b.PerRank%b.Bytes)
			b.Volume = b.Ranks * len(buf)
			measure(b, open(b, buf), buf)
		},
	}
}

func fileBytes(p results.Point) float64 { return float64(p.Ranks) * float64(p.PerRank) }
