package harness

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/launch"
	"github.com/gobench/gobench/runtime/mpi"
)

const (
	// savingGrace is how long other ranks outlive a signal, while rank 0 saves.
	savingGrace = 20 * time.Second
	// Saving as the run goes takes about one part in savingShare of its time.
	savingShare = 20

	oneLaunch = "There is one launch, so the figures do not show how launches differ. For more, let gobench start the ranks."
)

// foreignJob is rank 0's hold on ranks that another launcher has started.
type foreignJob struct {
	world *mpi.Comm
	busy  bool // the ranks are within an order, and take no other
}

// RunAsRank is Run for each process of a job that another launcher has started.
// The job is the run's one launch, and all points must have its rank count. Only
// rank 0 prints, writes and returns an error; a failure in mid-run ends the job.
func (s Session) RunAsRank(ctx context.Context, catalog Catalog) error {
	return s.asRank(ctx, catalog, func(s Session) error { return s.Run(ctx, catalog) })
}

// Collect measures the points, in fresh ranks or as one of another launcher's, and
// presents nothing. It returns those that were finished; ranks other than 0 get none.
func (s Session) Collect(ctx context.Context, catalog Catalog) (finished []results.Measurement, err error) {
	measure := func(s Session) (err error) {
		finished, err = catalog.Run(ctx, s.Plan)
		return err
	}
	if launch.IsRank() {
		err = s.asRank(ctx, catalog, measure)
	} else {
		err = measure(s)
	}
	return finished, err
}

// asRank has rank 0 lead the run, and the others follow its orders.
func (s Session) asRank(ctx context.Context, catalog Catalog, lead func(Session) error) (err error) {
	for _, entry := range slices.Concat(s.Env, s.Cluster.Environment()) {
		name, value, _ := strings.Cut(entry, "=")
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	mpi.Main(func(world *mpi.Comm) error {
		if world.Rank() != 0 {
			context.AfterFunc(ctx, func() { time.AfterFunc(savingGrace, func() { os.Exit(1) }) })
			return catalog.follow(world)
		}
		s.foreign, s.Launches = &foreignJob{world: world}, 1
		if err = s.leaveOutWholeJobs(catalog); err == nil {
			err = lead(s)
		}
		if s.foreign.busy {
			return err
		}
		_, dismissal := ShareJSON[order](world, strings.NewReader("{}"))
		return dismissal
	})
	return err
}

// follow measures with rank 0, until that gives an empty order.
func (c Catalog) follow(world *mpi.Comm) error {
	for {
		work, err := ShareJSON[order](world, nil)
		if err != nil || len(work.Points) == 0 {
			return err
		}
		if err := c.measureOrder(world, work, func(report) error { return nil }); err != nil {
			return err
		}
	}
}

func (s *Session) leaveOutWholeJobs(catalog Catalog) error {
	var names []string
	s.Points = pointsWhere(s.Points, func(p results.Point) bool {
		bench, err := catalog.find(p)
		if err == nil && (bench.WholeJob || bench.WholeHost && s.foreign.world.Size() > 1) {
			names = append(names, p.Bench)
			return false
		}
		return true
	})
	if names == nil {
		return nil
	}
	note := fmt.Sprintf("%s must start jobs, which gobench cannot do under a launcher", english.WordSeries(distinct(names), "and"))
	if len(s.Points) == 0 {
		return errors.New(note)
	}
	s.warn([]string{note + ": left out."})
	return nil
}

// measure carries out an order. When ctx ends, it leaves the ranks in mid-point.
func (j *foreignJob) measure(ctx context.Context, c Catalog, input []byte, finished func(report)) error {
	j.busy = true
	reports, resume, ended := make(chan report), make(chan struct{}), make(chan error, 1)
	go func() {
		ended <- c.serve(j.world, bytes.NewReader(input), func(r report) error {
			reports <- r
			<-resume // what finished does must not run beside the next point
			return nil
		})
	}()
	for {
		select {
		case r := <-reports:
			finished(r)
			resume <- struct{}{}
		case err := <-ended:
			j.busy = err != nil
			return err
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// saving adds to watch that finished points are saved as they come, since a
// launcher kills rank 0 without warning when another rank fails.
func (s Session) saving(folder results.Folder, run results.Run, watch func(Progress)) func(Progress) {
	var due time.Time
	run.Launches, run.Interrupted = 1, true
	return func(p Progress) {
		watch(p)
		if began := time.Now(); began.After(due) {
			run.Seconds, run.Transport = p.Elapsed.Seconds(), s.foreign.world.Transport()
			if err := folder.Save(run, p.finished); err != nil {
				s.warn([]string{err.Error()})
			}
			due = began.Add(savingShare * time.Since(began))
		}
	}
}
