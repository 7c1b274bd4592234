package plots

import (
	"image/color"
	"math"
	"slices"

	xfont "golang.org/x/image/font"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gobench/gobench/results"
)

var (
	paper    = rgb(0xffffff)
	ink      = rgb(0x1a1a1a)
	faintInk = rgb(0x5f6368)
	gridInk  = rgb(0xe6e6e6)

	warningInk = rgb(0xa33c00)

	// From the colour-blind-safe palettes of Okabe and Ito, and of Paul Tol.
	colours = []color.NRGBA{
		rgb(0xd55e00), rgb(0x0072b2), rgb(0x009e73), rgb(0xcc79a7), rgb(0x56b4e9),
		rgb(0xe69f00), rgb(0x332288), rgb(0x882255), rgb(0x999933),
	}
	markers = []marker{{16, 0, 1, 1}, {4, 45, 1.25, 1}, {3, 90, 1.4, 1}, {4, 0, 1.3, 1}, {3, 270, 1.4, 1}, {10, 90, 1.55, 0.5}, {3, 0, 1.4, 1}}
	dashes  = [][]vg.Length{nil, {5, 2.5}, {1.5, 2}, {7, 2, 1.5, 2}, {10, 4}}

	autoStyle      = style{colour: ink, width: 0.9, marker: marker{16, 0, 1.75, 1}, hollow: true}
	copyFloorStyle = style{colour: rgb(0x9e9e9e), width: 2.2}
	lineFloorStyle = style{colour: rgb(0x757575), width: 0.8}
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xff}
}

func translucent(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(0xff * opacity)
	return c
}

// marker is a regular polygon, or a star if every second corner is drawn in.
type marker struct {
	corners      int
	degrees      float64 // direction of the first corner
	scale, inner float64
}

// style is how one series looks.
type style struct {
	colour color.NRGBA
	width  vg.Length
	dashes []vg.Length
	marker marker
	hollow bool
}

func (s style) line() draw.LineStyle {
	return draw.LineStyle{Color: s.colour, Width: s.width, Dashes: s.dashes}
}

const markerRadius = 2.4

func (s style) mark(c draw.Canvas, at vg.Point, radius vg.Length) {
	if s.marker.corners == 0 {
		return
	}
	outline := make([]vg.Point, s.marker.corners)
	for i := range outline {
		reach := float64(radius) * s.marker.scale
		if i%2 == 1 {
			reach *= s.marker.inner
		}
		sin, cos := math.Sincos(math.Pi * (s.marker.degrees/180 + 2*float64(i)/float64(len(outline))))
		outline[i] = at.Add(vg.Point{X: vg.Length(reach * cos), Y: vg.Length(reach * sin)})
	}
	if s.hollow {
		c.StrokeLines(draw.LineStyle{Color: s.colour, Width: 0.8}, append(outline, outline[0]))
	} else {
		c.FillPolygon(s.colour, outline)
	}
}

// palette gives each mode one look in all figures, and each run one dash pattern.
type palette struct {
	slots map[modeKey]int
	runs  []string
}

type modeKey struct {
	axis *results.Column
	mode string
}

// keyOf says what a series is coloured by: its mode, or else its run.
func keyOf(chart *results.Chart, s results.Series) modeKey {
	if chart.Across == nil {
		return modeKey{nil, s.Records[0].Run}
	}
	return modeKey{chart.Across, s.Mode}
}

// newPalette gives well-known modes their fixed slots. There are more algorithms
// than colours, so any other takes the first slot free in all charts that show it.
func newPalette(charts []results.Chart) *palette {
	p := &palette{slots: map[modeKey]int{}}
	var order []modeKey
	shownWith := map[modeKey][]map[modeKey]bool{}
	for i := range charts {
		company := map[modeKey]bool{}
		for _, panel := range charts[i].Panels {
			for _, s := range panel.Series {
				if !slices.Contains(p.runs, s.Records[0].Run) {
					p.runs = append(p.runs, s.Records[0].Run)
				}
				if key := keyOf(&charts[i], s); !company[key] && s.Mode != results.Auto {
					company[key], order, shownWith[key] = true, append(order, key), append(shownWith[key], company)
				}
			}
		}
	}
	for _, key := range order {
		if key.axis != nil {
			if slot, ok := key.axis.Customary(key.mode); ok {
				p.slots[key] = slot
			}
		}
	}
	for _, key := range order {
		if _, done := p.slots[key]; !done {
			p.slots[key] = p.freeSlot(shownWith[key])
		}
	}
	return p
}

func (p *palette) freeSlot(companies []map[modeKey]bool) (slot int) {
	taken := map[int]bool{}
	for _, company := range companies {
		for other := range company {
			if slot, ok := p.slots[other]; ok {
				taken[slot] = true
			}
		}
	}
	for taken[slot] {
		slot++
	}
	return slot
}

func (p *palette) ofMode(key modeKey) style {
	if key.axis != nil && key.mode == results.Auto {
		return autoStyle
	}
	return slotStyle(p.slots[key])
}

func slotStyle(slot int) style {
	return style{colour: colours[slot%len(colours)], width: 1.4, marker: markers[slot%len(markers)]}
}

func (p *palette) ofSeries(chart *results.Chart, s results.Series) style {
	return p.inRun(p.ofMode(keyOf(chart, s)), s.Records[0].Run)
}

func (p *palette) inRun(s style, run string) style {
	s.dashes = dashes[slices.Index(p.runs, run)%len(dashes)]
	return s
}

func textStyle(size vg.Length, colour color.Color) text.Style {
	return text.Style{Color: colour, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, Handler: plot.DefaultTextHandler}
}

func boldStyle(size vg.Length) text.Style {
	s := textStyle(size, ink)
	s.Font.Weight = xfont.WeightBold
	return s
}

// newPlot returns empty axes in the house style.
func newPlot() *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Label.TextStyle.Color = textStyle(9.5, faintInk).Font, faintInk
		axis.Tick.Label.Font, axis.Tick.Label.Color = textStyle(9, ink).Font, ink
		axis.LineStyle = draw.LineStyle{Color: faintInk, Width: 0.6}
		axis.Tick.LineStyle, axis.Tick.Length = axis.LineStyle, 4
		axis.Label.Padding, axis.Padding = 5, 0
	}
	return p
}

// painter lets a function draw in the data area of a plot.
type painter func(c draw.Canvas, at func(x, y float64) vg.Point)

// Plot implements plot.Plotter.
func (paint painter) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	paint(c, func(u, v float64) vg.Point { return vg.Point{X: x(u), Y: y(v)} })
}

func fill(c draw.Canvas, colour color.Color, r vg.Rectangle) {
	c.SetColor(colour)
	c.Fill(r.Path())
}
