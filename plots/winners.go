package plots

import (
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gobench/gobench/results"
)

const (
	cellHeight    = 30
	maxMapRows    = 24 // more rows share this many rows' height
	maxSizeLabels = 12
	tiedOpacity   = 0.35
)

// winnerFigure maps the fastest algorithm over sizes and numbers of ranks. It has
// no panels unless the chart compares algorithms on several numbers of ranks.
func winnerFigure(chart *results.Chart, styles *palette) figure {
	f := newFigure(chart, "winner")
	maps := chart.WinnerMaps()
	if len(maps) == 0 {
		return f
	}
	f.title = chart.Suite + " " + chart.Bench + ": the fastest algorithm"
	f.caption = "A full colour is a clear win. A pale one has the best median, but in a tie or with too much noise to tell."
	f.stacked = true
	sizes, ranks := newSweep(results.BytesColumn, chart.Records()), newSweep(results.RanksColumn, chart.Records())
	f.panelHeight = axisHeight + vg.Length(min(len(ranks.values), maxMapRows))*cellHeight
	look := func(w results.Winner) style {
		return styles.ofMode(modeKey{chart.Across, chart.Across.Label(&w.Record)})
	}

	autoLost := false
	for _, m := range maps {
		for _, w := range m.Winners {
			f.addLegend(chart.Across.Label(&w.Record), look(w).cellSwatch)
			autoLost = autoLost || w.AutoLost
		}
		f.panels = append(f.panels, panel{m.Name, func() *plot.Plot {
			axes := newPlot()
			axes.Add(paintWinners(m.Winners, sizes, ranks, look))
			sizes.setCellAxis(&axes.X, maxSizeLabels)
			ranks.setCellAxis(&axes.Y, maxMapRows)
			return axes
		}})
	}
	if autoLost {
		f.addLegend("auto chose a clearly slower one", outlineCell)
	}
	return f
}

// setCellAxis gives each swept value a cell of the same width, at its index.
func (s sweep) setCellAxis(axis *plot.Axis, maxLabels int) {
	var ticks plot.ConstantTicks
	every := (len(s.values) + maxLabels - 1) / maxLabels
	anchor := max(0, slices.Index(s.values, 1<<10)) % every
	for i := anchor; i < len(s.values); i += every {
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: s.column.Format(s.values[i])})
	}
	axis.Label.Text = s.column.Title
	setCells(axis, len(s.values), ticks)
}

func setCells(axis *plot.Axis, cells int, ticks plot.ConstantTicks) {
	axis.Min, axis.Max, axis.Tick.Marker = -0.5, float64(cells)-0.5, ticks
}

// cellArea is the cell at x and y, less a margin.
func cellArea(at func(x, y float64) vg.Point, x, y float64, margin vg.Length) vg.Rectangle {
	gap := vg.Point{X: margin, Y: margin}
	return vg.Rectangle{Min: at(x-0.5, y-0.5).Add(gap), Max: at(x+0.5, y+0.5).Sub(gap)}
}

func (s sweep) cell(value int) float64 {
	index, _ := slices.BinarySearch(s.values, float64(value))
	return float64(index)
}

func paintWinners(winners []results.Winner, sizes, ranks sweep, look func(results.Winner) style) painter {
	return func(c draw.Canvas, at func(x, y float64) vg.Point) {
		for _, w := range winners {
			area := cellArea(at, sizes.cell(w.Bytes), ranks.cell(w.Ranks), 1)
			paintCell(c, area, look(w), w.Tied)
			if w.AutoLost {
				outlineCell(c, area)
			}
		}
	}
}

// paintCell repeats the algorithm's marker, so that the map does not rest on colour alone.
func paintCell(c draw.Canvas, area vg.Rectangle, s style, tied bool) {
	if tied {
		fill(c, translucent(s.colour, tiedOpacity), area)
	} else {
		fill(c, s.colour, area)
		s.colour = paper
	}
	s.mark(c, centre(area), 1.25*markerRadius)
}

// cellSwatch shows both shades that an algorithm's cells can have.
func (s style) cellSwatch(c draw.Canvas, area vg.Rectangle) {
	full, pale := area, area
	full.Max.X, pale.Min.X = centre(area).X, centre(area).X
	paintCell(c, full, s, false)
	paintCell(c, pale, s, true)
}

func outlineCell(c draw.Canvas, area vg.Rectangle) {
	c.SetLineStyle(draw.LineStyle{Color: ink, Width: min(1.6, area.Size().Y/6)})
	c.Stroke(area.Path())
}
