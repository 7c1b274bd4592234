// Package plots draws benchmark records as figures, in PNG and SVG.
//
// Each benchmark gets a figure for each quantity that it measured. The modes that
// compete are the curves, and any other axis that varies makes panels.
package plots

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/gobench/gobench/results"
)

// Limits, far above what a sweep of every suite needs.
const (
	maxFigures        = 500
	maxSeriesInPanel  = 64
	maxPanelsInFigure = 6
)

// Write draws the records into dir, making it if need be, and returns the paths
// of the files. Figures of the same names are replaced.
func Write(dir string, records []results.Record) (paths []string, err error) {
	figures, err := plan(records)
	if err != nil {
		return nil, err
	}
	return writeFigures(dir, figures)
}

// writeFigures writes each figure in each format.
func writeFigures(dir string, figures []figure) (paths []string, err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	errs := make([]error, len(figures)*len(formats))
	slots := make(chan struct{}, runtime.GOMAXPROCS(0))
	var rendering sync.WaitGroup
	for _, f := range figures {
		for _, format := range formats {
			at, path := len(paths), filepath.Join(dir, f.name+format.extension)
			paths = append(paths, path)
			slots <- struct{}{}
			rendering.Go(func() {
				defer func() { <-slots }()
				errs[at] = results.WriteFile(path, format.writer(f))
			})
		}
	}
	rendering.Wait()
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return paths, nil
}

// plan decides which figures the records make, and names them.
func plan(records []results.Record) ([]figure, error) {
	charts := results.Charts(records)
	for _, chart := range charts {
		for _, panel := range chart.Panels {
			if len(panel.Series) > maxSeriesInPanel {
				return nil, fmt.Errorf("%s would have %d curves in one panel; the limit is %d", chart.Bench, len(panel.Series), maxSeriesInPanel)
			}
		}
	}
	styles := newPalette(charts)
	var figures []figure
	for i := range charts {
		chart := &charts[i]
		if chart.AboutCPUPairs() {
			figures = append(figures, pairFigure(chart).pages()...)
			continue
		}
		for _, q := range append(quantitiesOf(chart), speedUp(chart)...) {
			if chart.X == nil {
				figures = append(figures, dotFigure(chart, q, styles).pages()...)
			} else {
				figures = append(figures, curveFigure(chart, q, styles).pages()...)
			}
		}
		figures = append(figures, winnerFigure(chart, styles).pages()...)
		if len(figures) > maxFigures {
			return nil, fmt.Errorf("the records make more than %d figures; plot fewer at a time", maxFigures)
		}
	}
	figures = append(figures, fitFigures(records)...)
	nameFiles(figures)
	return figures, nil
}

// pages splits a figure that has too many panels. One with none gives no page.
func (f figure) pages() []figure {
	var pages []figure
	for panels := range slices.Chunk(f.panels, maxPanelsInFigure) {
		page := f
		page.panels = panels
		pages = append(pages, page)
	}
	return pages
}

// nameFiles makes the figures' names safe, and numbers those that repeat.
func nameFiles(figures []figure) {
	taken := map[string]bool{}
	for i := range figures {
		base := results.SafeName(figures[i].name)
		name := base
		for n := 2; taken[name]; n++ {
			name = fmt.Sprintf("%s-%d", base, n)
		}
		figures[i].name, taken[name] = name, true
	}
}
