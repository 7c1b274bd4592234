package results

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
)

// StarNote explains the star in a table's cells.
const StarNote = winnerMark + " clearly the fastest in its row; auto does not compete with its own choices"

const winnerMark = "*"

// Table holds one benchmark under one setting, with sizes down and the varying mode across.
type Table struct {
	Suite, Title string
	Rows         [][]string // headings first; a figure ends in a space, or a star if it clearly wins
}

// Tables arranges records into a table for each benchmark and setting.
func Tables(records []Record) []Table {
	var tables []Table
	for _, chart := range Charts(records) {
		if chart.AboutCPUPairs() {
			tables = append(tables, chart.pairTables()...)
			continue
		}
		for _, panel := range chart.Panels {
			measure := "time per operation"
			if chart.AboutBandwidth() {
				measure = "bandwidth"
			}
			title := fmt.Sprintf("%s %s: %s", chart.Suite, chart.Bench, measure)
			if circumstances := joinPhrases(panel.Name, chart.Fixed); circumstances != "" {
				title += " (" + circumstances + ")"
			}
			tables = append(tables, Table{chart.Suite, title, chart.tableRows(panel)})
		}
	}
	return tables
}

// WriteTable writes the records' [Tables] as aligned text.
func WriteTable(w io.Writer, records []Record) error {
	var text strings.Builder
	for _, table := range Tables(records) {
		text.WriteString(table.Title + "\n")
		aligned := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight)
		for _, row := range table.Rows {
			fmt.Fprintln(aligned, strings.Join(row, "\t")+"\t")
		}
		if err := aligned.Flush(); err != nil {
			return err
		}
		text.WriteString("\n")
	}
	if strings.Contains(text.String(), winnerMark) {
		text.WriteString(StarNote + "\n\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}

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
	switch {
	case alone && c.AboutBandwidth():
		shown[0].heading = "bandwidth"
		add("interval", rateIntervalCell)
		add("time per operation", timeCell)
	case alone:
		shown[0].heading = "median"
		if c.HasPercentiles() { // beside p50, a median of the batches' means is a mean
			shown[0].heading = "mean"
		}
		add("interval", intervalCell)
		add("bandwidth", rateCell)
		for _, percentile := range Percentiles {
			add(percentile.Title, func(r *Record) string { return optional(percentile, r, FormatTime) })
		}
	}
	if c.Bench == "message_rate" {
		add("messages/s", func(r *Record) string { return formatScaled(1e6/r.MedianUS, "", "k", "M", "G") })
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

func rateIntervalCell(r *Record) string {
	volume := r.MBPerS * r.MedianUS
	if r.CILowUS == 0 || r.CIHighUS == 0 || volume == 0 {
		return ""
	}
	return FormatRate(volume/r.CIHighUS) + " to " + FormatRate(volume/r.CILowUS)
}

// HasPercentiles reports whether the benchmark timed single operations.
func (c *Chart) HasPercentiles() bool {
	return slices.ContainsFunc(c.records, func(r Record) bool { return r.P50US > 0 })
}
