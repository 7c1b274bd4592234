package mapping

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/gobench/gobench/results"
)

// matrix gives the rank of each row and of each column of a square matrix.
type matrix struct {
	lines, senders []int
	left           int // the cell of the first receiver
	receivers      []int
	labelled       bool // on both sides, so that an empty cell cannot hide a row or a column
}

func (t *Traffic) readMatrix(sheet *results.Sheet, s shape) error {
	m, err := s.matrix()
	if err != nil {
		return err
	}
	t.Extend(len(m.senders))
	for row, err := range sheet.Rows() {
		if err != nil {
			return err
		}
		i, found := slices.BinarySearch(m.lines, row.Line)
		if !found {
			continue
		}
		for j, to := range m.receivers {
			cell := row.Cell(m.left + j)
			if cell == "-" || to == m.senders[i] || (cell == "" && m.labelled && m.left+j < len(row.Cells)) {
				continue
			}
			bytes, err := sheet.Number(cell)
			if err != nil {
				return fmt.Errorf("line %d, cell %d: %w", row.Line, m.left+j+1, err)
			}
			t.graph.add(m.senders[i], to, bytes)
		}
	}
	return nil
}

// matrix tells labels from traffic. A label is a text, or a number that the size of the table leaves over.
func (s shape) matrix() (m matrix, err error) {
	top, side := make([]string, s.right-s.left), s.first
	for i := range top {
		top[i] = s.top.Cell(s.left + i)
	}
	if last := len(top) - 1; last > 0 && isTotal(top[last]) {
		top = top[:last]
	}
	if last := len(side) - 1; last > 0 && isTotal(side[last]) {
		side = side[:last]
	}
	labels := func(cells []string) bool {
		_, numbered := rankNumbers(cells)
		return len(cells) > 0 && (numbered || !holdsNumbers(cells))
	}
	m.lines, m.left = s.lines[:len(side)], s.left
	framed := len(top) > 1 && !results.IsNumber(top[0]) && (top[0] != s.lastDiagonal || labels(top[1:]) && labels(side[1:]))
	switch {
	case len(side) == len(top) && framed:
		m.lines, m.left, m.labelled = m.lines[1:], m.left+1, true
		m.senders, m.receivers, err = matchLabels(side[1:], top[1:])
	case len(side) == len(top):
		m.senders, m.receivers = sequence(len(side)), sequence(len(top))
	case len(side) == len(top)+1 && labels(top):
		m.lines = m.lines[1:]
		m.senders, m.receivers, err = matchLabels(top, top)
	case len(side)+1 == len(top) && labels(side):
		m.left++
		m.senders, m.receivers, err = matchLabels(side, side)
	default:
		err = fmt.Errorf("the table from line %d has %d rows of up to %d cells: it is neither a square matrix nor rows of from,to,bytes",
			s.top.Line, len(side), len(top))
	}
	if len(m.senders) > MaxRanks {
		err = fmt.Errorf("the matrix is beyond the limit of %d ranks", MaxRanks)
	}
	return m, err
}

// matchLabels turns labels into ranks: by their numbers, or else by the order of the rows.
func matchLabels(side, top []string) (senders, receivers []int, err error) {
	senders, sideNumbered := rankNumbers(side)
	receivers, topNumbered := rankNumbers(top)
	if sideNumbered && topNumbered {
		return senders, receivers, nil
	}
	if !slices.ContainsFunc(side, func(label string) bool { return !results.IsNumber(label) }) {
		return nil, nil, errors.New("the first cell is no number, so the first row and column are labels, but the labels skip or repeat a rank: give every rank one row and one column, or list rows of from,to,bytes")
	}
	receivers = nil
	rankOf := map[string]int{}
	for rank, label := range side {
		rankOf[label] = rank
	}
	for _, label := range top {
		rank, ok := rankOf[label]
		if !ok {
			return nil, nil, fmt.Errorf("the column %.40q has no row of its own with the same label", label)
		}
		delete(rankOf, label)
		receivers = append(receivers, rank)
	}
	return sequence(len(side)), receivers, nil
}

var numberedLabel = regexp.MustCompile(`^(?:\pL+[ _-]?)?(\d+)$`)

// rankNumbers reads labels such as "3" or "rank 3", if they count from 0 or from 1 in any order.
func rankNumbers(labels []string) (ranks []int, ok bool) {
	for _, label := range labels {
		if match := numberedLabel.FindStringSubmatch(label); match != nil {
			label = match[1]
		}
		number, err := strconv.ParseFloat(label, 64)
		if err != nil || number != math.Trunc(number) || math.Abs(number) > MaxRanks {
			return nil, false
		}
		ranks = append(ranks, int(number))
	}
	if !slices.Contains(ranks, 0) {
		for i := range ranks {
			ranks[i]--
		}
	}
	return ranks, slices.Equal(slices.Sorted(slices.Values(ranks)), sequence(len(ranks)))
}
