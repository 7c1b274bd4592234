package mapping

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/gobench/gobench/results"
)

// Limits on the traffic that is read.
const (
	MaxRanks     = 16384
	MaxFileBytes = 512 << 20
)

// Traffic says how many bytes each pair of ranks exchanges.
type Traffic struct {
	graph graph
}

// Ranks returns the number of ranks.
func (t *Traffic) Ranks() int { return len(t.graph) }

// Extend adds silent ranks until there are that many.
func (t *Traffic) Extend(ranks int) {
	t.graph = append(t.graph, make(graph, max(0, ranks-t.Ranks()))...)
}

// Bytes returns the traffic between different ranks.
func (t *Traffic) Bytes() float64 { return t.Cost(Cluster{}, sequence(t.Ranks())) }

// ReadTraffic reads CSV: a square matrix with or without labels, or rows of
// from, to and bytes. Repeated pairs add up, and what a rank sends itself is left out.
func ReadTraffic(r io.Reader) (*Traffic, error) {
	sheet, err := results.ReadSheet(r, MaxFileBytes)
	if err != nil {
		return nil, err
	}
	shape, err := survey(sheet)
	if err != nil {
		return nil, err
	}
	t := &Traffic{}
	if shape.pairColumns != nil {
		err = t.readPairs(sheet, shape)
	} else {
		err = t.readMatrix(sheet, shape)
	}
	if err != nil {
		return nil, err
	}
	if t.Ranks() == 0 {
		return nil, errNoTraffic
	}
	t.graph = t.graph.induced(sequence(t.Ranks())) // merges repeated edges
	for _, edges := range t.graph {
		// The order of the file's rows must not change the placement.
		slices.SortFunc(edges, func(a, b edge) int { return int(a.to - b.to) })
	}
	return t, nil
}

var errNoTraffic = errors.New("found no traffic: give a square matrix of bytes, or rows of from,to,bytes")

// pairHeadings are the names that the columns from, to and bytes go by.
var pairHeadings = [][]string{
	{"from", "src", "source", "sender", "origin"},
	{"to", "dst", "dest", "destination", "target", "receiver"},
	{"bytes", "volume", "traffic", "weight", "size"},
}

// findPairColumns returns nil unless the row is the header of a list of pairs.
func findPairColumns(row results.Row) (columns []int) {
	names := row.Names()
	for _, headings := range pairHeadings {
		column := slices.IndexFunc(names, func(name string) bool { return slices.Contains(headings, name) })
		if column < 0 { // such as "source rank"
			column = slices.IndexFunc(names, func(name string) bool {
				return slices.ContainsFunc(strings.Split(name, "_"), func(word string) bool { return slices.Contains(headings, word) })
			})
		}
		if column < 0 || slices.Contains(columns, column) {
			return nil
		}
		columns = append(columns, column)
	}
	return columns
}

func (t *Traffic) readPairs(sheet *results.Sheet, s shape) error {
	for row, err := range sheet.Rows() {
		if err != nil {
			return err
		}
		if row.Line < s.firstLine || isNote(row) || isTotal(row.Cell(s.left)) {
			continue
		}
		if err := t.addPair(sheet, row, s); err != nil && findPairColumns(row) == nil { // joined files repeat the header
			return fmt.Errorf("line %d: %w", row.Line, err)
		}
	}
	return nil
}

func (t *Traffic) addPair(sheet *results.Sheet, row results.Row, s shape) error {
	if _, right := filled(row); right > s.right {
		return fmt.Errorf("%d cells, but the first row has %d", right, s.right)
	}
	var values [3]float64
	for i, column := range s.pairColumns {
		value, err := sheet.Number(row.Cell(column))
		switch isRank := i < 2; {
		case err != nil:
			return fmt.Errorf("%s: %w", pairHeadings[i][0], err)
		case isRank && value != math.Trunc(value):
			return fmt.Errorf("%v is not a rank", value)
		case isRank && value >= MaxRanks:
			return fmt.Errorf("rank %.0f is beyond the limit of %d ranks", value, MaxRanks)
		}
		values[i] = value
	}
	from, to := int(values[0]), int(values[1])
	t.Extend(max(from, to) + 1)
	t.graph.add(from, to, values[2])
	return nil
}
