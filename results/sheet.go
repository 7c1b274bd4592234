package results

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// separatorSample is how many bytes of a sheet decide its separator.
const separatorSample = 64 << 10

// Sheet is any table that is mostly numbers, as a spreadsheet or a script saved it.
type Sheet struct {
	text      string
	separator rune
	style     func() (numberStyle, error)
}

// ReadSheet reads up to limit bytes. It takes the separator that leaves the least text outside numbers.
func ReadSheet(r io.Reader, limit int) (*Sheet, error) {
	text, err := readText(r, limit)
	if err != nil {
		return nil, err
	}
	s, least := &Sheet{text: text}, math.MaxInt
	s.style = sync.OnceValues(s.findStyle)
	for _, separator := range slices.Concat(separators, []rune{' '}) {
		sample, unread := text[:min(len(text), separatorSample)], 0
		for line := range strings.Lines(sample) {
			unread += textOutsideNumbers(line, separator)
		}
		if unread < least {
			s.separator, least = separator, unread
		}
	}
	return s, nil
}

func textOutsideNumbers(line string, separator rune) (length int) {
	cells, err := newCSVReader(line, separator).Read()
	if err != nil || len(cells) == 1 {
		return len(line)
	}
	for _, cell := range cells {
		if !IsNumber(cell) || strings.HasSuffix(cell, ",") {
			length += len(cell) + 1
		}
	}
	return length
}

// Row is one row of a sheet.
type Row struct {
	Line  int
	Cells []string
}

// Cell returns a cell without the space around it, or "" beyond the row's end.
func (r Row) Cell(i int) string {
	if i >= len(r.Cells) {
		return ""
	}
	return strings.TrimSpace(r.Cells[i])
}

// Clone returns a copy of the first cells that outlasts the step of [Sheet.Rows].
func (r Row) Clone(cells int) Row {
	kept := Row{r.Line, make([]string, cells)}
	for i := range kept.Cells {
		kept.Cells[i] = strings.Clone(r.Cell(i))
	}
	return kept
}

// Names returns the cells as column names: in lower case, with underscores for spaces.
func (r Row) Names() []string { return headerNames(r.Cells) }

// Rows yields the rows that are not blank. Each step reuses the last one's cells.
func (s *Sheet) Rows() iter.Seq2[Row, error] { return rowsOf(s.text, s.separator, 0) }

// rowsOf splits a text that has so many lines above it.
func rowsOf(text string, separator rune, above int) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		in := newCSVReader(text, separator)
		in.ReuseRecord = true
		for {
			cells, err := in.Read()
			if err != nil {
				if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
					yield(Row{}, fmt.Errorf("line %d: %w", above+malformed.StartLine, malformed.Err))
				}
				return
			}
			line, _ := in.FieldPos(0)
			if !isBlank(cells) && !yield(Row{above + line, cells}, nil) {
				return
			}
		}
	}
}

func isBlank(cells []string) bool {
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			return false
		}
	}
	return true
}

// IsNumber reports whether a cell is a number of zero or more, with either decimal mark.
func IsNumber(cell string) bool {
	cell = strings.TrimSpace(cell)
	if _, ok := parsePlain(cell); ok {
		return true
	}
	_, byPoint := decimalPoint.parse(cell)
	_, byComma := decimalComma.parse(cell)
	return byPoint || byComma
}

// Number reads a cell as a number of zero or more, with the decimal mark of the whole sheet.
func (s *Sheet) Number(cell string) (value float64, err error) {
	if cell == "" {
		return 0, errors.New("a number is missing")
	}
	style := decimalPoint
	if strings.IndexByte(cell, '.') >= 0 || strings.IndexByte(cell, ',') >= 0 {
		if style, err = s.style(); err != nil {
			return 0, err
		}
	}
	value, ok := parsePlain(cell)
	if !ok || style != decimalPoint {
		if value, ok = style.parse(cell); !ok {
			return 0, fmt.Errorf("%.40q is not a number from 0 to %g", cell, float64(largestNumber))
		}
	}
	return value, nil
}

// parsePlain spares the millions of cells of a large matrix the patterns of a numberStyle.
func parsePlain(cell string) (float64, bool) {
	for _, c := range []byte(cell) {
		if (c < '0' || c > '9') && c != '.' && c != 'e' && c != '+' && c != '-' {
			return 0, false
		}
	}
	value, err := strconv.ParseFloat(cell, 64)
	return value, err == nil && inRange(value)
}

func (s *Sheet) findStyle() (numberStyle, error) {
	finder := styleFinder{separator: s.separator}
	for row, err := range s.Rows() {
		if err != nil {
			return decimalPoint, err
		}
		for _, cell := range row.Cells {
			if style, ok := finder.decide(cell, "", func(cell string, style numberStyle) (float64, bool) { return style.parse(cell) }); ok {
				return style, nil
			}
		}
	}
	return decimalPoint, finder.doubt
}
