// Package tune finds the fastest algorithms and thresholds on this machine, and
// writes them as a profile that programs load by themselves.
//
// For each rank count, one launch races every choice at every size, and three
// fresh ones rerun the finalists. The default stays unless it loses those.
// The races and the rules that follow from them know nothing of clocks or
// processes, and are tested on planted costs.
package tune

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/gobench/gobench/runtime/launch"
	"github.com/gobench/gobench/runtime/mpi"
)

// Thresholds names the protocols' thresholds in [Config.Only].
const Thresholds = "thresholds"

// thresholdShare is their part of the budget, when collectives are tuned too.
const thresholdShare = 0.08

// Config says what to tune or check. The binary's main function must begin with [ServeIfRank].
type Config struct {
	Budget time.Duration
	Ranks  []int    // nil fills the cluster's slots, or chooses by the number of cores
	Only   []string // from [Tunable], and [Thresholds]; nil is all
	// From names the profile to start from or to check, or is "none". By default
	// tuning starts from the one at Out, and a check takes what programs get.
	From string
	// Out is where tuning writes; by default, where programs look.
	Out string
	// Cluster and Bind place the ranks. The rules that tuning writes hold only for the transport that results.
	Cluster        launch.Cluster
	Bind           launch.Binding
	Stdout, Stderr io.Writer

	survey func(ranks int) (site, error) // nil takes ranks to be on this host
}

func (c Config) validate() error {
	if c.Budget <= 0 {
		return errors.New("--budget must be a time above zero, such as 30s or 5m")
	}
	if c.Ranks == nil && c.namesHosts() && c.Cluster.Slots() < 2 {
		return errors.New("say how many ranks to tune for on those hosts, with --np or --ppn")
	}
	for _, ranks := range c.Ranks {
		if ranks < 2 || ranks > launch.MaxRanks {
			return fmt.Errorf("--np: %d is not from 2 to %d", ranks, launch.MaxRanks)
		}
	}
	valid := append(Tunable(), Thresholds)
	for _, name := range c.Only {
		if !slices.Contains(valid, name) {
			return fmt.Errorf("--only: %q cannot be tuned; choose from %s", name, strings.Join(valid, ", "))
		}
	}
	return nil
}

func (c Config) includes(name string) bool { return c.Only == nil || slices.Contains(c.Only, name) }

func (c Config) collectives() []string {
	return slices.DeleteFunc(Tunable(), func(name string) bool { return !c.includes(name) })
}

func (c Config) rankCounts(defaults func(cores int) []int) []int {
	if c.Ranks == nil && c.namesHosts() {
		return []int{c.Cluster.Slots()}
	}
	if c.Ranks == nil {
		return slices.DeleteFunc(defaults(usableCores()), func(n int) bool { return n > launch.MaxRanks })
	}
	return slices.Compact(slices.Sorted(slices.Values(c.Ranks)))
}

// Tune races, reports the gain and writes the profile. If ctx ends or a launch
// fails, it leaves the file alone and saves what was confirmed beside it.
func Tune(ctx context.Context, c Config) error {
	if err := c.validate(); err != nil {
		return err
	}
	out, old, err := c.prepareFiles()
	if err != nil {
		return err
	}
	start := c.processes(ctx)
	found, err := c.tune(start, old)
	if err != nil {
		return errors.Join(err, c.saveUnfinished(found, out))
	}
	return errors.Join(found.write(c.Stdout), c.save(found.profile(), out))
}

// findings is what tuning has confirmed so far.
type findings struct {
	old           *mpi.Profile
	limits        thresholds
	thresholdGain float64 // 0 unless they were raced
	standings     []standing
}

func (f findings) profile() *mpi.Profile {
	return &mpi.Profile{
		Machine: mpi.MachineKey(), EagerLimit: f.limits.eager, SingleCopyFrom: f.limits.singleCopy,
		Rules: rulesFrom(f.standings, f.old.Rules),
	}
}

func thresholdsOf(p *mpi.Profile) thresholds { return thresholds{p.EagerLimit, p.SingleCopyFrom} }

func (c Config) tune(start launcher, old *mpi.Profile) (f findings, err error) {
	end := time.Now().Add(c.Budget)
	f = findings{old: old, limits: thresholdsOf(old)}
	raceThresholds, err := c.racesThresholds()
	if err != nil {
		return f, err
	}
	if raceThresholds { // first, as algorithms depend on them
		allowed := c.Budget
		if len(c.collectives()) > 0 {
			allowed = fraction(allowed, thresholdShare)
		}
		fmt.Fprintf(c.Stderr, "Racing thresholds; %v left\n", c.Budget.Round(time.Second))
		limits, gain, err := tuneThresholds(start, allowed)
		if err != nil {
			return f, err
		}
		f.limits, f.thresholdGain = limits, gain
	}
	f.standings, err = c.contests(start, c.rankCounts(tuningRanks), tuningSizes, []*mpi.Profile{{}, old}, f.limits, end)
	return f, err
}

// racesThresholds leaves them out where they cannot be measured, unless they are asked for by name.
func (c Config) racesThresholds() (bool, error) {
	if !c.includes(Thresholds) {
		return false, nil
	}
	if !c.namesHosts() {
		if where, err := c.siteOf(2); err != nil || c.takesThresholds(where) {
			return err == nil, err
		}
	}
	if c.Only != nil {
		return false, errors.New("--only: thresholds are tuned only through this host's shared memory")
	}
	return false, nil
}

// contests holds one for each rank count, and returns the finished ones also beside an error.
func (c Config) contests(start launcher, counts, sizes []int, seeds []*mpi.Profile, limits thresholds, end time.Time) ([]standing, error) {
	var all []standing
	for i, ranks := range counts {
		cells := cellsOf(c.collectives(), ranks, sizes)
		if len(cells) == 0 {
			continue
		}
		where, err := c.siteOf(ranks)
		if err != nil {
			return all, err
		}
		for i := range cells {
			cells[i].Crowded, cells[i].Transport = where.Crowded, where.Transport
		}
		applied := limits
		if !c.takesThresholds(where) {
			applied = thresholds{}
		}
		// More ranks take longer over a call, and get more of the time that is left.
		weights := 0.0
		for _, later := range counts[i:] {
			weights += math.Sqrt(float64(later))
		}
		left := max(0, time.Until(end))
		fmt.Fprintf(c.Stderr, "Racing %d cases on %d ranks over %s; %v left\n", len(cells), ranks, where.Transport, left.Round(time.Second))
		standings, err := contest(start, cells, seeds, applied, fraction(left, math.Sqrt(float64(ranks))/weights))
		if err != nil {
			return all, err
		}
		all = append(all, standings...)
	}
	return all, nil
}
