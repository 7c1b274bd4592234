package harness

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/mpi"
	"github.com/gobench/gobench/runtime/mpitest"
)

// onFakeClock runs a bench on ranks whose clocks move only when the bench says so.
func onFakeClock(t *testing.T, ranks int, run func(b *B, spend func(time.Duration))) (first *B) {
	t.Helper()
	mpitest.Run(t, ranks, func(world *mpi.Comm) error {
		now, r := time.Hour*time.Duration(world.Rank()), newRig(loneSamples, nil)
		r.now = func() time.Duration { return now }
		b, err := r.measure(world, results.Point{}, func(b *B) { run(b, func(d time.Duration) { now += d }) })
		if world.Rank() == 0 {
			first = b
		}
		return err
	})
	return first
}

func TestASampleIsTheSlowestRanksTimeForOneOperation(t *testing.T) {
	b := onFakeClock(t, 3, func(b *B, spend func(time.Duration)) {
		b.Operations = 4
		b.BeforeBatch = func() { spend(time.Second) }
		b.AfterBatch = b.BeforeBatch
		b.Measure(func() {
			spend(time.Minute)
			for b.Loop() {
				spend([]time.Duration{100, 6000, 2000}[b.Rank])
			}
		})
	})
	if want := slices.Repeat([]float64{1.5}, loneSamples); !slices.Equal(b.samplesUS, want) {
		t.Errorf("got %v, want %v", b.samplesUS, want)
	}
}

func TestBatchesAreLongEnoughAndNoLonger(t *testing.T) {
	for _, step := range []time.Duration{5, 777, 333 * time.Microsecond, time.Second} {
		var sampled []int
		onFakeClock(t, 1, func(b *B, spend func(time.Duration)) {
			b.Multiple = 3
			b.Measure(func() {
				batch := 0
				for steps := range b.Batches() {
					if batch++; batch == 1 || batch == 3 {
						spend(time.Second) // neither a cold start nor one stall may end the calibration
					}
					spend(time.Duration(steps) * step)
					if b.Sampling() {
						sampled = append(sampled, steps)
					}
				}
			})
		})
		steps := sampled[0]
		if length := time.Duration(steps) * step; len(sampled) != loneSamples || slices.Max(sampled) != steps ||
			steps%3 != 0 || length < minBatch || length > max(2*minBatch, 3*step) {
			t.Errorf("steps of %v: batches of %v", step, sampled)
		}
	}
}

func TestChecksAreToldTheStepsThatRan(t *testing.T) {
	for _, isolated := range []bool{false, true} {
		var ran, told []int
		onFakeClock(t, 1, func(b *B, spend func(time.Duration)) {
			b.Isolated = isolated
			Verify(b, []byte{}, Poison, func(steps int) error {
				told = append(told, steps)
				return nil
			})
			b.Measure(func() {
				steps := 0
				for ; b.Loop(); steps++ {
					spend(time.Microsecond)
				}
				ran = append(ran, steps)
			})
		})
		if !slices.Equal(ran, told) || ran[1] != 1 || isolated != (ran[0] == 1+loneSamples) {
			t.Errorf("isolated %v: ran %v steps, checked for %v", isolated, ran, told)
		}
	}
}

func TestMisuseIsAnError(t *testing.T) {
	mpitest.Run(t, 1, func(world *mpi.Comm) error {
		for want, run := range map[string]func(*B){
			"never called Measure": func(*B) {},
			"the loop ended":       func(b *B) { b.Measure(func() { b.Loop() }) },
		} {
			if _, err := newRig(1, nil).measure(world, results.Point{}, run); err == nil || !strings.Contains(err.Error(), want) {
				return fmt.Errorf("want %q, got: %w", want, err)
			}
		}
		return nil
	})
}

func TestOverlapIsTheShareOfTheTransferThatIsHidden(t *testing.T) {
	for together, want := range map[float64]float64{11: 100, 12: 100, 14: 75, 20: 0, 25: 0} {
		if got := overlapPercent(8, 12, together); got != want {
			t.Errorf("8 alone and 12 computing, %v together: got %v%%, want %v%%", together, got, want)
		}
	}
}

// spend plays a run in which launches cost three times the first guess.
func spend(e Effort, actual cost) (samples []int, elapsed time.Duration) {
	for known := (cost{actual.fixed / 3, actual.perSample / 3}); ; known = actual {
		launches, next := e.next(len(samples), elapsed, known)
		if launches <= 0 {
			return samples, elapsed
		}
		samples, elapsed = append(samples, next), elapsed+actual.of(next)
	}
}

func TestEffortWithoutABudget(t *testing.T) {
	for effort, want := range map[Effort][]int{
		{}:                        {7, 7, 7, 7, 7},
		{Launches: 1}:             {15},
		{Launches: 1, Samples: 3}: {15},
		Quick:                     {3, 3},
	} {
		if got, _ := spend(effort, cost{time.Second, time.Second}); !slices.Equal(got, want) {
			t.Errorf("%+v: got %v, want %v", effort, got, want)
		}
	}
}

func TestABudgetIsUsedAndKept(t *testing.T) {
	launch := cost{2 * time.Second, 400 * time.Millisecond}
	for _, effort := range []Effort{
		{Budget: 15 * time.Second}, {Budget: time.Minute}, {Budget: 5 * time.Minute}, {Budget: 10 * time.Hour},
		{Budget: 2 * time.Minute, Launches: 6},
	} {
		samples, elapsed := spend(effort, launch)
		if elapsed > effort.Budget || elapsed < effort.Budget*8/10 || len(samples) < 2 || slices.Min(samples) < fewestSamples ||
			effort.Launches > 0 && len(samples) != effort.Launches {
			t.Errorf("%+v: %v for samples %v", effort, elapsed, samples)
		}
	}
	if samples, _ := spend(Effort{Budget: time.Millisecond}, launch); !slices.Equal(samples, []int{fewestSamples}) {
		t.Errorf("too small a budget: got %v, want the least run", samples)
	}
}

func TestProgressIsABarOnATerminalAndLinesElsewhere(t *testing.T) {
	for columns, want := range map[int]string{
		0:  " 25%  30s left  launch 1 of 4\n",
		80: eraseLine + "[######------------------]  25%  30s left  launch 1 of 4" + eraseLine,
		9:  eraseLine + "[######-" + eraseLine,
	} {
		var out strings.Builder
		m := meter{out: &out, columns: columns}
		m.show(Progress{Launch: 1, Launches: 4, Done: 10, Total: 40, Elapsed: 10 * time.Second})
		m.show(Progress{Launch: 2, Launches: 4, Done: 11, Total: 40, Elapsed: 10*time.Second + time.Millisecond})
		m.erase()
		if out.String() != want {
			t.Errorf("%d columns: got %q, want %q", columns, out.String(), want)
		}
	}
}
