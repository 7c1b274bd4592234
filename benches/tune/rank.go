package tune

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/gobench/gobench/benches/coll"
	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/runtime/mpi"
)

const (
	// rankArgument is the only argument of the tuner's ranks. Rank 0 reads an order from its standard input.
	rankArgument = "tuning-rank"
	// batchTime is short, so that the machine seldom changes within a round.
	batchTime = time.Millisecond
	// longestBatch bounds the batch of a slow entrant, in batchTimes.
	longestBatch = 3
)

// heat is one race. Without a collective, it sets eager messages against the profile's protocols.
type heat struct {
	Cell     cell
	Entrants []choice
}

// order is the work of one launch. Rank 0 answers with each heat's costs, or nil if it was not run.
type order struct {
	Heats  []heat
	Time   time.Duration // shared out among the heats
	Cutoff time.Duration // if set, no heat starts later
}

// ServeIfRank returns at once, unless the tuner started this process: then it
// does a rank's work and exits. Call it first in main, or in TestMain.
func ServeIfRank() {
	if len(os.Args) != 2 || os.Args[1] != rankArgument {
		return
	}
	debug.SetGCPercent(-1) // the collector runs between heats
	mpi.Main(func(world *mpi.Comm) error {
		work, err := harness.ShareJSON[order](world, os.Stdin)
		if err != nil {
			return err
		}
		costs, err := work.run(world)
		if err != nil || world.Rank() != 0 {
			return err
		}
		return json.NewEncoder(os.Stdout).Encode(answer{site{world.Crowded(), mpi.Transport(world.Transport())}, costs})
	})
	os.Exit(0)
}

func (o order) run(world *mpi.Comm) ([][]float64, error) {
	clock := &stopwatch{world: world, origin: mpi.Now()}
	costs := make([][]float64, len(o.Heats))
	for i, h := range o.Heats {
		if o.Cutoff > 0 && clock.now > o.Cutoff {
			break
		}
		runtime.GC()
		end := clock.now + (o.Time-clock.now)/time.Duration(len(o.Heats)-i)
		loops, err := h.loops(world)
		if err != nil {
			return nil, fmt.Errorf("%v: %w", h.Cell, err)
		}
		costs[i] = race(len(loops), clock.sampler(loops), func() bool { return clock.now < end })
		if clock.err != nil {
			return nil, fmt.Errorf("%v: %w", h.Cell, clock.err)
		}
	}
	return costs, nil
}

// loop is an entrant, ready to be timed.
type loop struct {
	run  func(steps int) error
	best float64 // the shortest time of a step so far; 0 before the first
}

// loops checks each entrant's result, which also warms it up.
func (h heat) loops(world *mpi.Comm) ([]loop, error) {
	b := &harness.B{Point: h.Cell.point(), World: world, Rank: world.Rank()}
	if h.Cell.Collective == "" {
		return transferLoops(b), nil
	}
	call := collectiveNamed(h.Cell.Collective).Prepare(b)
	var loops []loop
	for _, entrant := range h.Entrants {
		root, opts := 0, entrant.options()
		if err := call.Verify(root, func() error { return call.Run(root, opts...) }); err != nil {
			return nil, fmt.Errorf("%v: %w", entrant, err)
		}
		loops = append(loops, loop{run: func(steps int) (err error) {
			for ; steps > 0 && err == nil; steps-- {
				root = coll.NextRank(root, b.Ranks)
				err = call.Run(root, opts...)
			}
			return err
		}})
	}
	return loops, nil
}

// transferLoops times a ping-pong of unchanged data and then an exchange of data
// that has just arrived, as protocols differ in which of those they suit.
func transferLoops(b *harness.B) []loop {
	src, dst, other := harness.Buffer[byte](b, b.Bytes), harness.Buffer[byte](b, b.Bytes), harness.Buffer[byte](b, b.Bytes)
	peer := 1 - b.Rank
	step := func() (err error) {
		for sender := 0; sender < 2 && err == nil; sender++ {
			if sender == b.Rank {
				err = mpi.Send(b.World, src, peer, 0)
			} else {
				_, err = mpi.Recv(b.World, dst, peer, 0)
			}
		}
		if err == nil {
			_, err = mpi.Sendrecv(b.World, other, peer, 0, dst, peer, 0)
		}
		return err
	}
	asConfigured := func(steps int) (err error) {
		for ; steps > 0 && err == nil; steps-- {
			err = step()
		}
		return err
	}
	eagerly := func(steps int) error {
		defer mpi.SetEagerLimit(b.World, mpi.SetEagerLimit(b.World, math.MaxInt))
		return asConfigured(steps)
	}
	return []loop{{run: eagerly}, {run: asConfigured}}
}

// stopwatch gives all ranks the same times, so that they decide alike.
type stopwatch struct {
	world  *mpi.Comm
	origin time.Duration
	now    time.Duration // since origin, at the end of the last batch
	err    error         // the first; nothing runs after it
}

// sampler calibrates the loops, and returns a function that times one step of any.
//
// Close rivals get batches of the same length. A batch has a fixed cost, most of
// all where ranks wait for a core, and that would count against the shorter one.
func (s *stopwatch) sampler(loops []loop) func(entrant int) float64 {
	aim := float64(batchTime)
	if s.world.Crowded() {
		aim *= 2
	}
	fastest := math.Inf(1)
	measure := func(l *loop, steps int) float64 {
		step := float64(max(1, s.batch(l, steps))) / float64(steps)
		l.best = min(step, cmp.Or(l.best, step))
		fastest = min(fastest, step)
		return step
	}
	for i := range loops {
		for steps := 1; measure(&loops[i], steps)*float64(steps) < aim/8; {
			steps *= 8
		}
	}
	return func(entrant int) float64 {
		l := &loops[entrant]
		return measure(l, int(math.Ceil(aim/max(fastest, l.best/longestBatch))))
	}
}

// batch returns the slowest rank's time.
func (s *stopwatch) batch(l *loop, steps int) time.Duration {
	// The caches still hold what the previous entrant used.
	s.try(func() error { return l.run(steps / 4) })
	s.try(func() error { return mpi.Barrier(s.world) })
	began := mpi.Now()
	s.try(func() error { return l.run(steps) })
	ended := mpi.Now()
	times := []time.Duration{ended - began, ended - s.origin}
	s.try(func() error { return mpi.Allreduce(s.world, times, times, mpi.Max) })
	if s.err != nil {
		return batchTime
	}
	s.now = times[1]
	return times[0]
}

func (s *stopwatch) try(f func() error) {
	if s.err == nil {
		s.err = f()
	}
}
