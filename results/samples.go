package results

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

const maxSamplesBytes = 512 << 20

// Launches returns what each launch found for each point: from the samples of a run
// folder, or from another tool's output. It returns nothing for a CSV file on its own.
func (s Source) Launches() ([]Measurement, error) {
	held := resultsPath(s.Path)
	if s.Tool != Gobench || filepath.Base(held) != ResultsFile {
		return s.Measurements, nil
	}
	file, err := os.Open(filepath.Join(filepath.Dir(held), SamplesFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	measurements, err := ReadSamples(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name(), err)
	}
	return measurements, nil
}

// ReadSamples reads what [WriteSamples] wrote, also after a spreadsheet has saved it again.
func ReadSamples(r io.Reader) ([]Measurement, error) {
	sheet, err := ReadSheet(r, maxSamplesBytes)
	if err != nil {
		return nil, err
	}
	style, err := sheet.style()
	if err != nil {
		return nil, err
	}
	in := samplesReader{style: style, index: map[pointLaunch]int{}}
	for row, err := range sheet.Rows() {
		if err != nil {
			return nil, err
		}
		if in.header == nil {
			in.tryHeader(row.Names())
		} else if err := in.add(row); err != nil {
			return nil, fmt.Errorf("line %d: %w", row.Line, err)
		}
	}
	if len(in.found) == 0 {
		return nil, errors.New("found no rows below a header with bench, bytes, launch and time_us")
	}
	return in.found, nil
}

type pointLaunch struct {
	Point
	launch int
}

// samplesReader gathers rows into one measurement for each point and launch.
type samplesReader struct {
	style  numberStyle
	header []string
	known  []*Column
	// Most rows repeat the cells of the row above, which are then not parsed again.
	above   []string
	current Record
	launch  float64
	timeUS  float64

	index map[pointLaunch]int
	found []Measurement
}

func (in *samplesReader) tryHeader(header []string) {
	for _, name := range []string{"bench", "bytes", "launch", "time_us"} {
		if !slices.Contains(header, name) {
			return
		}
	}
	in.header = header
	for _, name := range header {
		in.known, in.above = append(in.known, column(name)), append(in.above, "\n") // no trimmed cell is that
	}
}

func (in *samplesReader) add(row Row) error {
	for i, name := range in.header {
		if cell := row.Cell(i); cell != in.above[i] {
			if err := in.set(i, cell); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			in.above[i] = cell
		}
	}
	key := pointLaunch{in.current.Point, int(in.launch)}
	at, seen := in.index[key]
	if !seen {
		at, in.index[key] = len(in.found), len(in.found)
		in.found = append(in.found, Measurement{Point: key.Point, Extras: in.current.Extras, Launch: key.launch})
	}
	in.found[at].SamplesUS = append(in.found[at].SamplesUS, in.timeUS)
	return nil
}

func (in *samplesReader) set(i int, cell string) (err error) {
	switch name, c := in.header[i], in.known[i]; {
	case name == "launch":
		in.launch, err = in.positive(cell)
	case name == "time_us":
		in.timeUS, err = in.positive(cell)
	case name == versionHeader:
		err = checkVersion(cell, in.style)
	case c != nil && cell == "":
		c.clear(&in.current)
	case c != nil:
		err = c.parse(&in.current, cell, in.style)
	}
	return err
}

func (in *samplesReader) positive(cell string) (float64, error) {
	value, ok := in.style.parse(cell)
	if !ok || value == 0 {
		return 0, fmt.Errorf("%.40q is not a number above zero", cell)
	}
	return value, nil
}
