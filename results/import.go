package results

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxImportWarnings keeps a ruined file from burying the output.
const maxImportWarnings = 10

// rankPrefix matches what launchers put before a rank's output: Open MPI's date
// and "[1,0]<stdout>:", Hydra's "[0] " and srun's "0: ". The tags in brackets also turn up
// within a line that was written in pieces.
var rankPrefix = regexp.MustCompile(`^\w{3} \w{3} +\d+ [\d:]{8} \d{4}|(\[[^\[\]]*\d[^\[\]]*\])*<std(out|err)>:|\[\d+\]( |$)|^\s*\d+:(\s|$)`)

// colourCode is what a captured terminal leaves around text.
var colourCode = regexp.MustCompile(`\x1b\[[0-9;]*m`)

// reading is one row of another tool's output.
type reading struct {
	Point
	Extras
	us, mbPerS float64
}

// importer reads the text output of other tools, a line at a time. One file may
// hold several of them, among lines that are none of theirs.
type importer struct {
	line     int
	unended  bool // the line is the file's last, and may be cut short
	table    *foreignTable
	osu      osuState
	imb      imbState
	tools    []string
	readings []reading
	warnings []string
}

// importText returns a source without a Tool if no other tool wrote the text.
func importText(text string) (Source, error) {
	var in importer
	for line := range strings.Lines(text) {
		in.line, in.unended = in.line+1, !strings.HasSuffix(line, "\n")
		line = strings.Join(strings.Fields(rankPrefix.ReplaceAllString(colourCode.ReplaceAllString(line, ""), " ")), " ")
		if !in.readPmbw(line) && !in.readOSU(line) && !in.readIMB(line) && in.table != nil {
			in.readRow(strings.Fields(line))
		}
	}
	if extra := len(in.warnings) - maxImportWarnings; extra > 0 {
		in.warnings = append(in.warnings[:maxImportWarnings], fmt.Sprintf("and %d more", extra))
	}
	s := Source{Tool: joinWords(in.tools), Warnings: in.warnings}
	if s.Tool != "" && len(in.readings) == 0 {
		return s, errors.New(strings.Join(append([]string{"holds output of " + s.Tool + ", but no result that can be read"}, s.Warnings...), "; "))
	}
	s.summarize(in.readings)
	return s, nil
}

// summarize takes each repetition of a point as one launch.
func (s *Source) summarize(readings []reading) {
	for _, repeats := range partition(readings, func(r *reading) Point { return r.Point }) {
		launches, rates := make([]Measurement, len(repeats)), make([]float64, len(repeats))
		for i, r := range repeats {
			launches[i], rates[i] = Measurement{Point: r.Point, Extras: r.Extras, Launch: i + 1, SamplesUS: []float64{r.us}}, r.mbPerS
			if r.mbPerS > 0 {
				launches[i].Volume = r.Bytes
			}
		}
		record := summarize(launches)
		record.MBPerS = median(rates) // a printed rate has more digits than a printed time
		s.Records, s.Measurements = append(s.Records, record), append(s.Measurements, launches...)
	}
	Sort(s.Records)
}

// begin ends the current table, as something new of the tool's starts.
func (in *importer) begin(tool string) {
	if in.table = nil; !slices.Contains(in.tools, tool) {
		in.tools = append(in.tools, tool)
	}
}

func (in *importer) warn(format string, args ...any) {
	in.warnings = append(in.warnings, fmt.Sprintf("line %d: ", in.line)+fmt.Sprintf(format, args...))
}

func (in *importer) keep(r reading) {
	if r.us == 0 || !inRange(r.us) || !inRange(r.mbPerS) {
		in.warn("left out, as its figure is zero or out of range")
		return
	}
	in.readings = append(in.readings, r)
}

// programPoint fills in the axes that hold for any ordinary MPI program.
func programPoint(p Point) Point {
	p.Buffers = "heap"
	switch p.Suite {
	case "p2p":
		p.Protocol = Auto
	case "coll":
		p.Auto = Yes
	case "rma":
		if p.Bench != "put_bibw" {
			p.BusyTarget = No
		}
	}
	return p
}

// wholeNumber returns 0 for text that is not a count.
func wholeNumber(text string) int {
	n, err := strconv.ParseUint(text, 10, 49) // within largestNumber
	if err != nil {
		return 0
	}
	return int(n)
}
