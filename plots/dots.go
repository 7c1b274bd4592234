package plots

import (
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gobench/gobench/results"
)

const (
	dotRowHeight   = 22
	axisHeight     = 58
	maxLabelWidth  = 170
	roomForFigures = 0.14 // share of the axis added on the right for the written values
)

// dotFigure shows a benchmark of a single size: a row for each mode, with its interval.
func dotFigure(chart *results.Chart, q quantity, styles *palette) figure {
	f := newFigure(chart, q.name)
	f.caption = q.caption(chart.Records(), "Bars")
	var values span
	for _, p := range chart.Panels {
		rows, floors := seriesCurves(chart, p, q, styles), floorCurves(chart, p, q, styles)
		if len(rows) == 0 {
			continue
		}
		for _, c := range floors {
			f.addLegend(c.label, c.style.swatch)
		}
		values.addCurves(rows)
		values.addCurves(floors)
		f.panelHeight = max(f.panelHeight, axisHeight+vg.Length(len(rows)+1)*dotRowHeight)
		f.panels = append(f.panels, panel{p.Name, func() *plot.Plot {
			axes := newPlot()
			grid := newGrid()
			grid.Horizontal.Color = nil
			axes.Add(grid, paintDots(rows, floors, q))
			labels := make([]string, len(rows))
			for i, row := range rows {
				labels[i] = row.label
			}
			setRowAxis(&axes.Y, labels)
			setValueAxis(&axes.X, q, span{values.low, values.high * math.Pow(max(values.high/values.low, 5), roomForFigures)})
			return axes
		}})
	}
	return f
}

// setRowAxis puts row i at -i, so that the first is on top.
func setRowAxis(axis *plot.Axis, labels []string) {
	var ticks plot.ConstantTicks
	for i, label := range labels {
		ticks = append(ticks, plot.Tick{Value: -float64(i), Label: shorten(label, axis.Tick.Label, maxLabelWidth)})
	}
	axis.Min, axis.Max, axis.Tick.Marker = 0.5-float64(len(labels)), 0.5, ticks
}

func paintDots(rows, floors []curve, q quantity) painter {
	return func(c draw.Canvas, place func(x, y float64) vg.Point) {
		at := func(value, row float64) vg.Point { return place(q.position(value), row) }
		for _, limit := range floors {
			x := at(limit.points[0].value, 0).X
			c.StrokeLine2(limit.style.line(), x, c.Min.Y, x, c.Max.Y)
		}
		figures := textStyle(9, ink)
		figures.YAlign = text.YCenter
		for i, row := range rows {
			p, y := row.points[0], -float64(i)
			c.StrokeLines(draw.LineStyle{Color: translucent(row.style.colour, 0.4), Width: 5}, []vg.Point{at(p.low, y), at(p.high, y)})
			row.style.mark(c, at(p.value, y), 1.5*markerRadius)
			written, start := q.format(p.value), at(p.high, y).Add(vg.Point{X: 9, Y: 1})
			fill(c, paper, figures.Rectangle(written).Add(start)) // a floor may pass behind it
			c.FillText(figures, start, written)
		}
	}
}
