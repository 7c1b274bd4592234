package tune

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/gobench/gobench/results"
)

func (s standing) gain() float64 { return 1 / s.cost(s.winner()) }

func (f findings) write(w io.Writer) error {
	if len(f.standings) > 0 {
		if err := writeTable(w, "Gain over the defaults", f.standings, standing.gain); err != nil {
			return err
		}
		changed := slices.DeleteFunc(slices.Clone(f.standings), func(s standing) bool { return s.winner() == s.finalists[0] })
		fmt.Fprintf(w, "Collectives gain %.2fx over the defaults, in geometric mean; the default lost %d of %d cases.\n",
			meanOf(f.standings, standing.gain), len(changed), len(racedOf(f.standings)))
		if len(f.old.Rules) > 0 {
			fmt.Fprintf(w, "They gain %.2fx over the profile that tuning started from.\n", meanOf(f.standings, func(s standing) float64 {
				before, _ := s.under(f.old) // that succeeded when it was seeded
				return s.cost(before) * s.gain()
			}))
		}
	}
	switch {
	case f.thresholdGain == 0:
	case f.limits == thresholds{}:
		fmt.Fprintln(w, "The default thresholds stay: no others were reliably faster.")
	default:
		fmt.Fprintf(w, "Messages of %s to %s gain %.2fx from an eager limit of %s and single copies from %s.\n",
			results.FormatBytes(transferSizes[0]), results.FormatBytes(slices.Max(transferSizes)), f.thresholdGain,
			results.FormatBytes(f.limits.eager), results.FormatBytes(f.limits.singleCopy))
	}
	return nil
}

func racedOf(standings []standing) []standing {
	return slices.DeleteFunc(slices.Clone(standings), func(s standing) bool { return !s.raced })
}

// meanOf is the geometric mean of a figure over the cells that were raced.
func meanOf(standings []standing, figure func(standing) float64) float64 {
	var figures []float64
	for _, s := range racedOf(standings) {
		figures = append(figures, figure(s))
	}
	return geomean(figures)
}

// writeTable shows the mean of a figure for each collective and rank count.
func writeTable(w io.Writer, title string, standings []standing, figure func(standing) float64) error {
	fmt.Fprintf(w, "\n%s, in geometric mean over sizes:\n", title)
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	columns := groups(standings, func(s standing) int { return s.Ranks })
	for _, column := range columns {
		fmt.Fprintf(table, "\t%d ranks", column[0].Ranks)
	}
	for _, row := range groups(standings, func(s standing) string { return s.Collective }) {
		fmt.Fprintf(table, "\n%s", row[0].Collective)
		for _, column := range columns {
			cells := slices.DeleteFunc(racedOf(row), func(s standing) bool { return s.Ranks != column[0].Ranks })
			if len(cells) == 0 {
				fmt.Fprint(table, "\t-")
			} else {
				fmt.Fprintf(table, "\t%.2fx", meanOf(cells, figure))
			}
		}
	}
	fmt.Fprint(table, "\n\n")
	if left := len(standings) - len(racedOf(standings)); left > 0 {
		fmt.Fprintf(table, "Time ran out before %d of %d cases: give a larger --budget, or fewer cases with --only or --np.\n", left, len(standings))
	}
	if spread := disagreement(standings); spread > calmSpread {
		fmt.Fprintf(table, "Warning: launches typically disagree by %.1fx on how two choices compare. Repeat this when the machine is idle.\n", spread)
	}
	return table.Flush()
}

// calmSpread is more than launches on an idle machine should disagree by.
const calmSpread = 1.5

// disagreement is the median, over all challengers, of the highest cost in a final over the lowest.
func disagreement(standings []standing) float64 {
	spreads := []float64{1}
	for _, s := range standings {
		for _, costs := range s.costs[1:] {
			spreads = append(spreads, slices.Max(costs)/slices.Min(costs))
		}
	}
	return median(spreads)
}
