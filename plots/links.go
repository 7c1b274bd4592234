package plots

import (
	"fmt"
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gobench/gobench/results"
)

const (
	maxHostLabels  = 24
	maxHostCells   = 128 // along a side; beyond it a cell shows the worst of several hosts
	maxValuedHosts = 7   // up to here the figures fit in the cells
	hostLabelWidth = 90
)

// heat runs from healthy to worst, and darkens steadily so that it reads in grey too.
var heat = []color.NRGBA{rgb(0xe3eef5), rgb(0xfee391), rgb(0xfb9a29), rgb(0xcc4c02), rgb(0x662506)}

// Link is the measured connection between two hosts, which it names by index.
type Link struct {
	A, B              int
	LatencyUS, MBPerS float64
}

// Links is a network. A link that is Factor times worse than a healthy one is slow.
type Links struct {
	Hosts                    []string
	Links                    []Link
	HealthyUS, HealthyMBPerS float64
	Factor                   float64
}

// WriteLinks draws heat maps of bandwidth and latency into dir, and returns the paths of the files.
func WriteLinks(dir string, network Links) (paths []string, err error) {
	f := figure{
		name: "links", title: fmt.Sprintf("Links between %d hosts", len(network.Hosts)), panelHeight: 400,
		subtitle: "A healthy link: " + results.FormatRate(network.HealthyMBPerS) + ", " + results.FormatTime(network.HealthyUS),
		caption:  "A slow link is one pair of outlined cells. A slow host is a whole row and column.",
	}
	if network.hostsInCell() > 1 {
		f.caption += fmt.Sprintf(" Each cell shows the worst link between two groups of %d hosts.", network.hostsInCell())
	}
	f.panels = []panel{
		network.panel("Bandwidth", func(l Link) (float64, string) { return network.HealthyMBPerS / l.MBPerS, results.FormatRate(l.MBPerS) }),
		network.panel("Latency", func(l Link) (float64, string) {
			return l.LatencyUS / network.HealthyUS, results.FormatTime(l.LatencyUS)
		}),
	}
	for level, colour := range heat {
		label := "healthy"
		if level > 0 {
			label = fmt.Sprintf("over %.3gx worse", network.threshold(level))
		}
		f.addLegend(label, func(c draw.Canvas, area vg.Rectangle) { fill(c, colour, area) })
	}
	f.addLegend("slow", outlineCell)
	return writeFigures(dir, []figure{f})
}

// slowLevel is the first level of heat that is slow.
const slowLevel = 2

// threshold says beyond how many times worse than healthy a level of heat begins.
func (n Links) threshold(level int) float64 {
	return n.Factor * [...]float64{0, 1 / math.Sqrt(n.Factor), 1, 2, 5}[level]
}

func (n Links) hostsInCell() int { return (len(n.Hosts) + maxHostCells - 1) / maxHostCells }

type heatCell struct {
	worse float64
	value string
}

func (n Links) panel(heading string, rate func(Link) (worse float64, value string)) panel {
	group := n.hostsInCell()
	side := (len(n.Hosts) + group - 1) / group
	cells := make([]heatCell, side*side)
	for _, l := range n.Links {
		a, b := l.A/group, l.B/group
		if worse, value := rate(l); worse > cells[a*side+b].worse {
			cells[a*side+b], cells[b*side+a] = heatCell{worse, value}, heatCell{worse, value}
		}
	}
	return panel{heading, func() *plot.Plot {
		axes := newPlot()
		axes.Add(painter(func(c draw.Canvas, at func(x, y float64) vg.Point) {
			for i, cell := range cells {
				if cell.worse > 0 {
					n.paint(c, cellArea(at, float64(i%side), float64(side-1-i/side), min(1, 12/vg.Length(side))), cell)
				}
			}
		}))
		var across, down plot.ConstantTicks
		for i := 0; i < side; i += (side + maxHostLabels - 1) / maxHostLabels {
			label := shorten(n.Hosts[i*group], axes.X.Tick.Label, hostLabelWidth)
			across, down = append(across, plot.Tick{Value: float64(i), Label: label + " "}), append(down, plot.Tick{Value: float64(side - 1 - i), Label: label})
		}
		setCells(&axes.X, side, across)
		setCells(&axes.Y, side, down)
		axes.X.Tick.Label.Rotation, axes.X.Tick.Label.XAlign, axes.X.Tick.Label.YAlign = math.Pi/2, text.XRight, text.YCenter
		return axes
	}}
}

func (n Links) paint(c draw.Canvas, area vg.Rectangle, cell heatCell) {
	level := len(heat) - 1
	for cell.worse <= n.threshold(level) {
		level--
	}
	fill(c, heat[level], area)
	if level >= slowLevel {
		outlineCell(c, area)
	}
	if len(n.Hosts) <= maxValuedHosts {
		style := textStyle(9, ink)
		if level > slowLevel {
			style.Color = paper
		}
		style.XAlign, style.YAlign = text.XCenter, text.YCenter
		c.FillText(style, centre(area), cell.value)
	}
}
