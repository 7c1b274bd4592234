package results

import (
	"cmp"
	"slices"
	"strings"
)

// maxSettingsAcross is how many values of a setting still make readable series.
const maxSettingsAcross = 8

// Chart arranges the records of one benchmark for a table or a figure.
type Chart struct {
	Suite, Bench string
	Fixed        string  // the values that all its records share, in words
	X            *Column // the quantity that varies most; nil if none does
	Across       *Column // what tells series apart, besides the run; may be nil
	Panels       []Panel

	records []Record
	free    []*Column // the varying axes other than X and the run
}

// Panel holds the series that differ only in Chart.Across and in their run.
type Panel struct {
	Name   string // the values that set it apart from the chart's other panels
	Series []Series
}

// Series is one curve: records in ascending order of Chart.X.
type Series struct {
	Mode    string // its value of Chart.Across, if any
	Run     string // its run, if the chart has several
	Records []Record
}

// Name labels the series. It is empty for the only series of a chart.
func (s Series) Name() string {
	if s.Mode != "" && s.Run != "" {
		return s.Mode + ", " + s.Run
	}
	return s.Mode + s.Run
}

// Charts arranges records into one chart for each benchmark.
func Charts(records []Record) []Chart {
	records = slices.Clone(records)
	Sort(records)
	var charts []Chart
	for _, bench := range groupBy(records, column("suite"), benchColumn) {
		charts = append(charts, newChart(bench))
	}
	return charts
}

func newChart(records []Record) Chart {
	differ := varying(records)
	c := Chart{Suite: records[0].Suite, Bench: records[0].Bench, records: records}
	c.Fixed = describe(&records[0], filter(without(axes, differ...), func(axis *Column) bool {
		return axis.Role != Subject && axis.Text(&records[0]) != string(No) && (axis != BytesColumn || records[0].Bytes > 0)
	}))

	// What only changes from run to run belongs in the run's label, so that the curves meet in one panel.
	ofRun := filter(differ, func(axis *Column) bool { return follows(records, axis, runColumn) })
	c.free = without(differ, ofRun...)
	if c.X = longestScale(records, c.free); c.X != nil {
		c.free = filter(without(c.free, c.X), func(axis *Column) bool {
			return axis.Role == Mode || !follows(records, axis, runColumn, c.X)
		})
	}
	if len(c.free) > 0 && (c.free[0].Role == Mode || distinct(records, c.free[0]) <= maxSettingsAcross) {
		c.Across = c.free[0]
	}
	if c.Across == column("form") { // forms that each bring their own window or sync mode still compete
		c.free = filter(c.free, func(axis *Column) bool { return axis == c.Across || !follows(records, axis, c.Across) })
	}

	apart := without(c.free, c.Across)
	for _, group := range groupBy(records, apart...) {
		panel := Panel{Name: describe(&group[0], apart)}
		for _, curve := range groupBy(group, append(without(c.free, apart...), runColumn)...) {
			panel.Series = append(panel.Series, c.newSeries(curve, ofRun))
		}
		if c.Across != nil { // set each mode's runs side by side
			slices.SortStableFunc(panel.Series, func(a, b Series) int { return c.Across.compare(&a.Records[0], &b.Records[0]) })
		}
		c.Panels = append(c.Panels, panel)
	}
	return c
}

// longestScale picks the quantity with the most values; the size wins a draw.
func longestScale(records []Record, among []*Column) (longest *Column) {
	most := 0
	for _, axis := range among {
		if n := distinct(records, axis); axis.Role == Scale && n >= most {
			longest, most = axis, n
		}
	}
	return longest
}

func (c *Chart) newSeries(records []Record, ofRun []*Column) Series {
	s := Series{Records: records, Run: describe(&records[0], ofRun)}
	switch {
	case c.Across == nil:
	case c.Across.Role == Mode:
		s.Mode = cmp.Or(c.Across.Label(&records[0]), "none")
	default:
		s.Mode = cmp.Or(c.Across.Phrase(&records[0]), "none")
	}
	if c.X != nil {
		slices.SortStableFunc(records, func(a, b Record) int { return c.X.compare(&a, &b) })
	}
	return s
}

// Records returns all of the chart's records.
func (c *Chart) Records() []Record { return c.records }

// AboutBandwidth reports whether the benchmark exists to measure a rate, not a time.
func (c *Chart) AboutBandwidth() bool {
	return (strings.Contains(c.Bench, "bw") || strings.HasSuffix(c.Bench, "rate") || c.Suite == "io" || c.Suite == "mem") &&
		slices.ContainsFunc(c.records, func(r Record) bool { return r.MBPerS > 0 })
}

// steps groups records by their value of X, in ascending order.
func (c *Chart) steps(records []Record) [][]Record {
	if c.X == nil {
		return [][]Record{records}
	}
	groups := groupBy(records, c.X)
	slices.SortFunc(groups, func(a, b []Record) int { return c.X.compare(&a[0], &b[0]) })
	return groups
}
