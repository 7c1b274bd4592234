package model

import (
	"fmt"
	"io"
	"math"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/simulate"
)

// Sentences says what the models of the records find. There are none without a sweep of latency.
func Sentences(records []results.Record) []string {
	var all []string
	for _, m := range Of(records) {
		for _, sentence := range m.sentences() {
			if m.Name != "" {
				sentence = m.Name + ": " + sentence
			}
			all = append(all, sentence)
		}
	}
	return all
}

func (m *Model) sentences() []string {
	latency := m.Fits[0]
	var pieces []string
	for i, piece := range latency.Curve {
		pieces = append(pieces, fmt.Sprintf("%s (%s)", Formula(piece), latency.Range(i)))
	}
	sentences := []string{fmt.Sprintf("A message of n bytes takes %s; %s.", strings.Join(pieces, ", "), latency.Errors())}
	if gap := m.curve(gapBench); gap != nil && m.SendOverheadUS > 0 && m.RecvOverheadUS > 0 {
		machine := m.Machine()
		sentence := fmt.Sprintf("LogGP: L = %s, o = %s to send and %s to receive, g = %s, G = %s a byte for the longest messages.",
			results.FormatTime(machine.Latency), results.FormatTime(m.SendOverheadUS), results.FormatTime(m.RecvOverheadUS),
			results.FormatTime(gap.At(0)), results.FormatTime(gap[len(gap)-1].Beta))
		if machine.Latency == 0 {
			sentence += " The overheads overlap, and hide L."
		}
		sentences = append(sentences, sentence)
	}
	if m.FlopUS > 0 {
		worth := func(r results.Record) string {
			return humanize.Commaf(math.Round(latency.Curve.At(r.Bytes)/m.FlopUS)) + " for " + results.FormatBytes(r.Bytes)
		}
		sentences = append(sentences, fmt.Sprintf(
			"A floating-point operation takes %s, so the operations that a message must be worth are %s, and %s.",
			results.FormatTime(m.FlopUS), worth(latency.Records[0]), worth(latency.Records[len(latency.Records)-1])))
	}
	return sentences
}

// Formula writes a piece for people: "120 ns + n / 9.80 GB/s".
func Formula(piece simulate.Piece) string {
	switch {
	case piece.Beta == 0:
		return results.FormatTime(piece.Alpha)
	case piece.Alpha == 0:
		return "n / " + results.FormatRate(1/piece.Beta)
	}
	return results.FormatTime(piece.Alpha) + " + n / " + results.FormatRate(1/piece.Beta)
}

// Range names the measured sizes that a piece of the curve covers.
func (f *Fit) Range(piece int) string {
	var sizes []int
	for _, r := range f.Records {
		if r.Bytes >= f.Curve[piece].From && (piece+1 == len(f.Curve) || r.Bytes < f.Curve[piece+1].From) {
			sizes = append(sizes, r.Bytes)
		}
	}
	return results.FormatBytes(sizes[0]) + " to " + results.FormatBytes(sizes[len(sizes)-1])
}

// Errors says how far the fit is from its measurements.
func (f *Fit) Errors() string {
	return fmt.Sprintf("the fit is off by %.1f%% in the median and %.1f%% at worst", 100*f.MedianError, 100*f.WorstError)
}

// WriteTable writes every piece of every fit, and each model's sentences.
func WriteTable(w io.Writer, models []Model) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for i, m := range models {
		if i > 0 {
			fmt.Fprintln(table)
		}
		if m.Name != "" {
			fmt.Fprintln(table, m.Name)
		}
		fmt.Fprintln(table, "benchmark\tsizes\talpha\tbeta, a byte\t1/beta\tmedian error\tworst error")
		for _, fit := range m.Fits {
			bench, errors := fit.Bench, fmt.Sprintf("%.1f%%\t%.1f%%", 100*fit.MedianError, 100*fit.WorstError)
			for j, piece := range fit.Curve {
				rate := "-"
				if piece.Beta > 0 {
					rate = results.FormatRate(1 / piece.Beta)
				}
				fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", bench, fit.Range(j), results.FormatTime(piece.Alpha), results.FormatTime(piece.Beta), rate, errors)
				bench, errors = "", "\t"
			}
		}
		fmt.Fprintf(table, "\n- %s\n", strings.Join(m.sentences(), "\n- "))
	}
	return table.Flush()
}
