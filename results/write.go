package results

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"
)

// FormatVersion is the version of the CSV files and of run.json. It changes only
// when an older reader would misread a file; new columns do not change it.
const FormatVersion = 1

const versionHeader = "format_version"

// formulaStarts are the characters that make a spreadsheet evaluate a cell, and
// the apostrophe that disarms them.
const formulaStarts = "=+-@\t\r'"

// WriteCSV writes one header and one row for each record.
func WriteCSV(w io.Writer, records []Record) error {
	stored := storedColumns(columns, slices.ContainsFunc(records, func(r Record) bool { return r.Run != "" }))
	rows := [][]string{append(names(stored), versionHeader)}
	for i := range records {
		rows = append(rows, append(cells(&records[i], stored), strconv.Itoa(FormatVersion)))
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// WriteSamples writes every raw sample as a row of CSV: the point's axes, the
// launch with its floors, the sample's position in that launch, and its time.
func WriteSamples(w io.Writer, measurements []Measurement) error {
	stored := append(storedColumns(axes, false), column("floor_line_us"), column("floor_copy_us"))
	out := csv.NewWriter(w)
	if err := out.Write(append(names(stored), "launch", "sample", "time_us", versionHeader)); err != nil {
		return err
	}
	for _, m := range measurements {
		point := cells(&Record{Point: m.Point, Extras: m.Extras}, stored)
		for i, sample := range m.SamplesUS {
			rest := []string{strconv.Itoa(m.Launch), strconv.Itoa(i + 1), formatDigits(sample, csvDigits), strconv.Itoa(FormatVersion)}
			if err := out.Write(slices.Concat(point, rest)); err != nil {
				return err
			}
		}
	}
	out.Flush()
	return out.Error()
}

// storedColumns leaves out the run's label, unless the file mixes runs.
func storedColumns(from []*Column, labelled bool) []*Column {
	return filter(from, func(c *Column) bool { return c != runColumn || labelled })
}

func names(of []*Column) []string {
	header := make([]string, len(of))
	for i, c := range of {
		header[i] = c.Name
	}
	return header
}

func cells(r *Record, of []*Column) []string {
	row := make([]string, len(of))
	for i, c := range of {
		row[i] = c.Text(r)
		if _, isText := c.field(r).(*string); isText {
			row[i] = AsText(row[i])
		}
	}
	return row
}

// AsText keeps a spreadsheet from evaluating a cell. A reader drops the leading apostrophe that it may add.
func AsText(cell string) string {
	if strings.IndexAny(strings.TrimLeft(cell, " "), formulaStarts) == 0 {
		return "'" + cell
	}
	return cell
}
