package plots

import (
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gobench/gobench/results"
)

// Lengths are in points.
const (
	pageMargin   = 18
	headerHeight = 44
	panelHeading = 18
	panelGap     = 16
	lineHeight   = 16 // of the legend
	swatchWidth  = 26
	legendGap    = 16
	noteHeight   = 12  // of a line of the caption or a warning
	narrowWidth  = 440 // still legible across a phone
)

// figure is a page: a title, a grid of panels, then the legend and a caption.
type figure struct {
	name                     string
	title, subtitle, caption string
	panels                   []panel
	panelHeight              vg.Length
	stacked                  bool // each panel takes the full width
	narrow                   bool // made for a column of a web page
	legend                   []legendEntry
	warnings                 []string
}

// panel builds its plot anew for each format, so that formats can be drawn at once.
type panel struct {
	heading string
	plot    func() *plot.Plot
}

type legendEntry struct {
	label  string
	swatch func(c draw.Canvas, area vg.Rectangle)
}

func newFigure(chart *results.Chart, what string) figure {
	f := figure{title: chart.Suite + " " + chart.Bench, subtitle: chart.Fixed, warnings: results.Disagreement(chart.Records())}
	if what != chart.Bench {
		f.title += ": " + what
	}
	f.name = f.title
	if chart.Across != nil {
		f.title += " by " + chart.Across.Title
	}
	return f
}

// addLegend adds an entry unless it is there already.
func (f *figure) addLegend(label string, swatch func(draw.Canvas, vg.Rectangle)) {
	if !slices.ContainsFunc(f.legend, func(e legendEntry) bool { return e.label == label }) {
		f.legend = append(f.legend, legendEntry{label, swatch})
	}
}

func (s style) swatch(c draw.Canvas, area vg.Rectangle) {
	middle := centre(area)
	c.StrokeLine2(s.line(), area.Min.X, middle.Y, area.Max.X, middle.Y)
	s.mark(c, middle, markerRadius*1.2)
}

func centre(r vg.Rectangle) vg.Point { return r.Min.Add(r.Max).Scale(0.5) }

// grid returns how the panels are laid out, and the width of the page.
func (f figure) grid() (rows, columns int, width vg.Length) {
	switch n := len(f.panels); {
	case f.narrow:
		return n, 1, narrowWidth
	case n == 1 || f.stacked:
		return n, 1, 640
	case n == 2 || n == 4:
		return n / 2, 2, 860
	default:
		return (n + 2) / 3, 3, 1180
	}
}

func (f figure) size() (width, height vg.Length) {
	rows, _, width := f.grid()
	return width, 2*pageMargin + headerHeight + vg.Length(rows)*(f.panelHeight+panelGap) + f.footerHeight()
}

var legendText = textStyle(9.5, ink)

// legendPlaces flows the entries into lines: X is from the margin, Y down from the first line.
func (f figure) legendPlaces() (places []vg.Point, height vg.Length) {
	_, _, width := f.grid()
	var next vg.Point
	for _, entry := range f.legend {
		needed := swatchWidth + 5 + legendText.Width(entry.label)
		if next.X > 0 && next.X+needed > width-2*pageMargin {
			next = vg.Point{Y: next.Y + lineHeight}
		}
		places, height = append(places, next), next.Y+lineHeight
		next.X += needed + legendGap
	}
	return places, height
}

func (f figure) footerHeight() vg.Length {
	_, height := f.legendPlaces()
	return height + vg.Length(len(f.notes()))*noteHeight + lineHeight - noteHeight
}

// note is a line below the legend.
type note struct {
	text  string
	style text.Style
}

// notes breaks the caption and the warnings into lines that fit the page.
func (f figure) notes() (notes []note) {
	_, _, width := f.grid()
	add := func(paragraph string, style text.Style) {
		first := len(notes)
		for word := range strings.FieldsSeq(paragraph) {
			if last := len(notes) - 1; last >= first && style.Width(notes[last].text+" "+word) <= width-2*pageMargin {
				notes[last].text += " " + word
			} else {
				notes = append(notes, note{word, style})
			}
		}
	}
	add(f.caption, textStyle(8.5, faintInk))
	for _, warning := range f.warnings {
		add("Warning: "+warning, textStyle(8.5, warningInk))
	}
	return notes
}

func (f figure) draw(page draw.Canvas) {
	c := draw.Crop(page, pageMargin, -pageMargin, pageMargin, -pageMargin)
	writeLine(c, boldStyle(14), c.Min.X, c.Max.Y-12, f.title)
	writeLine(c, textStyle(10, faintInk), c.Min.X, c.Max.Y-28, f.subtitle)
	notes := f.notes()
	for i, n := range notes {
		writeLine(c, n.style, c.Min.X, c.Min.Y+vg.Length(len(notes)-1-i)*noteHeight, n.text)
	}

	rows, columns, _ := f.grid()
	tiles := draw.Tiles{Rows: rows, Cols: columns, PadX: panelGap, PadY: panelGap, PadTop: headerHeight, PadBottom: f.footerHeight() + panelGap}
	for i, p := range f.panels {
		tile := tiles.At(c, i%columns, i/columns)
		if p.heading != "" {
			writeLine(tile, boldStyle(10), tile.Min.X, tile.Max.Y-10, p.heading)
			tile.Max.Y -= panelHeading
		}
		p.plot().Draw(tile)
	}

	places, _ := f.legendPlaces()
	for i, entry := range f.legend {
		corner := vg.Point{X: c.Min.X + places[i].X, Y: c.Min.Y + f.footerHeight() - places[i].Y - 10}
		entry.swatch(c, vg.Rectangle{Min: corner, Max: corner.Add(vg.Point{X: swatchWidth, Y: 11})})
		writeLine(c, legendText, corner.X+swatchWidth+5, corner.Y+1, entry.label)
	}
}

// writeLine writes text from a point, cut short where it would leave the canvas.
func writeLine(c draw.Canvas, style text.Style, x, y vg.Length, line string) {
	c.FillText(style, vg.Point{X: x, Y: y}, shorten(line, style, c.Max.X-x))
}

func shorten(line string, style text.Style, width vg.Length) string {
	for style.Width(line) > width {
		kept := []rune(strings.TrimSuffix(line, "…"))
		if len(kept) == 0 {
			break
		}
		line = string(kept[:len(kept)*9/10]) + "…"
	}
	return line
}

func newGrid() *plotter.Grid {
	line := draw.LineStyle{Color: gridInk, Width: 0.6}
	return &plotter.Grid{Vertical: line, Horizontal: line}
}
