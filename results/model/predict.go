package model

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"
	"text/tabwriter"

	"github.com/dustin/go-humanize/english"

	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/simulate"
)

// mostAtOnce bounds the memory of simulations that run side by side.
const mostAtOnce = 4

// Prediction is the simulated time of one algorithm.
type Prediction struct {
	simulate.Call
	Algorithm string
	US        float64
}

// predict fills in the times.
func predict(machine *simulate.Machine, predictions []*Prediction) error {
	errs := make([]error, len(predictions))
	slots := make(chan struct{}, min(mostAtOnce, runtime.GOMAXPROCS(0)))
	var running sync.WaitGroup
	for i, p := range predictions {
		slots <- struct{}{}
		running.Go(func() {
			p.US, errs[i] = machine.Time(p.Call, p.Algorithm)
			<-slots
		})
	}
	running.Wait()
	return errors.Join(errs...)
}

// Rank predicts every algorithm of a call that can be simulated, fastest first, and lists the others.
func Rank(machine *simulate.Machine, call simulate.Call) (ranked []*Prediction, leftOut []simulate.Algorithm, err error) {
	algorithms, err := machine.Algorithms(call)
	if err != nil {
		return nil, nil, err
	}
	for _, a := range algorithms {
		if a.Obstacle == "" {
			ranked = append(ranked, &Prediction{Call: call, Algorithm: a.Name})
		} else {
			leftOut = append(leftOut, a)
		}
	}
	err = predict(machine, ranked)
	slices.SortStableFunc(ranked, func(a, b *Prediction) int { return cmp.Compare(a.US, b.US) })
	return ranked, leftOut, err
}

// WriteRankings writes each call's ranking as soon as it is known, and then what was left out.
func WriteRankings(w io.Writer, machine *simulate.Machine, calls []simulate.Call) error {
	var notes []string
	for _, call := range calls {
		ranked, leftOut, err := Rank(machine, call)
		if err != nil {
			return err
		}
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		fmt.Fprintf(table, "\n%s, %s, %s\n  algorithm\tpredicted\tover the best\n",
			call.Collective, english.Plural(call.Ranks, "rank", ""), results.FormatBytes(call.Bytes))
		for _, p := range ranked {
			ratio := "-"
			if best := ranked[0].US; best > 0 {
				ratio = fmt.Sprintf("%.2fx", p.US/best)
			}
			fmt.Fprintf(table, "  %s\t%s\t%s\n", p.Algorithm, results.FormatTime(p.US), ratio)
		}
		if err := table.Flush(); err != nil {
			return err
		}
		for _, a := range leftOut {
			if note := fmt.Sprintf("Not predicted: %s, as %s.", a.Name, a.Obstacle); !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	for _, note := range slices.Insert(notes, 0, "") {
		if _, err := fmt.Fprintln(w, note); err != nil {
			return err
		}
	}
	return nil
}
