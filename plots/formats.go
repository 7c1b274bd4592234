package plots

import (
	"bytes"
	"image/png"
	"io"
	"strings"

	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

const pngDPI = 120

type format struct {
	extension string
	write     func(io.Writer, figure) error
}

var formats = []format{{".png", writePNG}, {".svg", writeSVG}}

func (f format) writer(of figure) func(io.Writer) error {
	return func(w io.Writer) error { return f.write(w, of) }
}

func writePNG(w io.Writer, f figure) error {
	canvas := vgimg.NewWith(vgimg.UseWH(f.size()), vgimg.UseDPI(pngDPI))
	f.draw(draw.New(canvas))
	return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, canvas.Image())
}

func writeSVG(w io.Writer, f figure) error {
	canvas := vgsvg.New(f.size())
	page := draw.New(canvas)
	fill(page, paper, page.Rectangle) // or dark themes would show through
	f.draw(page)
	var svg bytes.Buffer
	if _, err := canvas.WriteTo(&svg); err != nil {
		return err
	}
	// Few viewers have Liberation Sans, and Arial has the same metrics.
	_, err := strings.NewReplacer("font-family:Liberation Sans", "font-family:Liberation Sans,Arial,sans-serif").WriteString(w, svg.String())
	return err
}
