package plots

import (
	"cmp"
	"maps"
	"slices"

	"github.com/montanaflynn/stats"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gobench/gobench/results"
)

const (
	bandOpacity = 0.16
	// farFloor is the ratio beyond which a floor explains nothing and would flatten the curves.
	farFloor = 100
)

// curve is a series or a floor, ready to draw.
type curve struct {
	label  string
	style  style
	points []curvePoint // by ascending x
}

type curvePoint struct {
	x float64
	estimate
}

// curveFigure draws a quantity over the chart's X. All panels share their axes.
func curveFigure(chart *results.Chart, q quantity, styles *palette) figure {
	f := newFigure(chart, q.name)
	f.caption, f.panelHeight = q.caption(chart.Records(), "Bands"), 270
	if len(chart.Panels) == 1 {
		f.panelHeight = 330
	}
	x := newSweep(chart.X, chart.Records())
	var values span
	var floors []curve
	for _, p := range chart.Panels {
		curves, limits := seriesCurves(chart, p, q, styles), floorCurves(chart, p, q, styles)
		if len(curves) == 0 {
			continue
		}
		for _, c := range curves {
			f.addLegend(c.label, c.style.swatch)
		}
		floors, curves = append(floors, limits...), append(limits, curves...)
		values.addCurves(curves)
		f.panels = append(f.panels, panel{p.Name, func() *plot.Plot {
			axes := newPlot()
			axes.Add(newGrid(), paintCaches(chart, x), paintCurves(curves, x, q))
			x.setAxis(&axes.X)
			setValueAxis(&axes.Y, q, values)
			return axes
		}})
	}
	for _, c := range floors {
		f.addLegend(c.label, c.style.swatch)
	}
	return f
}

func (s *span) addCurves(curves []curve) {
	for _, c := range curves {
		for _, p := range c.points {
			s.add(p.low, p.high)
		}
	}
}

// xOf is 0 in a chart without an X.
func xOf(chart *results.Chart, r *results.Record) (x float64) {
	if chart.X != nil {
		x, _ = chart.X.Number(r)
	}
	return x
}

func seriesCurves(chart *results.Chart, p results.Panel, q quantity, styles *palette) []curve {
	var curves []curve
	for _, s := range p.Series {
		add := func(label string, look style, of func(*results.Record) (estimate, bool)) {
			c := curve{label: label, style: look}
			for _, r := range s.Records {
				if e, ok := of(&r); ok {
					c.points = append(c.points, curvePoint{xOf(chart, &r), e})
				}
			}
			if len(c.points) > 0 {
				curves = append(curves, c)
			}
		}
		switch {
		case s.Name() != "" || !chart.HasPercentiles():
			add(cmp.Or(s.Name(), chart.Bench), styles.ofSeries(chart, s), q.of)
		case q.name != tail.name:
			add("mean", styles.ofSeries(chart, s), q.of)
		default: // a series on its own has room for all of its percentiles
			for slot, percentile := range results.Percentiles {
				add(percentile.Title, slotStyle(slot), func(r *results.Record) (estimate, bool) {
					us, ok := percentile.Number(r)
					return exactly(us), ok
				})
			}
		}
	}
	return curves
}

// floorCurves gives each run of the panel its floors: the median over its series.
func floorCurves(chart *results.Chart, p results.Panel, q quantity, styles *palette) []curve {
	runs := map[string][]results.Record{}
	for _, s := range p.Series {
		run := s.Records[0].Run
		runs[run] = append(runs[run], s.Records...)
	}
	var curves []curve
	for _, limit := range q.floors {
		for _, run := range slices.Sorted(maps.Keys(runs)) {
			c := curve{label: "floor: " + limit.name, style: styles.inRun(limit.style, run), points: limit.points(chart, runs[run])}
			if len(styles.runs) > 1 {
				c.label += ", " + run
			}
			if slices.ContainsFunc(runs[run], func(r results.Record) bool { return limit.near(&r, q) }) {
				curves = append(curves, c)
			}
		}
	}
	return curves
}

func (f floor) near(r *results.Record, q quantity) bool {
	e, ok := q.of(r)
	limit := f.value(r)
	return ok && limit < e.value*farFloor && e.value < limit*farFloor
}

func (f floor) points(chart *results.Chart, records []results.Record) []curvePoint {
	measured := map[float64][]float64{}
	var all []float64
	for _, r := range records {
		if x, value := xOf(chart, &r), f.value(&r); value > 0 {
			measured[x], all = append(measured[x], value), append(all, value)
		}
	}
	level, _ := stats.Median(all) // fails only for no values
	var points []curvePoint
	for x, values := range measured {
		middle := level
		if !f.level {
			middle, _ = stats.Median(values)
		}
		points = append(points, curvePoint{x, exactly(middle)})
	}
	slices.SortFunc(points, func(a, b curvePoint) int { return cmp.Compare(a.x, b.x) })
	return points
}

// paintCurves draws all bands first, so that none hides a line. A point at zero
// is off the logarithmic scale and is not joined to the rest.
func paintCurves(curves []curve, x sweep, q quantity) painter {
	return func(c draw.Canvas, place func(x, y float64) vg.Point) {
		at := func(swept, value float64) vg.Point { return place(x.position(swept), q.position(value)) }
		lines := make([][]vg.Point, len(curves))
		for i, cv := range curves {
			var upper, lower []vg.Point
			for _, p := range cv.points {
				if p.x == 0 || len(cv.points) == 1 {
					c.StrokeLines(draw.LineStyle{Color: translucent(cv.style.colour, 2*bandOpacity), Width: 4}, []vg.Point{at(p.x, p.low), at(p.x, p.high)})
					continue
				}
				lines[i] = append(lines[i], at(p.x, p.value))
				upper, lower = append(upper, at(p.x, p.high)), append(lower, at(p.x, p.low))
			}
			if !slices.Equal(upper, lower) {
				slices.Reverse(lower)
				c.FillPolygon(translucent(cv.style.colour, bandOpacity), append(upper, lower...))
			}
		}
		for i, cv := range curves {
			c.StrokeLines(cv.style.line(), lines[i])
			for _, p := range cv.points {
				cv.style.mark(c, at(p.x, p.value), markerRadius)
			}
		}
	}
}
