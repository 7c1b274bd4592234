package results

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
)

// Alignment sets the measurements of two runs side by side.
type Alignment struct {
	Curves      []AlignedCurve
	Differences []string // the axes that were matched although they differ, in words
	Unmatched   [2]int   // the points that only the first run has, and only the second
}

// AlignedCurve holds the points of both runs that differ only in size.
type AlignedCurve struct {
	Name   string
	Points []AlignedPoint // by ascending size
}

// AlignedPoint holds each run's launches of one point.
type AlignedPoint struct {
	Bytes int
	Runs  [2][]Measurement
}

// Align matches the points of two runs. An axis on which each run of a benchmark has
// one value is not matched, so that tcp can be set against shm, or another tool
// against gobench. The automatic choice matches itself, whichever algorithm it was.
func Align(first, second []Measurement) Alignment {
	var a Alignment
	benches := map[Point][2][]Measurement{}
	for side, run := range [][]Measurement{first, second} {
		for _, m := range run {
			key := Point{Suite: m.Suite, Bench: m.Bench}
			both := benches[key]
			both[side] = append(both[side], m)
			benches[key] = both
		}
	}
	for _, bench := range sortedPoints(benches) {
		a.addBench(benches[bench.Point])
	}
	return a
}

func (a *Alignment) addBench(runs [2][]Measurement) {
	ignored := a.ignorable(pointRecords(runs[0]), pointRecords(runs[1]))
	points := map[Point][2][]Measurement{}
	for side, run := range runs {
		for _, m := range run {
			r := Record{Point: m.Point}
			r.Algo, r.Auto = algoColumn.key(&r), ""
			for _, c := range ignored {
				c.clear(&r)
			}
			both := points[r.Point]
			both[side] = append(both[side], m)
			points[r.Point] = both
		}
	}
	for point, both := range points {
		if empty := slices.IndexFunc(both[:], func(run []Measurement) bool { return run == nil }); empty >= 0 {
			a.Unmatched[1-empty]++
			delete(points, point)
		}
	}
	shared := sortedPoints(points)
	naming := without(telling(shared), BytesColumn)
	for _, records := range groupBy(shared, without(axes, BytesColumn)...) {
		curve := AlignedCurve{Name: records[0].Suite + " " + describe(&records[0], naming)}
		for _, r := range records {
			curve.Points = append(curve.Points, AlignedPoint{r.Bytes, points[r.Point]})
		}
		a.Curves = append(a.Curves, curve)
	}
}

// ignorable returns the axes that have one value in each run, and notes those where the values differ.
func (a *Alignment) ignorable(first, second []Record) []*Column {
	if first == nil || second == nil {
		return nil
	}
	fixed := without(axes, slices.Concat(varying(first), varying(second), []*Column{BytesColumn})...)
	differing := filter(fixed, func(c *Column) bool { return c.compare(&first[0], &second[0]) != 0 })
	for _, c := range differing {
		text := fmt.Sprintf("%s: %s → %s", c.Title, cmp.Or(c.Label(&first[0]), "not stated"), cmp.Or(c.Label(&second[0]), "not stated"))
		if !slices.Contains(a.Differences, text) {
			a.Differences = append(a.Differences, text)
		}
	}
	return differing
}

func pointRecords(run []Measurement) (records []Record) {
	for _, launches := range byPoint(run) {
		records = append(records, Record{Point: launches[0].Point})
	}
	return records
}

func sortedPoints[T any](of map[Point]T) (records []Record) {
	for point := range of {
		records = append(records, Record{Point: point})
	}
	Sort(records)
	return records
}

// clear makes the column not apply to the record.
func (c *Column) clear(r *Record) { reflect.ValueOf(c.field(r)).Elem().SetZero() }
