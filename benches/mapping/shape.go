package mapping

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gobench/gobench/results"
)

// shape says where in a sheet the traffic is.
type shape struct {
	firstLine   int
	left, right int   // the cells that are in use
	pairColumns []int // of from, to and bytes; nil for a matrix

	// For a matrix:
	top   results.Row // the first row, which may hold labels
	lines []int       // of every row
	first []string    // the cell at left of every row
	// lastDiagonal is the last row's last cell. A corner that is like it belongs to the diagonal, not to labels.
	lastDiagonal string
}

// fewRows is the most rows of three cells that could still be a matrix: three, and their labels.
const fewRows = 4

// survey finds the table below any titles, and tells a matrix from a list of pairs.
func survey(sheet *results.Sheet) (s shape, err error) {
	var rows []results.Row // cut short, but for the first few
	var header results.Row
	for row, err := range sheet.Rows() {
		if err != nil {
			return s, err
		}
		left, right := filled(row)
		if isNote(row) {
			continue
		}
		if right > MaxRanks+fewRows || len(rows) > MaxRanks+1 {
			return s, fmt.Errorf("line %d: the matrix is beyond the limit of %d ranks", row.Line, MaxRanks)
		}
		if len(rows) == 0 {
			if columns := findPairColumns(row); columns != nil {
				return shape{firstLine: row.Line + 1, left: left, right: len(row.Cells), pairColumns: columns}, nil
			}
			if !holdsNumbers(row.Cells[min(left+1, right-1):right]) {
				header = row.Clone(right)
				continue
			}
			s.firstLine, s.left = row.Line, left
		}
		s.left, s.right = min(s.left, left), max(s.right, right)
		s.lastDiagonal = row.Cell(s.right - 1)
		if len(rows) >= fewRows {
			right = s.left + 1
		}
		if rows = append(rows, row.Clone(right)); len(rows) > fewRows && s.right-s.left == len(pairHeadings) {
			break
		}
	}
	if len(rows) == 0 {
		return s, errNoTraffic
	}
	// A header reaches as far as the numbers do, which a title does not.
	if _, right := filled(header); right >= s.right && right > 1 {
		rows, s.right = slices.Insert(rows, 0, header), right
	}
	s.top = rows[0]
	for _, row := range rows {
		s.lines, s.first = append(s.lines, row.Line), append(s.first, row.Cell(s.left))
	}
	if s.right-s.left == len(pairHeadings) {
		err = s.settleThreeColumns(rows)
	}
	return s, err
}

// settleThreeColumns decides between a tiny matrix and pairs without a known header.
func (s *shape) settleThreeColumns(rows []results.Row) error {
	_, numbered := rankNumbers(s.top.Cells[min(s.left, len(s.top.Cells)):])
	square, zeroDiagonal := len(rows) == len(pairHeadings), true
	for i, row := range rows {
		zeroDiagonal = zeroDiagonal && strings.Trim(row.Cell(s.left+i), "0.,-eE+") == ""
	}
	headed := s.top.Line < s.firstLine
	switch {
	case !results.IsNumber(s.first[len(rows)-1]) && len(rows) <= fewRows, square && (zeroDiagonal || s.first[0] == ""):
		return nil
	case headed && numbered && len(rows) == fewRows:
		return nil
	case headed:
		return fmt.Errorf("line %d: name the three columns from, to and bytes", s.top.Line)
	case square, numbered && len(rows) == fewRows:
		return errors.New("this may be a matrix of three ranks or a list of pairs: label the matrix's rows and columns, or add the header from,to,bytes")
	}
	s.pairColumns = []int{s.left, s.left + 1, s.left + 2}
	return nil
}

// filled returns the span from a row's first cell with text to its last.
func filled(row results.Row) (left, right int) {
	for right = len(row.Cells); right > 0 && row.Cell(right-1) == ""; {
		right--
	}
	for left < right && row.Cell(left) == "" {
		left++
	}
	return left, right
}

// holdsNumbers reports whether there are numbers, and no fewer of them than other texts.
func holdsNumbers(cells []string) bool {
	numbers, texts := 0, 0
	for _, cell := range cells {
		if results.IsNumber(cell) {
			numbers++
		} else if !isEmpty(strings.TrimSpace(cell)) {
			texts++
		}
	}
	return numbers > 0 && numbers >= texts
}

// isEmpty includes the dash that spreadsheets show for zero.
func isEmpty(cell string) bool { return cell == "" || cell == "-" }

var formulaError = regexp.MustCompile(`^#([A-Z/0]+[!?]|N/A)$`)

// isNote reports a comment, or a text that stands alone on its row and is not like a rank's label.
func isNote(row results.Row) bool {
	left, right := filled(row)
	text := row.Cell(left)
	if strings.HasPrefix(text, "#") {
		return !formulaError.MatchString(text) && findPairColumns(row) == nil
	}
	return right-left == 1 && !numberedLabel.MatchString(text) && !results.IsNumber(text)
}

func isTotal(label string) bool {
	return slices.ContainsFunc([]string{"total", "totals", "grand total", "sum"}, func(word string) bool { return strings.EqualFold(label, word) })
}
