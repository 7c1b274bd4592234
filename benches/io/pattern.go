package io

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/runtime/layout"
	"github.com/gobench/gobench/runtime/mpi"
)

const interleaved, contiguous, subarray = "interleaved", "contiguous", "subarray"

// blocks is where one rank's data lies in a file.
type blocks struct{ first, length, stride, count int }

// blocksOf sees every pattern as a grid of tiles, one for each rank, whose rows are blocks.
func blocksOf(b *harness.B, rank int) blocks {
	columns := 1
	switch b.Pattern {
	case interleaved:
		columns = b.Ranks
	case subarray:
		columns = slices.Max(harness.Must(mpi.BalancedDims(b.Ranks, 0, 0)))
	}
	count, stride := b.PerRank/b.Bytes, columns*b.Bytes
	return blocks{rank/columns*count*stride + rank%columns*b.Bytes, b.Bytes, stride, count}
}

// layout selects the blocks, counting from the first.
func (s blocks) layout() *layout.Layout { return layout.Strided(s.count, s.length, s.stride, nil) }

// compare checks the blocks with plain reads, which share no code with what is measured.
func (s blocks) compare(file io.ReaderAt, want []byte) error {
	reader := bufio.NewReaderSize(io.NewSectionReader(file, int64(s.first), math.MaxInt64), 1<<16)
	got := make([]byte, s.length)
	for i := range s.count {
		if _, err := reader.Discard(min(i, 1) * (s.stride - s.length)); err != nil {
			return err
		}
		if _, err := io.ReadFull(reader, got); err != nil {
			return err
		}
		if !bytes.Equal(got, want[i*s.length:][:s.length]) {
			return fmt.Errorf("the block at the offset %d of the file is not what was written", s.first+i*s.stride)
		}
	}
	return nil
}
