package osu

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/gobench/gobench/results"
)

// OSU's widths of columns.
const (
	sizeWidth   = 10
	figureWidth = 18
	countWidth  = 12
)

// smallFigure is where two decimals would be off by a tenth, or print a time as zero.
const smallFigure = 0.05

type cell struct {
	heading, text string
	width         int
}

func figure(heading string, value float64) cell {
	decimals := 2
	if value > 0 && value < smallFigure {
		decimals = 4
	}
	return cell{heading, strings.ToLower(strconv.FormatFloat(value, 'f', decimals, 64)), figureWidth}
}

// Write prints the measurements of one launch, with as many lines above them as OSU 7.4 has.
func (c *Command) Write(w io.Writer, version string, measurements []results.Measurement) error {
	if len(measurements) == 0 {
		return nil
	}
	measurements = slices.SortedFunc(slices.Values(measurements), func(a, b results.Measurement) int { return a.Bytes - b.Bytes })
	lines := c.preamble(version, measurements[0].Point)
	for i, m := range measurements {
		headings, row := c.format(m)
		if i == 0 {
			lines = append(lines, headings)
		}
		lines = append(lines, row)
	}
	_, err := fmt.Fprintln(w, strings.Join(lines, "\n"))
	return err
}

func (c *Command) hasSizes() bool { return !strings.HasSuffix(c.program.Point.Bench, "barrier") }

func (c *Command) preamble(version string, p results.Point) []string {
	title := fmt.Sprintf("# gobench %s: %s over %s, %s", c.program.Name, english.Plural(p.Ranks, "rank", ""), p.Transport, version)
	lines := []string{"", title}
	switch {
	case p.Suite == "rma":
		lines = []string{title, "# Window creation: " + results.OSUWindowNames[p.Window], "# Synchronization: " + results.OSUSyncNames[p.Sync]}
	case p.Bench == "message_rate":
		lines = []string{title, fmt.Sprintf("# [ pairs: %d ] [ window size: %d ]", p.Ranks/2, results.OSUWindowSize)}
	case c.isOverlap():
		lines = append(lines, "# Overall = start, compute and wait", "")
	}
	if c.hasSizes() {
		lines = append(lines, "# Datatype: "+c.datatype()+".")
	}
	return lines
}

func (c *Command) format(m results.Measurement) (headings, row string) {
	cells := c.cells(m)
	if c.hasSizes() {
		headings, row = fmt.Sprintf("%-*s", sizeWidth, "# Size"), fmt.Sprintf("%-*d", sizeWidth, m.Bytes*c.blocks())
	} else {
		cells[0].heading = "# " + cells[0].heading
		cells[0].width = len(cells[0].heading)
	}
	for _, cell := range cells {
		headings += fmt.Sprintf("%*s", cell.width, cell.heading)
		row += fmt.Sprintf(" %*s", cell.width-1, cell.text)
	}
	return headings, row
}

func (c *Command) cells(m results.Measurement) []cell {
	r := results.Aggregate([]results.Measurement{m})[0]
	var cells []cell
	switch {
	case m.Bench == "message_rate" && c.printRate == 0:
		cells = []cell{figure("MB/s", r.MBPerS)}
	case m.Bench == "message_rate":
		cells = []cell{figure("MB/s", r.MBPerS), figure("Messages/s", 1e6/r.MedianUS)}
	case c.isBandwidth():
		cells = []cell{figure("Bandwidth (MB/s)", r.MBPerS)}
	case m.Suite == "rma":
		cells = []cell{figure("Latency (us)", r.MedianUS)}
	case c.isOverlap():
		cells = c.overlapCells(m, r.MedianUS)
	default:
		cells = []cell{figure("Avg Latency(us)", r.MedianUS)}
		if c.full {
			cells = append(cells, figure("Min Latency(us)", slices.Min(m.SamplesUS)), figure("Max Latency(us)", slices.Max(m.SamplesUS)),
				cell{"Iterations", strconv.Itoa(m.Steps), countWidth})
		}
	}
	if c.validation {
		// A point whose data was wrong has ended the run, and has no measurement.
		cells = append(cells, cell{"Validation", "Pass", figureWidth})
	}
	if c.tails {
		cells = append(cells, figure("P50 Tail Lat(us)", r.P50US), figure("P90 Tail Lat(us)", r.P90US), figure("P99 Tail Lat(us)", r.P99US))
	}
	return cells
}

// overlapCells keeps the place of each column that we do not measure, with nan.
func (c *Command) overlapCells(m results.Measurement, overallUS float64) []cell {
	cells := []cell{figure("Overall(us)", overallUS), figure("Compute(us)", m.ComputingUS)}
	alone := figure("Pure Comm.(us)", m.AloneUS)
	if c.full {
		cells = append(cells, figure("Coll. Init(us)", math.NaN()), figure("MPI_Test(us)", 0), figure("MPI_Wait(us)", math.NaN()),
			alone, figure("Min Comm.(us)", math.NaN()), figure("Max Comm.(us)", math.NaN()))
	} else {
		cells = append(cells, alone)
	}
	return append(cells, figure("Overlap(%)", *m.OverlapPercent))
}
