package plots

import (
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// darkLevel is the first level of heat that needs light text.
const darkLevel = 3

type heatCell struct {
	worse float64
	value string
}

// heatMap is a symmetric square of cells. Where names are too many, a cell
// keeps the worst value between two groups of them.
type heatMap struct {
	names       []string
	group, side int
	cells       []heatCell
}

func namesInCell(names int) int { return (names + maxHostCells - 1) / maxHostCells }

func newHeatMap(names []string) heatMap {
	group := namesInCell(len(names))
	side := (len(names) + group - 1) / group
	return heatMap{names, group, side, make([]heatCell, side*side)}
}

func (m heatMap) add(a, b int, cell heatCell) {
	if a, b = a/m.group, b/m.group; cell.worse > m.cells[a*m.side+b].worse {
		m.cells[a*m.side+b], m.cells[b*m.side+a] = cell, cell
	}
}

func (m heatMap) plot(paint func(draw.Canvas, vg.Rectangle, heatCell)) *plot.Plot {
	side := m.side
	axes := newPlot()
	axes.Add(painter(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		for i, cell := range m.cells {
			if cell.worse > 0 {
				paint(c, cellArea(at, float64(i%side), float64(side-1-i/side), min(1, 12/vg.Length(side))), cell)
			}
		}
	}))
	var across, down plot.ConstantTicks
	for i := 0; i < side; i += (side + maxHostLabels - 1) / maxHostLabels {
		label := shorten(m.names[i*m.group], axes.X.Tick.Label, hostLabelWidth)
		across, down = append(across, plot.Tick{Value: float64(i), Label: label + " "}), append(down, plot.Tick{Value: float64(side - 1 - i), Label: label})
	}
	setCells(&axes.X, side, across)
	setCells(&axes.Y, side, down)
	axes.X.Tick.Label.Rotation, axes.X.Tick.Label.XAlign, axes.X.Tick.Label.YAlign = math.Pi/2, text.XRight, text.YCenter
	return axes
}

// paint colours a cell, and writes its value if that fits.
func (m heatMap) paint(c draw.Canvas, area vg.Rectangle, cell heatCell, level int) {
	fill(c, heat[level], area)
	if len(m.names) <= maxValuedHosts {
		style := textStyle(9, ink)
		if level >= darkLevel {
			style.Color = paper
		}
		style.XAlign, style.YAlign = text.XCenter, text.YCenter
		c.FillText(style, centre(area), cell.value)
	}
}
