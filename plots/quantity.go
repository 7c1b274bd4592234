package plots

import (
	"fmt"
	"slices"

	"github.com/gobench/gobench/results"
)

// estimate is a value with its interval.
type estimate struct{ value, low, high float64 }

func exactly(value float64) estimate { return estimate{value, value, value} }

const (
	copyFloorName   = "one core's plain copy"
	beatenCopyFloor = "Two cores that share the work can beat one core's copy."
	beatenLineFloor = "The cache-line floor binds only where one core waits for another: a mode that moves no line between cores runs below it."
)

// floor is a hardware limit, drawn for reference.
type floor struct {
	name  string
	style style
	level bool                          // it does not depend on the point, so all of its readings make one line
	below string                        // how a result can beat it
	value func(*results.Record) float64 // 0 if not measured
}

// quantity is something that a figure shows on its value axis.
type quantity struct {
	name, label string
	format      func(float64) string
	percent     bool // on a linear axis from 0 to 100, and not a logarithmic one
	intervals   bool
	rate        bool // higher is faster
	of          func(*results.Record) (estimate, bool)
	floors      []floor
}

var (
	latency = quantity{
		name: "latency", label: "time per operation (lower is better)", format: results.FormatTime, intervals: true,
		of: func(r *results.Record) (estimate, bool) {
			low, high := r.Interval()
			return estimate{r.MedianUS, low, high}, r.MedianUS > 0
		},
		floors: []floor{
			{copyFloorName, copyFloorStyle, false, beatenCopyFloor, func(r *results.Record) float64 { return r.FloorCopyUS }},
			{"cache line between cores", lineFloorStyle, true, beatenLineFloor, func(r *results.Record) float64 { return r.FloorLineUS }},
		},
	}
	bandwidth = quantity{
		name: "bandwidth", label: "bandwidth (higher is better)", format: results.FormatRate, intervals: true, rate: true,
		of: func(r *results.Record) (estimate, bool) {
			low, high := r.Interval()
			volume := r.MBPerS * r.MedianUS
			return estimate{r.MBPerS, volume / high, volume / low}, volume > 0
		},
		floors: []floor{{copyFloorName, copyFloorStyle, false, beatenCopyFloor, func(r *results.Record) float64 {
			if r.FloorCopyUS == 0 {
				return 0
			}
			return float64(r.Bytes) / r.FloorCopyUS
		}}},
	}
	tail = quantity{
		name: "p99", label: "time at the percentile (lower is better)", format: results.FormatTime,
		of: func(r *results.Record) (estimate, bool) { return exactly(r.P99US), r.P99US > 0 },
	}
	overlap = quantity{
		name: "overlap", label: "overlap (higher is better)", percent: true,
		format: func(percent float64) string { return fmt.Sprintf("%.0f%%", percent) },
		of: func(r *results.Record) (estimate, bool) {
			percent, ok := results.OverlapColumn.Number(r)
			return exactly(min(percent, 100)), ok
		},
	}
)

// quantitiesOf picks what is worth a figure. Time and bandwidth are one fact seen
// twice, so a benchmark gets both only where a range of sizes makes both telling.
func quantitiesOf(chart *results.Chart) []quantity {
	wanted := []quantity{latency, tail, overlap}
	if chart.AboutBandwidth() {
		wanted[0] = bandwidth
	} else if chart.X == results.BytesColumn {
		wanted = slices.Insert(wanted, 1, bandwidth)
	}
	return slices.DeleteFunc(wanted, func(q quantity) bool { return !q.measuredIn(chart.Records()) })
}

func (q quantity) measuredIn(records []results.Record) bool {
	return slices.ContainsFunc(records, func(r results.Record) bool {
		_, ok := q.of(&r)
		return ok
	})
}

// caption says how the records' values came about, and how any of them can beat a floor.
func (q quantity) caption(records []results.Record, intervals string) string {
	caption := q.provenance(records, intervals)
	for _, limit := range q.floors {
		if slices.ContainsFunc(records, func(r results.Record) bool {
			e, _ := q.of(&r)
			return limit.near(&r, q) && (q.rate && e.low > limit.value(&r) || !q.rate && e.high < limit.value(&r))
		}) {
			caption += " " + limit.below
		}
	}
	return caption
}

func (q quantity) provenance(records []results.Record, intervals string) string {
	var launches, confidence span
	for _, r := range records {
		launches.add(float64(r.Launches))
		confidence.add(r.Confidence)
	}
	switch launches.high {
	case 0:
		return ""
	case 1:
		return "One launch, so no intervals."
	}
	caption := fmt.Sprintf("Medians of %s launches.", launches.text("%.0f"))
	if q.intervals && confidence.high > 0 {
		caption += fmt.Sprintf(" %s are %s confidence intervals.", intervals, confidence.text("%.3g%%"))
	}
	return caption
}
