package plots

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gobench/gobench/results"
)

// leastHeatRange keeps noise between like pairs from looking like structure.
const leastHeatRange = 2

// cacheMark is the size of one level of cache.
type cacheMark struct{ level, bytes int }

// cacheMarks returns the recorded caches that lie within a sweep over sizes.
func cacheMarks(chart *results.Chart, x sweep) []cacheMark {
	var marks []cacheMark
	for _, r := range chart.Records() {
		for i, size := range r.CacheBytes {
			mark := cacheMark{i + 1, size}
			if x.column == results.BytesColumn && float64(size) >= x.positive.low && float64(size) <= x.positive.high && !slices.Contains(marks, mark) {
				marks = append(marks, mark)
			}
		}
	}
	return marks
}

// paintCaches draws a line at each cache size, named on the side where the data fits.
func paintCaches(chart *results.Chart, x sweep) painter {
	return func(c draw.Canvas, place func(x, y float64) vg.Point) {
		label := textStyle(8.5, faintInk)
		for _, mark := range cacheMarks(chart, x) {
			at, name := place(x.position(float64(mark.bytes)), 0).X, fmt.Sprintf("L%d %s", mark.level, results.FormatBytes(mark.bytes))
			c.StrokeLine2(draw.LineStyle{Color: faintInk, Width: 0.7, Dashes: dashes[2]}, at, c.Min.Y, at, c.Max.Y)
			c.FillText(label, vg.Point{X: max(c.Min.X, at-label.Width(name)-3), Y: c.Max.Y - 9}, name)
		}
	}
}

// speedUp returns the quantity that sets several threads against one, if the chart has both.
// For a latency, it compares the loads that all threads finish in a given time.
func speedUp(chart *results.Chart) []quantity {
	if chart.Suite != "mem" {
		return nil
	}
	rate := func(r *results.Record) float64 {
		if r.MBPerS > 0 {
			return r.MBPerS
		}
		return float64(r.Threads) / r.MedianUS
	}
	alone := map[results.Point]float64{}
	for _, r := range chart.Records() {
		if r.Threads == 1 && r.MedianUS > 0 {
			alone[r.Point] = rate(&r)
		}
	}
	q := quantity{
		name: "speed-up", label: "rate of all threads over that of one",
		format: func(ratio float64) string { return fmt.Sprintf("%.3gx", ratio) },
		of: func(r *results.Record) (estimate, bool) {
			single := r.Point
			single.Threads = 1
			base, ok := alone[single]
			return exactly(rate(r) / base), ok && r.Threads > 1 && r.MedianUS > 0
		},
	}
	if !q.measuredIn(chart.Records()) {
		return nil
	}
	return []quantity{q}
}

// pairFigure maps the time between every two CPUs, with a panel for each run.
func pairFigure(chart *results.Chart) figure {
	f := newFigure(chart, "latency")
	f.title, f.subtitle = f.name, "One cache line from CPU to CPU, one way"
	f.caption, f.panelHeight = quantity{}.caption(chart.Records(), ""), 420
	var times span
	for _, r := range chart.Records() {
		times.add(r.MedianUS)
	}
	if times.high == 0 {
		return f
	}
	step := math.Pow(max(times.high/times.low, leastHeatRange), 1/float64(len(heat)))
	level := func(us float64) int { return min(len(heat)-1, int(math.Log(max(1, us/times.low))/math.Log(step))) }
	for i, colour := range heat {
		f.addLegend("from "+results.FormatTime(times.low*math.Pow(step, float64(i))), func(c draw.Canvas, area vg.Rectangle) { fill(c, colour, area) })
	}
	for _, run := range chart.Runs() {
		slowest := map[[2]int]float64{}
		cpus := map[int]bool{}
		for _, r := range run {
			a, b, _ := r.Pair()
			cpus[a], cpus[b], slowest[[2]int{a, b}] = true, true, r.MedianUS
		}
		ids := slices.Sorted(maps.Keys(cpus))
		names := make([]string, len(ids))
		for i, id := range ids {
			names[i] = "CPU " + strconv.Itoa(id)
		}
		grid := newHeatMap(names)
		for pair, us := range slowest {
			a, _ := slices.BinarySearch(ids, pair[0])
			b, _ := slices.BinarySearch(ids, pair[1])
			grid.add(a, b, heatCell{us, results.FormatTime(us)})
		}
		if grid.group > 1 {
			f.subtitle = fmt.Sprintf("One cache line, one way: the slowest pair between two groups of %d CPUs", grid.group)
		}
		f.panels = append(f.panels, panel{run[0].Run, func() *plot.Plot {
			return grid.plot(func(c draw.Canvas, area vg.Rectangle, cell heatCell) { grid.paint(c, area, cell, level(cell.worse)) })
		}})
	}
	return f
}
