package harness

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"time"

	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/mpi"
)

// rankArgument is the only argument of a process that [Catalog.Run] starts.
const rankArgument = "benchmark-rank"

// order is one launch's work, which rank 0 reads from its standard input.
type order struct {
	Points  []results.Point
	Samples int
	Options map[string]string
}

// report is one line of rank 0's standard output: a finished point.
type report struct {
	results.Measurement
	SampleTime time.Duration         // what one more sample would cost
	Parts      []results.Measurement `json:",omitempty"`
}

// ServeIfRank returns at once, unless [Catalog.Run] started this process: then it
// does a rank's work and exits. Call it first in main, or in TestMain.
func (c Catalog) ServeIfRank() {
	if len(os.Args) != 2 || os.Args[1] != rankArgument {
		return
	}
	mpi.Main(func(world *mpi.Comm) error {
		return c.serve(world, os.Stdin, func(r report) error { return json.NewEncoder(os.Stdout).Encode(r) })
	})
	os.Exit(0)
}

func (c Catalog) serve(world *mpi.Comm, orders io.Reader, finished func(report) error) error {
	work, err := ShareJSON[order](world, orders)
	if err != nil {
		return fmt.Errorf("reading the points to measure: %w", err)
	}
	return c.measureOrder(world, work, finished)
}

// measureOrder calls finished on rank 0 after each point.
func (c Catalog) measureOrder(world *mpi.Comm, work order, finished func(report) error) error {
	// The collector runs between points, when measurePoint asks for it, and never else.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	hardware := floors{world: world, copyUS: map[int]float64{}}
	for _, p := range work.Points {
		r, err := c.measurePoint(&hardware, p, work)
		if err != nil {
			return fmt.Errorf("%s: %w", describe(p), err)
		}
		if world.Rank() == 0 {
			if err := finished(r); err != nil {
				return err
			}
		}
	}
	return nil
}

// ShareJSON decodes on every rank what rank 0 reads. It is collective.
func ShareJSON[T any](world *mpi.Comm, orders io.Reader) (work T, err error) {
	var text []byte
	if world.Rank() == 0 {
		if text, err = io.ReadAll(orders); err != nil {
			return work, err
		}
	}
	length := []int{len(text)}
	if err := mpi.Bcast(world, length, 0); err != nil {
		return work, err
	}
	text = append(text, make([]byte, length[0]-len(text))...)
	if err := mpi.Bcast(world, text, 0); err != nil {
		return work, err
	}
	err = json.Unmarshal(text, &work)
	return work, err
}

func (c Catalog) measurePoint(hardware *floors, p results.Point, work order) (r report, err error) {
	bench, err := c.find(p)
	if err != nil {
		return r, err
	}
	debug.FreeOSMemory()
	if bench.WholeJob {
		// The parent adds the samples.
		r.Point = p
		r.Transport = hardware.world.Transport()
	} else {
		b, err := newRig(bench.samples(work.Samples), work.Options).measure(hardware.world, p, bench.Run)
		if err != nil {
			return r, err
		}
		r = report{results.Measurement{Point: b.Point, Extras: b.Extras, Workings: b.workings, SamplesUS: b.samplesUS, Volume: b.Volume}, b.batchTime, b.Parts}
	}
	if bench.WholeHost {
		r.Transport = ""
		for i := range r.Parts {
			r.Parts[i].Transport = ""
		}
		return r, nil
	}
	err = hardware.fill(&r.Extras, p.Bytes)
	return r, err
}

// describe names a point in a message.
func describe(p results.Point) string {
	text := p.Suite + " " + p.Bench
	for _, mode := range []string{p.Form, p.Sync, p.Window, p.Algo, p.Protocol, p.Pattern} {
		if mode != "" {
			text += ", " + mode
		}
	}
	return fmt.Sprintf("%s, %s on %d ranks", text, results.FormatBytes(p.Bytes), p.Ranks)
}
