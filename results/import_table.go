package results

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// meaning says what a column of another tool's table holds.
type meaning uint8

const (
	unused meaning = iota
	messageSize
	microseconds
	megabytesPerSecond
	messagesPerSecond
	overlapShare
	tail50
	tail90
	tail99
	verdict // of the tool's check of the data
)

// meanings goes by the column headings of OSU and IMB, in lower case and without spaces.
var meanings = map[string]meaning{
	"size": messageSize, "#bytes": messageSize,
	"latency(us)": microseconds, "avglatency(us)": microseconds, "overall(us)": microseconds,
	"t[usec]": microseconds, "t_avg[usec]": microseconds, "t_ovrl[usec]": microseconds,
	"bandwidth(mb/s)": megabytesPerSecond, "bi-bandwidth(mb/s)": megabytesPerSecond, "mb/s": megabytesPerSecond,
	"mbytes/sec": megabytesPerSecond, "mb/sec": megabytesPerSecond,
	"messages/s": messagesPerSecond, "msg/sec": messagesPerSecond,
	"overlap(%)": overlapShare, "overlap[%]": overlapShare,
	"p50taillat(us)": tail50, "p90taillat(us)": tail90, "p99taillat(us)": tail99,
	"validation": verdict, "defects": verdict,
}

var (
	digits  = regexp.MustCompile(`^\d{1,14}$`)
	decimal = regexp.MustCompile(`^\d+\.\d+$`)
	// Both tools print two decimals, so a last cell with fewer is cut short.
	wholeCell = regexp.MustCompile(`(?i)^(\d+\.\d\d+|pass)$`)
	// rowStart tells a damaged row from a launcher's message that begins with a number.
	rowStart = regexp.MustCompile(`(?i)^\d[\d.]*($| \d| (pass|fail)\b| time-out| out-of-mem| int-overflow)`)
)

// foreignTable is the table whose rows are being read.
type foreignTable struct {
	point    Point
	columns  []meaning
	megabyte float64 // in units of 10^6 bytes
}

// openTable starts a table, if the headings name a time or a rate.
func (in *importer) openTable(p Point, headings []string, megabyte float64) {
	t := &foreignTable{point: p, megabyte: megabyte}
	for _, heading := range headings {
		t.columns = append(t.columns, meanings[strings.ToLower(strings.ReplaceAll(heading, " ", ""))])
	}
	if !slices.Contains(t.columns, microseconds) {
		if !slices.Contains(t.columns, megabytesPerSecond) {
			in.table = nil
			in.warn("left out a table that has no column of times or rates")
			return
		}
		if !strings.Contains(p.Bench, "bw") && !strings.HasSuffix(p.Bench, "rate") {
			t.point.Bench += "_bw" // so that it is shown as a rate
		}
	}
	in.table = t
}

func (in *importer) readRow(cells []string) {
	line := strings.Join(cells, " ")
	if !rowStart.MatchString(line) {
		return
	}
	values, ok := in.table.values(cells)
	last := len(cells) - 1
	switch {
	case !ok || in.unended && in.table.columns[last] != unused && !wholeCell.MatchString(cells[last]):
		in.warn("left out %.60q, which is not a whole row", line)
	case values[verdict] != 0:
		in.warn("left out, as it failed the tool's validation")
	default:
		in.keep(in.table.reading(values))
	}
}

func (t *foreignTable) values(cells []string) (map[meaning]float64, bool) {
	if len(cells) != len(t.columns) {
		return nil, false
	}
	values := map[meaning]float64{}
	for i, column := range t.columns {
		value, err := strconv.ParseFloat(cells[i], 64)
		isCount := column == messageSize || column == messagesPerSecond
		switch {
		case column == unused, column == verdict && strings.EqualFold(cells[i], "pass"):
		case column == verdict && strings.EqualFold(cells[i], "fail"):
			values[verdict] = 1
		case err == nil && inRange(value) && (isCount && digits.MatchString(cells[i]) || column != messageSize && decimal.MatchString(cells[i])):
			values[column] = value
		default:
			return nil, false
		}
	}
	return values, true
}

// reading works out whichever of the time and the rate the table lacks.
func (t *foreignTable) reading(values map[meaning]float64) reading {
	r := reading{Point: t.point, us: values[microseconds], mbPerS: values[megabytesPerSecond] * t.megabyte}
	r.Bytes, r.P50US, r.P90US, r.P99US = int(values[messageSize]), values[tail50], values[tail90], values[tail99]
	switch {
	case values[messagesPerSecond] > 0:
		r.us = 1e6 / values[messagesPerSecond]
	case r.us == 0 && r.mbPerS > 0:
		r.us = values[messageSize] / r.mbPerS
	}
	if share, ok := values[overlapShare]; ok {
		r.OverlapPercent = &share
	} else if r.mbPerS == 0 && r.us > 0 {
		r.mbPerS = values[messageSize] / r.us
	}
	return r
}
