package harness

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/launch"
	"github.com/gobench/gobench/runtime/machine"
)

// Rough figures for planning. A budget replaces the times with what the first launch shows.
const (
	rankMemory     = 16 << 20
	jobTime        = 50 * time.Millisecond
	bytesPerSecond = 5e9
	unsampledWork  = 6 // set-up, calibration and checks, in samples
)

// Plan says what to measure and how.
type Plan struct {
	Points []results.Point
	Effort
	Options map[string]string // the suites' options, where they differ from the defaults
	Env     []string          // NAME=value, for the ranks
	Bind    launch.Binding
	Cluster launch.Cluster
	Stderr  io.Writer      // gets what ranks write there
	Watch   func(Progress) // if set, called after every point; ranks keep running meanwhile

	foreign *foreignJob // if set, the ranks to use in place of fresh ones
}

// Progress is how far a run has come.
type Progress struct {
	Launch, Launches int
	Done, Total      int // points, over all launches
	Elapsed          time.Duration
	finished         []results.Measurement
}

// Run measures the plan's points in fresh rank processes of this binary, in
// another order in each launch. It returns the points that were finished, also
// beside an error; [results.Aggregate] turns them into records.
func (c Catalog) Run(ctx context.Context, plan Plan) (_ []results.Measurement, err error) {
	r := runner{catalog: c, plan: plan, started: time.Now()}
	if r.program, err = os.Executable(); err != nil {
		return nil, err
	}
	estimate, err := c.estimate(plan)
	if err != nil {
		return nil, err
	}
	cleanup, err := r.prepare()
	defer func() { err = errors.Join(err, cleanup()) }()

	for err == nil {
		launches, samples := plan.next(r.progress.Launch, time.Since(r.started), estimate)
		if launches <= 0 {
			break
		}
		r.progress.Launches = r.progress.Launch + launches
		r.progress.Total = r.progress.Launches * len(plan.Points)
		r.progress.Launch++
		estimate, err = r.sweep(ctx, samples)
	}
	return r.measurements, err
}

// estimate guesses what a launch costs, and refuses points that cannot fit in
// memory. Other hosts are taken to have as much as this one.
func (c Catalog) estimate(plan Plan) (cost, error) {
	if len(plan.Points) == 0 {
		return cost{}, errors.New("there are no points to measure")
	}
	available, err := machine.AvailableMemory()
	if err != nil {
		return cost{}, err
	}
	var perSample time.Duration
	for _, p := range plan.Points {
		bench, err := c.find(p)
		if err != nil {
			return cost{}, err
		}
		share, err := plan.busiestShare(p.Ranks)
		if err != nil {
			return cost{}, err
		}
		buffers := bench.memory(p)
		if !bench.WholeHost {
			buffers = max(buffers, 2*float64(p.Bytes)) // the copy floor has two
		}
		if need := share * (buffers + rankMemory*float64(p.Ranks)); need > float64(available) {
			return cost{}, fmt.Errorf("%s needs %s of memory, and %s is available",
				describe(p), humanize.SIWithDigits(need, 1, "B"), humanize.SIWithDigits(float64(available), 1, "B"))
		}
		perSample += max(aimedBatch, time.Duration(buffers/bytesPerSecond*float64(time.Second)))
	}
	return cost{jobTime + unsampledWork*perSample, perSample}, nil
}

// rankCounts returns the rank counts of the points, ascending.
func rankCounts(points []results.Point) []int {
	counts := map[int]bool{}
	for _, p := range points {
		counts[p.Ranks] = true
	}
	return slices.Sorted(maps.Keys(counts))
}

func pointsWhere(points []results.Point, keep func(results.Point) bool) []results.Point {
	return slices.DeleteFunc(slices.Clone(points), func(p results.Point) bool { return !keep(p) })
}

// runner is the state of one call of Run.
type runner struct {
	catalog      Catalog
	plan         Plan
	program      string
	options      map[string]string
	started      time.Time
	progress     Progress
	measurements []results.Measurement
}

// prepare settles the options and prepares the suites. The cleanup is due even after an error.
func (r *runner) prepare() (cleanup func() error, err error) {
	var cleanups []func() error
	cleanup = func() (err error) {
		for _, f := range cleanups {
			err = errors.Join(err, f())
		}
		return err
	}
	r.options = r.catalog.withDefaults(r.plan.Options)
	for _, suite := range r.catalog {
		points := pointsWhere(r.plan.Points, func(p results.Point) bool { return p.Suite == suite.Name })
		if suite.Prepare == nil || len(points) == 0 {
			continue
		}
		undo, err := suite.Prepare(points, r.options)
		if err != nil {
			return cleanup, err
		}
		cleanups = append(cleanups, undo)
	}
	return cleanup, nil
}

// sweep measures every point once, in one job for each rank count, and returns what that cost.
func (r *runner) sweep(ctx context.Context, samples int) (c cost, err error) {
	began := time.Now()
	for _, points := range shuffled(r.catalog.jobs(r.plan.Points)) {
		ranks := shuffled(points)[0].Ranks
		var wholeJobs []report
		err := r.job(ctx, ranks, order{points, samples, r.options}, func(finished report) {
			if finished.SamplesUS == nil {
				wholeJobs = append(wholeJobs, finished)
				return
			}
			c.perSample += finished.SampleTime
			r.keep(finished)
		})
		if err != nil {
			return c, err
		}
		for _, finished := range wholeJobs {
			if err := r.timeJobs(ctx, &finished, samples); err != nil {
				return c, err
			}
			c.perSample += finished.SampleTime
			r.keep(finished)
		}
	}
	c.perSample = max(c.perSample, time.Microsecond)
	c.fixed = max(0, time.Since(began)-time.Duration(samples)*c.perSample)
	return c, nil
}

// timeJobs samples jobs that have nothing to do but share their empty order.
func (r *runner) timeJobs(ctx context.Context, into *report, samples int) error {
	for range samples {
		began := time.Now()
		if err := r.job(ctx, into.Ranks, order{}, func(report) {}); err != nil {
			return err
		}
		into.SampleTime = time.Since(began)
		into.SamplesUS = append(into.SamplesUS, Microseconds(into.SampleTime))
	}
	return nil
}

func (r *runner) keep(finished report) {
	if finished.Parts == nil {
		finished.Parts = []results.Measurement{finished.Measurement}
	}
	for _, m := range finished.Parts {
		m.Launch = r.progress.Launch
		r.measurements = append(r.measurements, m)
	}
	r.progress.Done, r.progress.Elapsed = r.progress.Done+1, time.Since(r.started)
	r.progress.finished = r.measurements
	if r.plan.Watch != nil {
		r.plan.Watch(r.progress)
	}
}

// job runs one set of ranks. The parent sleeps in a read until a point is finished.
func (r *runner) job(ctx context.Context, ranks int, work order, finished func(report)) error {
	input, err := json.Marshal(work)
	if err != nil {
		return err
	}
	if r.plan.foreign != nil {
		return r.plan.foreign.measure(ctx, r.catalog, input, finished)
	}
	bind, cluster := r.plan.Bind, r.plan.Cluster
	if slices.ContainsFunc(work.Points, r.catalog.wholeHost) {
		bind, cluster = launch.BindNone, launch.Cluster{}
	}
	reports, output := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		ended <- errors.Join(launch.Run(ctx, launch.Job{
			Ranks: ranks, Command: []string{r.program, rankArgument}, Env: r.plan.Env, Bind: bind, Cluster: cluster,
			Stdin: bytes.NewReader(input), Stdout: output, Stderr: r.plan.Stderr,
		}), output.Close())
	}()
	count, readErr := readReports(reports, finished)
	if err := <-ended; err != nil {
		return err // a killed rank may also leave half a report
	}
	if readErr == nil && count != len(work.Points) {
		return fmt.Errorf("the ranks reported %d of %d points", count, len(work.Points))
	}
	return readErr
}

// readReports reads to the end even after an error, so that the job is never held up.
func readReports(from io.Reader, finished func(report)) (count int, err error) {
	lines := bufio.NewReader(from)
	for {
		line, readErr := lines.ReadBytes('\n')
		if readErr != nil {
			return count, err
		}
		var r report
		if json.Unmarshal(line, &r) != nil {
			err = fmt.Errorf("a rank wrote %q among its results", line)
			continue
		}
		count++
		finished(r)
	}
}

func shuffled[T any](items []T) []T {
	rand.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}
