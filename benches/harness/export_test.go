package harness

import (
	"reflect"
	"time"

	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/mpi"
)

// Fault stands in for the call of a bench's loop in each pass.
type Fault func(b *B, loop func())

// NoFault runs the loop as it is.
func NoFault(_ *B, loop func()) { loop() }

// DropSteps leaves out the steps of the last pass, after a first pass that did everything right.
func DropSteps(b *B, loop func()) {
	if b.samplesUS != nil {
		loop = b.Idle
	}
	loop()
}

// CorruptByte changes the last element of a destination, on each rank that has one, after the timed steps.
func CorruptByte(b *B, loop func()) {
	loop()
	Check(mpi.Barrier(b.World))
	for _, c := range b.checks {
		if dst := reflect.ValueOf(c.dst); dst.Len() > 0 && b.samplesUS == nil {
			*(*byte)(dst.Index(dst.Len() - 1).Addr().UnsafePointer()) ^= 1
			return
		}
	}
}

// MeasureWith measures a point in a few steps, on a clock by which each takes a millisecond.
func (c Catalog) MeasureWith(world *mpi.Comm, p results.Point, fault Fault) error {
	bench, err := c.find(p)
	if err != nil || bench.WholeJob {
		return err
	}
	var now time.Duration
	_, err = newRig(2, map[string]string{}).measure(world, p, func(b *B) {
		b.runLoop = fault
		b.now = func() time.Duration {
			now += time.Duration(b.schedule.steps) * time.Millisecond
			return now
		}
		bench.Run(b)
	})
	return err
}
