package harness

import (
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/montanaflynn/stats"

	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/mpi"
)

// B is one rank's view of the point being measured. A bench may change the
// exported fields before it calls Measure; rank 0's are the ones reported.
type B struct {
	left int // steps that remain in the running batch

	results.Point
	results.Extras
	World *mpi.Comm
	Rank  int

	Operations int  // in one step; 1 at first
	Volume     int  // bytes that one operation moves, or 0 for no bandwidth; Bytes at first
	Multiple   int  // a batch is a multiple of this many steps; 1 at first
	Isolated   bool // every batch is a single step, so that each follows a barrier
	// BeforeBatch and AfterBatch, if set, run around each batch, outside its time.
	BeforeBatch, AfterBatch func()
	// Parts, if set, are reported in place of the point: things that its steps timed one by one.
	Parts []results.Measurement

	rig
	schedule  schedule
	running   bool
	started   time.Duration
	stepsDone int // in this pass
	checks    []check
	cleanups  []func() error
	samplesUS []float64
	workings  results.Workings
	batchTime time.Duration // what one more sample would cost
}

// rig is what a point is measured with.
type rig struct {
	samples int
	options map[string]string
	now     func() time.Duration
	runLoop func(b *B, loop func()) // tests put faults here
}

func newRig(samples int, options map[string]string) rig {
	return rig{samples, options, mpi.Now, func(_ *B, loop func()) { loop() }}
}

// Option returns the value of one of the suite's options.
func (b *B) Option(flag string) string { return b.options[flag] }

// Cleanup has f called when the point is finished on all ranks, last added first.
func (b *B) Cleanup(f func() error) { b.cleanups = append(b.cleanups, f) }

// Loop reports whether to run another step. Between batches it reads the clock
// and meets the other ranks, so every rank must loop until it returns false.
// Within a batch it inlines to a decrement and a branch.
func (b *B) Loop() bool {
	b.left--
	return b.left >= 0 || b.nextBatch()
}

// Batches is Loop for a bench that runs a whole batch at a time: it yields the number of steps.
func (b *B) Batches() iter.Seq[int] {
	return func(yield func(int) bool) {
		for b.nextBatch() && yield(b.schedule.steps) {
			b.left = 0
		}
	}
}

// Idle is the loop of a rank that has no steps to do. It waits inside the library.
func (b *B) Idle() {
	for b.nextBatch() {
		b.left = 0
	}
}

// Sampling reports whether the running batch counts towards the result.
func (b *B) Sampling() bool { return b.samplesUS == nil && b.schedule.sampling() }

// nextBatch ends the running batch, if any, and begins the first step of the next.
func (b *B) nextBatch() bool {
	if b.running {
		elapsed := []time.Duration{b.now() - b.started}
		if b.AfterBatch != nil {
			b.AfterBatch()
		}
		Check(mpi.Allreduce(b.World, elapsed, elapsed, mpi.Max))
		b.stepsDone += b.schedule.steps
		b.schedule.record(elapsed[0])
	}
	if b.running = !b.schedule.done(); !b.running {
		return false
	}
	if b.BeforeBatch != nil {
		b.BeforeBatch()
	}
	b.left = b.schedule.steps - 1
	Check(mpi.Barrier(b.World))
	b.started = b.now()
	return true
}

// Measure times the loop and checks what it leaves behind. All ranks call it.
//
// It calls loop twice, each time on freshly poisoned destinations: first for all
// the samples, then for the shortest batch there is. Repeated steps hide one that
// is dropped; the second pass cannot.
func (b *B) Measure(loop func()) {
	b.checkedPass(b.timedSchedule(), loop)
	b.samplesUS = b.schedule.microseconds(b.Operations)
	b.workings.Steps = b.schedule.steps * len(b.samplesUS)
	b.checkedPass(schedule{steps: b.Multiple, wanted: 1}, loop)
}

// Time returns the median time of one step of a loop that is neither checked
// nor reported: a yardstick for the loop that Measure will get.
func (b *B) Time(loop func()) time.Duration {
	b.pass(b.timedSchedule(), loop)
	return time.Duration(Must(stats.Median(b.schedule.microseconds(1))) * float64(time.Microsecond))
}

func (b *B) timedSchedule() schedule {
	if b.Isolated {
		return schedule{steps: 1, cold: true, wanted: b.samples}
	}
	s := calibrated(b.Multiple, b.samples)
	s.steps = b.leastSteps()
	return s
}

func (b *B) pass(s schedule, loop func()) {
	b.schedule, b.stepsDone, b.left = s, 0, 0
	Check(mpi.Barrier(b.World))
	b.runLoop(b, loop)
	if !b.schedule.done() {
		Check(errors.New("the loop ended before Loop returned false"))
	}
	if len(b.schedule.samples) > 1 {
		b.batchTime += slices.Min(b.schedule.samples)
	}
	Check(mpi.Barrier(b.World))
}

// failure carries an error from Check up to the harness.
type failure struct{ error }

// Check fails the run if err is not nil. Like testing's Fatal, it must be called
// on the goroutine that runs the bench.
func Check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// Must is Check for a call that also returns a value.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(failure{err})
	}
	return value
}

// measure runs a bench on this rank.
func (r rig) measure(world *mpi.Comm, p results.Point, run func(*B)) (b *B, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	p.Transport = world.Transport()
	b = &B{Point: p, World: world, Rank: world.Rank(), Operations: 1, Volume: p.Bytes, Multiple: 1, rig: r}
	run(b)
	if b.samplesUS == nil {
		return nil, errors.New("the benchmark never called Measure")
	}
	Check(mpi.Barrier(world))
	for _, cleanup := range slices.Backward(b.cleanups) {
		Check(cleanup())
	}
	return b, nil
}
