package results

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
)

// WriteTable writes aligned text: a block for each benchmark and setting, with
// sizes down and the varying mode across. A star marks a clear winner.
func WriteTable(w io.Writer, records []Record) error {
	var text strings.Builder
	for _, chart := range Charts(records) {
		for _, panel := range chart.Panels {
			measure := "time per operation"
			if chart.AboutBandwidth() {
				measure = "bandwidth"
			}
			fmt.Fprintf(&text, "%s %s: %s", chart.Suite, chart.Bench, measure)
			if circumstances := joinPhrases(panel.Name, chart.Fixed); circumstances != "" {
				fmt.Fprintf(&text, " (%s)", circumstances)
			}
			text.WriteString("\n")
			aligned := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight)
			for _, row := range chart.tableRows(panel) {
				fmt.Fprintln(aligned, strings.Join(row, "\t")+"\t")
			}
			if err := aligned.Flush(); err != nil {
				return err
			}
			text.WriteString("\n")
		}
	}
	if strings.Contains(text.String(), winnerMark) {
		text.WriteString(winnerMark + " clearly the fastest in its row\n\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}

const winnerMark = "*"

// tableColumn is a column of a text table: one figure of one series.
type tableColumn struct {
	heading string
	series  Series
	starred bool
	cell    func(*Record) string
}

func (c *Chart) tableRows(panel Panel) [][]string {
	var all []Record
	var shown []tableColumn
	for _, s := range panel.Series {
		all = append(all, s.Records...)
		shown = append(shown, c.tableColumns(s, len(panel.Series) == 1)...)
	}
	shown = filter(shown, func(t tableColumn) bool {
		return slices.ContainsFunc(t.series.Records, func(r Record) bool { return t.cell(&r) != "" })
	})

	rows := [][]string{{""}}
	rowOf := func(*Record) string { return "" }
	if c.X != nil {
		rows[0][0], rowOf = c.X.Title, c.X.Label
	}
	index := map[string]int{}
	winners := map[Point]bool{}
	for _, step := range c.steps(all) {
		index[rowOf(&step[0])] = len(rows)
		rows = append(rows, append([]string{rowOf(&step[0])}, slices.Repeat([]string{"- "}, len(shown))...))
		if result := race(rivals(step, c.Across)); c.Across != nil && c.Across.Role == Mode && result.clear() {
			winners[result.leaders[0].Point] = true
		}
	}
	for at, t := range shown {
		rows[0] = append(rows[0], t.heading+" ")
		for _, r := range t.series.Records {
			mark := " "
			if t.starred && winners[r.Point] {
				mark = winnerMark
			}
			rows[index[rowOf(&r)]][at+1] = cmp.Or(t.cell(&r), "-") + mark
		}
	}
	return rows
}

// tableColumns gives a series its main figure and, where there is room or no
// other place for them, its further ones.
func (c *Chart) tableColumns(s Series, alone bool) []tableColumn {
	timeCell := func(r *Record) string { return FormatTime(r.MedianUS) }
	main := tableColumn{s.Name(), s, true, timeCell}
	if c.AboutBandwidth() {
		main.cell = rateCell
	}
	shown := []tableColumn{main}
	add := func(heading string, cell func(*Record) string) {
		shown = append(shown, tableColumn{heading, s, false, cell})
	}
	if alone {
		shown = nil
		add("median", timeCell)
		add("interval", intervalCell)
		add("bandwidth", rateCell)
		for _, percentile := range Percentiles {
			add(percentile.Title, func(r *Record) string { return optional(percentile, r, FormatTime) })
		}
	}
	add("overlap", func(r *Record) string {
		return optional(OverlapColumn, r, func(percent float64) string { return fmt.Sprintf("%.0f%%", percent) })
	})
	if s.Records[0].Auto == Yes {
		add("auto ran", algoColumn.Text)
	}
	return shown
}

func optional(c *Column, r *Record, format func(float64) string) string {
	if value, ok := c.Number(r); ok {
		return format(value)
	}
	return ""
}

func rateCell(r *Record) string {
	return optional(column("mb_per_s"), r, FormatRate)
}

func intervalCell(r *Record) string {
	if r.CIHighUS == 0 {
		return ""
	}
	return FormatTime(r.CILowUS) + " to " + FormatTime(r.CIHighUS)
}
