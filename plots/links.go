package plots

import (
	"fmt"
	"image/color"
	"math"

	"gonum.org/v1/plot"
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
	if namesInCell(len(network.Hosts)) > 1 {
		f.caption += fmt.Sprintf(" Each cell shows the worst link between two groups of %d hosts.", namesInCell(len(network.Hosts)))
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

func (n Links) panel(heading string, rate func(Link) (worse float64, value string)) panel {
	grid := newHeatMap(n.Hosts)
	for _, l := range n.Links {
		worse, value := rate(l)
		grid.add(l.A, l.B, heatCell{worse, value})
	}
	paint := func(c draw.Canvas, area vg.Rectangle, cell heatCell) {
		level := len(heat) - 1
		for cell.worse <= n.threshold(level) {
			level--
		}
		grid.paint(c, area, cell, level)
		if level >= slowLevel {
			outlineCell(c, area)
		}
	}
	return panel{heading, func() *plot.Plot { return grid.plot(paint) }}
}
