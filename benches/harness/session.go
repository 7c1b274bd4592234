package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/gobench/gobench/plots"
	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/results/model"
	"github.com/gobench/gobench/runtime/machine"
)

const (
	// runsFolder is where runs get their folders, unless one is named.
	runsFolder = "results"
	// A budget holds back a tenth of itself for the plots, up to this much.
	plottingTime = 5 * time.Second
)

// Session is a run as a person sees it. Progress and warnings go to the plan's
// Stderr, which must be set; the table and the findings go to Stdout.
type Session struct {
	Plan
	Command []string // as typed, for the run's description
	Version string
	Out     string // the run's folder; by default a new one under results/
	CSV     bool   // write CSV to Stdout, and neither a table nor a folder
	Stdout  io.Writer
}

// Run measures the points and presents them. If ctx ends or a rank fails, it
// presents the points that were finished and then returns the cause.
func (s Session) Run(ctx context.Context, catalog Catalog) error {
	if err := s.leaveOutByTransport(catalog); err != nil {
		return err
	}
	if err := s.leaveOutSharing(catalog); err != nil {
		return err
	}
	leftOut, err := s.leaveOutObstructed(catalog)
	if err != nil {
		return err
	}
	if _, err := catalog.estimate(s.Plan); err != nil {
		return err
	}
	run, err := s.describe(catalog)
	if err != nil {
		return err
	}
	folder, err := s.claimFolder(run.Started)
	if err != nil {
		return err
	}
	fmt.Fprintf(s.Stderr, "Measuring %s; %s\n", english.Plural(len(s.Points), "point", ""), run.Binding)
	run.Warnings = append(run.Warnings, leftOut...)
	s.warn(run.Warnings)

	plan, meter := s.Plan, newMeter(s.Stderr)
	plan.Watch = meter.show
	if s.foreign != nil && !s.CSV {
		plan.Watch = s.saving(folder, run, meter.show)
	}
	plan.Budget -= min(plan.Budget/10, plottingTime)
	measurements, failure := catalog.Run(ctx, plan)
	meter.erase()
	if len(measurements) == 0 {
		if s.CSV {
			return failure
		}
		return errors.Join(failure, folder.Release())
	}

	took, warnings := time.Since(run.Started), results.Warnings(measurements)
	if s.Budget > 0 && took > s.Budget {
		warnings = append(warnings, fmt.Sprintf(
			"The run took %s, more than its budget. Fewer sizes or benchmarks would fit.", took.Round(time.Millisecond)))
	}
	if failure != nil {
		warnings = append(warnings, "The run stopped early: these are the points that it finished.")
	}
	records := results.Aggregate(measurements)
	if s.CSV {
		s.warn(warnings)
		return errors.Join(failure, results.WriteCSV(s.Stdout, records))
	}
	last := measurements[len(measurements)-1]
	run.Seconds, run.Launches = took.Seconds(), last.Launch
	for _, m := range measurements {
		run.Transport = cmp.Or(m.Transport, run.Transport)
	}
	run.Interrupted, run.Warnings = failure != nil, append(run.Warnings, warnings...)
	// The files come first: a closed pipe or a second Ctrl-C must not lose them.
	saved := folder.Save(run, measurements)
	_, plotted := plots.Write(folder.Path, records)
	_, reported := plots.WriteReport(folder.Path, []results.Source{
		{Path: folder.Path, Label: filepath.Base(folder.Path), Tool: results.Gobench, Records: records}})
	printed := s.print(records)
	s.warn(warnings)
	if saved == nil {
		fmt.Fprintf(s.Stderr, "\nSaved in %s\n", folder.Path)
	}
	return errors.Join(failure, saved, plotted, reported, printed)
}

// describe records what is known before the first launch.
func (s Session) describe(catalog Catalog) (results.Run, error) {
	run := results.Run{Command: s.Command, Version: s.Version, GoVersion: runtime.Version(), Started: time.Now(), Machine: machine.Describe()}
	if s.foreign != nil {
		run.Binding = fmt.Sprintf("one launch of %s, placed by the launcher", english.Plural(s.foreign.world.Size(), "rank", ""))
		run.Warnings = append(run.Warnings, oneLaunch)
		return run, nil
	}
	var placements []string
	for _, points := range catalog.jobs(s.Points) {
		if catalog.wholeHost(points[0]) {
			placements = append(placements, "threads on CPUs "+machine.FormatCPUs(machine.AllowedCPUs())+" of this host")
			continue
		}
		ranks := points[0].Ranks
		placement, err := s.Cluster.Describe(ranks, s.Bind)
		if err != nil {
			return run, err
		}
		placements = append(placements, placement)
		hosts, _ := s.Cluster.Place(ranks) // Describe has seen the error
		if cores := machine.UsableCores(); hosts == nil && float64(ranks) > cores {
			run.Warnings = append(run.Warnings, fmt.Sprintf(
				"Ranks outnumber cores (%d to %.3g): those times include waiting for a turn on a core.", ranks, cores))
		}
	}
	run.Binding = strings.Join(placements, "; ")
	return run, nil
}

func (s Session) claimFolder(now time.Time) (results.Folder, error) {
	switch {
	case s.CSV:
		return results.Folder{}, nil
	case s.Out != "":
		return results.ClaimFolder(s.Out)
	}
	suites := make([]string, len(s.Points))
	for i, p := range s.Points {
		suites[i] = p.Suite
	}
	return results.NewFolder(runsFolder, strings.Join(distinct(suites), "-"), now)
}

func (s Session) print(records []results.Record) error {
	fmt.Fprintln(s.Stdout)
	if err := results.WriteTable(s.Stdout, records); err != nil {
		return err
	}
	if findings := append(results.Findings(records), model.Sentences(records)...); len(findings) > 0 {
		fmt.Fprintf(s.Stdout, "\nFindings\n- %s\n", strings.Join(findings, "\n- "))
	}
	return nil
}

func (s Session) warn(warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(s.Stderr, "Warning:", warning)
	}
}
