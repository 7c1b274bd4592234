package results

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
)

// pairFormat has no dash or slash, which a spreadsheet would take for a date.
const pairFormat = "%d and %d"

// CPUPair names two CPUs, in either order, for [Point.CPUs].
func CPUPair(a, b int) string { return fmt.Sprintf(pairFormat, min(a, b), max(a, b)) }

// Pair returns the point's two CPUs, if it has them.
func (p *Point) Pair() (a, b int, ok bool) {
	_, err := fmt.Sscanf(p.CPUs, pairFormat, &a, &b)
	return a, b, err == nil
}

// AboutCPUPairs reports whether every record is a time between two CPUs.
// Those grow with the square of the CPUs, so they get a map and a summary.
func (c *Chart) AboutCPUPairs() bool {
	return !slices.ContainsFunc(c.records, func(r Record) bool {
		_, _, ok := r.Pair()
		return !ok
	})
}

// Runs returns the chart's records, run by run.
func (c *Chart) Runs() [][]Record { return groupBy(c.records, runColumn) }

// pairTables gives each CPU a row: its nearest, median and farthest partner.
func (c *Chart) pairTables() []Table {
	type partner struct {
		cpu int
		us  float64
	}
	var tables []Table
	for _, run := range c.Runs() {
		partners := map[int][]partner{}
		for _, r := range run {
			a, b, _ := r.Pair()
			partners[a], partners[b] = append(partners[a], partner{b, r.MedianUS}), append(partners[b], partner{a, r.MedianUS})
		}
		rows := [][]string{{"CPU", "nearest ", "median ", "farthest "}}
		for _, cpu := range slices.Sorted(maps.Keys(partners)) {
			others, row := partners[cpu], []string{strconv.Itoa(cpu)}
			slices.SortStableFunc(others, func(a, b partner) int { return cmp.Compare(a.us, b.us) })
			for _, p := range []partner{others[0], others[len(others)/2], others[len(others)-1]} {
				row = append(row, fmt.Sprintf("%s to CPU %d ", FormatTime(p.us), p.cpu))
			}
			rows = append(rows, row)
		}
		title := joinPhrases(c.Suite+" "+c.Bench+": a cache line, one way", run[0].Run)
		tables = append(tables, Table{Suite: c.Suite, Title: title, Rows: rows})
	}
	return tables
}
