package harness

import (
	"runtime"
	"runtime/debug"
	"sync/atomic"

	"github.com/montanaflynn/stats"

	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/mpi"
	"github.com/gobench/gobench/runtime/rma"
)

const (
	// copyPiece stays under 1 MiB, from where Go's copy bypasses the cache and is slower.
	copyPiece = 256 << 10
	// patientSpins is far more than a cache line needs, unless the other side is not running.
	patientSpins = 1 << 16
)

// floors measures what the hardware allows, each figure once in a launch.
type floors struct {
	world  *mpi.Comm
	lineUS float64
	copyUS map[int]float64 // by size
}

// fill gives a point its floors. All ranks call it.
func (f *floors) fill(extras *results.Extras, bytes int) (err error) {
	if f.lineUS == 0 && f.world.Size() > 1 && allShareMemory(f.world) {
		if f.lineUS, err = f.measure(bounceLine, 0); err != nil {
			return err
		}
	}
	if f.copyUS[bytes] == 0 && bytes > 0 {
		if f.copyUS[bytes], err = f.measure(plainCopy, bytes); err != nil {
			return err
		}
	}
	extras.FloorLineUS, extras.FloorCopyUS = f.lineUS, f.copyUS[bytes]
	return nil
}

func (f *floors) measure(run func(*B), bytes int) (float64, error) {
	debug.FreeOSMemory()
	b, err := newRig(fewestSamples, nil).measure(f.world, results.Point{Bytes: bytes}, run)
	if err != nil {
		return 0, err
	}
	return stats.Median(b.samplesUS)
}

// SharedWord returns a word of shared memory that all ranks see, for signals
// that must bypass the library. All ranks call it. The word starts at zero.
func SharedWord(b *B) *int64 {
	win := Must(rma.AllocateShared[int64](b.World, 1))
	b.Cleanup(win.Free)
	return &Must(win.Shared(0))[0]
}

// bounceLine has ranks 0 and 1 take turns to count up in one cache line.
func bounceLine(b *B) {
	line, turn := SharedWord(b), int64(b.Rank)
	b.Operations = 2
	if b.Rank > 1 {
		b.Measure(b.Idle)
		return
	}
	b.Measure(func() {
		for b.Loop() {
			for spins := 0; atomic.LoadInt64(line) != turn; spins++ {
				if spins > patientSpins {
					runtime.Gosched()
				}
			}
			atomic.StoreInt64(line, turn+1)
			turn += 2
		}
	})
}

func plainCopy(b *B) {
	if b.Rank > 0 {
		b.Measure(b.Idle)
		return
	}
	data := Data[byte](0)
	src, dst := data.Buffer(b, b.Bytes), Buffer[byte](b, b.Bytes)
	data.Expect(b, dst)
	b.Measure(func() {
		for b.Loop() {
			for at := 0; at < len(src); at += copyPiece {
				copy(dst[at:], src[at:min(len(src), at+copyPiece)])
			}
		}
	})
}
