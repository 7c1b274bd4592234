package model

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"text/tabwriter"

	"github.com/dustin/go-humanize/english"

	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/simulate"
)

// movedFloor is the ratio of two cache-line times beyond which the hardware was not the same.
const movedFloor = 1.5

// Trial is a prediction beside its measurement.
type Trial struct {
	Prediction
	MeasuredUS float64
}

// Miss is the prediction's error as a share of the measured time, negative if it is too low.
func (t *Trial) Miss() float64 { return t.US/t.MeasuredUS - 1 }

// Try predicts each record that measured a blocking collective under a named algorithm that can be simulated.
func Try(machine *simulate.Machine, records []results.Record) ([]*Trial, error) {
	var trials []*Trial
	var predictions []*Prediction
	for _, r := range records {
		if r.Suite != "coll" || r.Auto != results.No || r.Form != "blocking" || r.MedianUS <= 0 {
			continue
		}
		call := simulate.Call{Collective: r.Bench, Ranks: r.Ranks, Bytes: r.Bytes}
		if algorithms, err := machine.Algorithms(call); err == nil && slices.Contains(algorithms, simulate.Algorithm{Name: r.Algo}) {
			t := &Trial{Prediction{Call: call, Algorithm: r.Algo}, r.MedianUS}
			trials, predictions = append(trials, t), append(predictions, &t.Prediction)
		}
	}
	if len(trials) == 0 {
		return nil, errors.New("it has no blocking collective under a named algorithm that is a plan; measure some with: gobench --suite coll")
	}
	return trials, predict(machine, predictions)
}

// WriteTrials writes a row for each of one or more trials, and then their median error.
func WriteTrials(w io.Writer, trials []*Trial) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\ncollective\talgorithm\tranks\tsize\tpredicted\tmeasured\terror")
	var misses []float64
	for _, t := range trials {
		misses = append(misses, 100*math.Abs(t.Miss()))
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%s\t%s\t%+.0f%%\n", t.Collective, t.Algorithm, t.Ranks,
			results.FormatBytes(t.Bytes), results.FormatTime(t.US), results.FormatTime(t.MeasuredUS), 100*t.Miss())
	}
	fmt.Fprintf(table, "\nMedian error: %.1f%% over %s; the worst is %.0f%%.\n",
		median(misses), english.Plural(len(trials), "point", ""), slices.Max(misses))
	return table.Flush()
}

// Mismatches says how the circumstances of measured records differ from the model's.
func (m *Model) Mismatches(records []results.Record) (warnings []string) {
	if i := slices.IndexFunc(records, func(r results.Record) bool { return r.Transport != m.setting.Transport }); i >= 0 {
		warnings = append(warnings, fmt.Sprintf("The model's transport is %q, but the collectives' is %q.", m.setting.Transport, records[i].Transport))
	}
	fitted, measured := lineFloor(m.Fits[0].Records), lineFloor(records)
	if low := min(fitted, measured); low > 0 && max(fitted, measured) > movedFloor*low {
		warnings = append(warnings, fmt.Sprintf(
			"The machine changed between the runs: a cache line crossed in %s for the model and in %s for the collectives.",
			results.FormatTime(fitted), results.FormatTime(measured)))
	}
	return warnings
}

func lineFloor(records []results.Record) float64 {
	var floors []float64
	for _, r := range records {
		if r.FloorLineUS > 0 {
			floors = append(floors, r.FloorLineUS)
		}
	}
	return median(floors)
}
