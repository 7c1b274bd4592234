package harness

import (
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"time"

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
	// The cache line is bounced for lineTime, in batches of lineTrips round trips.
	lineTime  = 200 * time.Microsecond
	lineTrips = 32
	// lineDone, in the line, ends the bouncing.
	lineDone = -1
)

// floors measures what the hardware allows: each copy once in a launch, and the
// cache line after every point, as virtual CPUs move between caches within seconds.
type floors struct {
	world  *mpi.Comm
	copyUS map[int]float64 // by size
}

// fill gives a point its floors. All ranks call it.
func (f *floors) fill(extras *results.Extras, bytes int) (err error) {
	if f.world.Size() > 1 && allShareMemory(f.world) {
		if extras.FloorLineUS, err = f.measure(bounceLine, 0); err != nil {
			return err
		}
	}
	if f.copyUS[bytes] == 0 && bytes > 0 {
		debug.FreeOSMemory()
		if f.copyUS[bytes], err = f.measure(plainCopy, bytes); err != nil {
			return err
		}
	}
	extras.FloorCopyUS = f.copyUS[bytes]
	return nil
}

func (f *floors) measure(run func(*B), bytes int) (float64, error) {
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
// It keeps its own time, as Measure would take far longer than lineTime.
func bounceLine(b *B) {
	line := SharedWord(b)
	b.samplesUS = []float64{0} // only rank 0's are reported
	switch b.Rank {
	case 0:
		b.samplesUS = leadBounces(line)
	case 1:
		for count := int64(0); count != lineDone; {
			atomic.StoreInt64(line, count+1)
			count, _ = awaitChange(line, count+1)
		}
	}
}

// leadBounces returns the time of one crossing in each batch.
func leadBounces(line *int64) (samplesUS []float64) {
	count, _ := awaitChange(line, 0)
	for end := mpi.Now() + lineTime; samplesUS == nil || mpi.Now() < end; {
		started, trips := mpi.Now(), 0
		// Ranks that share a core need a time slice for each trip, so one is enough.
		for prompt := true; prompt && trips < lineTrips; trips++ {
			atomic.StoreInt64(line, count+1)
			count, prompt = awaitChange(line, count+1)
		}
		samplesUS = append(samplesUS, Microseconds(mpi.Now()-started)/float64(2*trips))
	}
	atomic.StoreInt64(line, lineDone)
	return samplesUS
}

// awaitChange returns the line's next value, and whether it came without a long wait.
func awaitChange(line *int64, from int64) (value int64, prompt bool) {
	for spins := 0; ; spins++ {
		if value = atomic.LoadInt64(line); value != from {
			return value, spins <= patientSpins
		}
		if spins > patientSpins {
			runtime.Gosched()
		}
	}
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
