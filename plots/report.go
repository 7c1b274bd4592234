package plots

import (
	_ "embed" // for the page's template
	"html/template"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/results/model"
)

// ReportFile is the name of the report in its folder.
const ReportFile = "report.html"

//go:embed report.tmpl
var reportLayout string

var reportTemplate = template.Must(template.New("report").Funcs(template.FuncMap{
	"starred": func(cell string) bool { return strings.HasSuffix(cell, "*") },
	"trim":    strings.TrimSpace,
}).Parse(reportLayout))

// report is what the template shows.
type report struct {
	Title, StarNote    string
	Findings, Warnings []string
	Sources            []origin
	Figures            []section[inlineFigure]
	Tables             []section[results.Table]
}

// section holds the figures or the tables of one suite.
type section[T any] struct {
	Suite string
	Items []T
}

func addToSection[T any](sections []section[T], suite string, item T) []section[T] {
	at := slices.IndexFunc(sections, func(s section[T]) bool { return s.Suite == suite })
	if at < 0 {
		return append(sections, section[T]{suite, []T{item}})
	}
	sections[at].Items = append(sections[at].Items, item)
	return sections
}

type inlineFigure struct {
	Title string
	SVG   template.HTML
}

// WriteReport writes one self-contained web page about the sources into dir,
// making that if need be, and returns its path. It replaces an earlier report.
func WriteReport(dir string, sources []results.Source) (path string, err error) {
	page, err := newReport(sources)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	path = filepath.Join(dir, ReportFile)
	return path, results.WriteFile(path, func(w io.Writer) error { return reportTemplate.Execute(w, page) })
}

func newReport(sources []results.Source) (*report, error) {
	records := results.Overlay(sources)
	figures, err := plan(records)
	if err != nil {
		return nil, err
	}
	page := &report{StarNote: results.StarNote, Findings: append(results.Findings(records), model.Sentences(records)...)}
	var labels []string
	for _, source := range sources {
		o, warnings := originOf(source)
		page.Sources, labels = append(page.Sources, o), append(labels, source.Label)
		for _, warning := range warnings {
			if len(sources) > 1 {
				warning = source.Label + ": " + warning
			}
			page.Warnings = append(page.Warnings, warning)
		}
	}
	page.Title = strings.Join(labels, " against ")
	for _, table := range results.Tables(records) {
		page.Tables = addToSection(page.Tables, table.Suite, table)
	}
	for _, f := range figures {
		suite, _, _ := strings.Cut(f.title, " ") // a title begins with its suite
		for _, p := range f.panels {
			svg, err := inlineSVG(f, p)
			if err != nil {
				return nil, err
			}
			page.Figures = addToSection(page.Figures, suite, inlineFigure{strings.TrimSpace(f.title + " " + p.heading), svg})
		}
	}
	return page, nil
}

var (
	svgTag = regexp.MustCompile(`<(?:path|text) [^>]*>`)
	// needless matches digits past a tenth of a point, and the fonts that the page's style sheet sets.
	needless = regexp.MustCompile(`(\d\d\.\d)\d+|font-family:[^;]*;|font-\w+:normal;`)
)

// inlineSVG draws one panel of a figure to fit a column, in few bytes. The canvas escapes all text.
func inlineSVG(f figure, p panel) (template.HTML, error) {
	f.narrow, f.panels = true, []panel{p}
	var file strings.Builder
	if err := writeSVG(&file, f); err != nil {
		return "", err
	}
	_, drawing, _ := strings.Cut(file.String(), "<svg")
	drawing = svgTag.ReplaceAllStringFunc(drawing, func(tag string) string { return needless.ReplaceAllString(tag, "$1") })
	return template.HTML("<svg" + drawing), nil
}
