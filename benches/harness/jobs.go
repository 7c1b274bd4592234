package harness

import "github.com/gobench/gobench/results"

// jobs groups the points that one set of ranks can measure: by rank count,
// ascending, and then those that need the whole host.
func (c Catalog) jobs(points []results.Point) [][]results.Point {
	var jobs [][]results.Point
	ranked := pointsWhere(points, func(p results.Point) bool { return !c.wholeHost(p) })
	for _, ranks := range rankCounts(ranked) {
		jobs = append(jobs, pointsWhere(ranked, func(p results.Point) bool { return p.Ranks == ranks }))
	}
	if len(ranked) < len(points) {
		jobs = append(jobs, pointsWhere(points, c.wholeHost))
	}
	return jobs
}

func (c Catalog) wholeHost(p results.Point) bool {
	bench, err := c.find(p)
	return err == nil && bench.WholeHost
}
