package plots

import (
	"fmt"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/results/model"
)

// fitSteps is how many straight strokes draw a piece, which logarithmic axes bend.
const fitSteps = 32

var (
	measuredStyle = style{colour: colours[1], marker: markers[0]}
	fittedStyle   = style{colour: colours[0], width: 1.4}
	breakStyle    = style{colour: faintInk, width: 0.6, dashes: dashes[2]}
)

// fitFigures draws each model's fits over their measurements.
func fitFigures(records []results.Record) []figure {
	var figures []figure
	for _, m := range model.Of(records) {
		f := figure{
			name: "p2p model " + m.Name, title: "p2p model: alpha-beta fits", subtitle: m.Name, panelHeight: 270,
			caption: "A line gives the time of n bytes. Errors are relative to the measured times.",
		}
		f.addLegend("measured", func(c draw.Canvas, area vg.Rectangle) { measuredStyle.mark(c, centre(area), markerRadius) })
		f.addLegend("fitted", fittedStyle.swatch)
		f.addLegend("break", breakStyle.swatch)
		for _, fit := range m.Fits {
			heading := fmt.Sprintf("%s: error %.1f%% in the median, %.1f%% at worst", fit.Bench, 100*fit.MedianError, 100*fit.WorstError)
			f.panels = append(f.panels, panel{heading, func() *plot.Plot { return fitPlot(fit) }})
		}
		figures = append(figures, f.pages()...)
	}
	return figures
}

func fitPlot(fit model.Fit) *plot.Plot {
	x := newSweep(results.BytesColumn, fit.Records)
	var values span
	for _, r := range fit.Records {
		low, high := r.Interval()
		values.add(low, high, fit.Curve.At(r.Bytes))
	}
	axes := newPlot()
	axes.Add(newGrid(), paintFit(fit, x))
	x.setAxis(&axes.X)
	setValueAxis(&axes.Y, latency, values)
	return axes
}

func paintFit(fit model.Fit, x sweep) painter {
	return func(c draw.Canvas, place func(x, y float64) vg.Point) {
		at := func(bytes, us float64) vg.Point { return place(x.position(bytes), latency.position(us)) }
		for i, piece := range fit.Curve {
			from, to := max(float64(piece.From), x.positive.low), x.positive.high
			if i+1 < len(fit.Curve) {
				to = float64(fit.Curve[i+1].From)
				c.StrokeLine2(breakStyle.line(), at(to, 1).X, c.Min.Y, at(to, 1).X, c.Max.Y)
			}
			var line []vg.Point
			for step := range fitSteps + 1 {
				bytes := from * math.Pow(to/from, float64(step)/fitSteps)
				line = append(line, at(bytes, piece.Alpha+piece.Beta*bytes))
			}
			c.StrokeLines(fittedStyle.line(), c.ClipLinesXY(line)...)
		}
		for _, r := range fit.Records {
			low, high := r.Interval()
			bytes := float64(r.Bytes)
			c.StrokeLines(draw.LineStyle{Color: translucent(measuredStyle.colour, 2*bandOpacity), Width: 3}, []vg.Point{at(bytes, low), at(bytes, high)})
			measuredStyle.mark(c, at(bytes, r.MedianUS), markerRadius)
		}
		words := textStyle(8.5, ink)
		words.YAlign = text.YTop
		for i, piece := range fit.Curve {
			formula, corner := fit.Range(i)+": "+model.Formula(piece), vg.Point{X: c.Min.X + 6, Y: c.Max.Y - 2 - 12*vg.Length(i)}
			fill(c, paper, words.Rectangle(formula).Add(corner))
			c.FillText(words, corner, formula)
		}
	}
}
