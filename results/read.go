package results

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileBytes   = 32 << 20
	maxHeaderLines = 50 // titles and notes above the header
	maxTextLength  = 200
)

var (
	requiredColumns = []string{"suite", "bench", "bytes", "median_us"}
	separators      = []rune{',', ';', '\t', '|'}
)

// ReadCSV reads what [WriteCSV] wrote, also after a spreadsheet has saved it
// again: with another separator, decimal mark, letter case or order of columns,
// a title above the header, empty rows, or columns of the user's own.
func ReadCSV(r io.Reader) ([]Record, error) {
	text, err := readText(r, maxFileBytes)
	if err != nil {
		return nil, err
	}
	s, err := readSheet(text)
	if err != nil {
		return nil, err
	}
	return s.records()
}

func readText(r io.Reader, limit int) (string, error) {
	decoded := transform.NewReader(r, textunicode.BOMOverride(textunicode.UTF8.NewDecoder()))
	data, err := io.ReadAll(io.LimitReader(decoded, int64(limit)+1))
	if err != nil {
		return "", err
	}
	if len(data) > limit {
		return "", fmt.Errorf("larger than the limit of %s", FormatBytes(limit))
	}
	return strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n"), nil
}

// sheet is a file split into cells.
type sheet struct {
	header    []string
	separator rune
	rows      []row
}

type row struct {
	line  int
	cells []string
}

func readSheet(text string) (*sheet, error) {
	s, above, body, err := findHeader(text)
	if err != nil {
		return nil, err
	}
	for r, err := range rowsOf(body, s.separator, above) {
		if err != nil {
			return nil, err
		}
		if !slices.Equal(r.Names(), s.header) { // joined files repeat the header
			s.rows = append(s.rows, row{r.Line, slices.Clone(r.Cells)})
		}
	}
	return s, nil
}

func newCSVReader(text string, separator rune) *csv.Reader {
	in := csv.NewReader(strings.NewReader(text))
	in.Comma, in.FieldsPerRecord, in.TrimLeadingSpace = separator, -1, separator != '\t'
	return in
}

// findHeader looks for the first line that names the required columns, under any
// separator. It returns that line's number and the text below it.
func findHeader(text string) (s *sheet, line int, body string, err error) {
	missing := requiredColumns
	for line = 1; line <= maxHeaderLines && text != ""; line++ {
		var first string
		first, text, _ = strings.Cut(text, "\n")
		for _, separator := range separators {
			cells, _ := newCSVReader(first, separator).Read() // a line that does not parse is no header
			header := headerNames(cells)
			absent := filter(requiredColumns, func(name string) bool { return !slices.Contains(header, name) })
			if len(absent) == 0 {
				return &sheet{header: header, separator: separator}, line, text, nil
			}
			if len(absent) < len(missing) {
				missing = absent
			}
		}
	}
	return nil, 0, "", fmt.Errorf("not a gobench %s: found no header with %s", ResultsFile, joinWords(missing))
}

func headerNames(cells []string) []string {
	header := make([]string, len(cells))
	for i, cell := range cells {
		header[i] = strings.Join(strings.Fields(strings.ToLower(cell)), "_")
	}
	return header
}

func (s *sheet) records() ([]Record, error) {
	if len(s.rows) == 0 {
		return nil, errors.New("no rows below the header")
	}
	known := make([]*Column, len(s.header))
	for i, name := range s.header {
		if known[i] = column(name); known[i] != nil && slices.Index(s.header, name) < i {
			return nil, fmt.Errorf("the header has the column %s twice", name)
		}
	}
	style, err := s.numberStyle(known)
	if err != nil {
		return nil, err
	}
	var records []Record
	lines := map[Point]int{}
	for _, row := range s.rows {
		r, err := s.record(row.cells, known, style)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", row.line, err)
		}
		if first, repeated := lines[r.Point]; repeated {
			return nil, fmt.Errorf("line %d repeats the point of line %d: keep each run in a file of its own, or name them in a column run", row.line, first)
		}
		lines[r.Point] = row.line
		records = append(records, r)
	}
	return records, nil
}

func (s *sheet) record(cells []string, known []*Column, style numberStyle) (r Record, err error) {
	if len(cells) > len(known) && strings.TrimSpace(strings.Join(cells[len(known):], "")) != "" {
		return r, fmt.Errorf("%d cells, but the header has %d", len(cells), len(known))
	}
	for i, name := range s.header {
		cell := ""
		if i < len(cells) {
			cell = strings.TrimSpace(cells[i])
		}
		switch {
		case cell == "" && slices.Contains(requiredColumns, name):
			return r, fmt.Errorf("%s is empty", name)
		case name == versionHeader:
			err = checkVersion(cell, style)
		case cell != "" && known[i] != nil:
			err = known[i].parse(&r, cell, style)
		}
		if err != nil {
			return r, fmt.Errorf("%s: %w", name, err)
		}
	}
	if low, high := r.Interval(); r.MedianUS == 0 || low > r.MedianUS || high < r.MedianUS {
		return r, errors.New("median_us must be above zero and within its interval")
	}
	return r, nil
}

// checkVersion also catches a cut-off row, as the version is the last cell.
func checkVersion(cell string, style numberStyle) error {
	if cell == "" {
		return errors.New("empty; the row may be cut short")
	}
	if version, ok := style.parse(cell); !ok || version != FormatVersion {
		return fmt.Errorf("this gobench reads version %d, not %.40q", FormatVersion, cell)
	}
	return nil
}

func (c *Column) parse(r *Record, cell string, style numberStyle) error {
	switch v := c.field(r).(type) {
	case *string:
		if len(cell) > maxTextLength {
			return fmt.Errorf("longer than %d bytes", maxTextLength)
		}
		if *v = printable(strings.TrimPrefix(cell, "'")); c != runColumn {
			*v = strings.ToLower(*v)
		}
	case *Flag:
		flag, ok := flagSpellings[strings.ToLower(cell)]
		if !ok {
			return fmt.Errorf("%.40q is neither yes nor no", cell)
		}
		*v = flag
	default:
		value, ok := c.parseNumber(cell, style)
		if !ok {
			return fmt.Errorf("%.40q is not a valid %s", cell, c.numberKind())
		}
		c.setNumber(r, value)
	}
	return nil
}

var flagSpellings = map[string]Flag{
	"yes": Yes, "y": Yes, "true": Yes, "1": Yes,
	"no": No, "n": No, "false": No, "0": No,
}

// printable keeps control characters out of terminals and figures.
func printable(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
}
