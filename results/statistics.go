package results

import (
	"math"
	"slices"

	"github.com/montanaflynn/stats"
)

// wantedConfidence is the coverage that an interval reaches given six launches or more.
const wantedConfidence = 0.95

// Aggregate summarizes each point over the launches that measured it: the median
// of each launch's samples, then the median of those. Measurements without
// samples are left out. The records come back in the order of [Sort].
func Aggregate(measurements []Measurement) []Record {
	var records []Record
	for _, launches := range byPoint(measurements) {
		records = append(records, summarize(launches))
	}
	Sort(records)
	return records
}

func byPoint(measurements []Measurement) [][]Measurement {
	sampled := slices.DeleteFunc(slices.Clone(measurements), func(m Measurement) bool { return len(m.SamplesUS) == 0 })
	return partition(sampled, func(m *Measurement) Point { return m.Point })
}

func summarize(launches []Measurement) Record {
	medians := make([]float64, len(launches))
	each := make([]Record, len(launches))
	for i, m := range launches {
		medians[i] = median(m.SamplesUS)
		each[i].Extras = m.Extras
	}
	slices.Sort(medians)
	r := Record{Point: launches[0].Point, MedianUS: median(medians), Launches: len(launches)}
	if r.MedianUS > 0 {
		r.MBPerS = float64(launches[0].Volume) / r.MedianUS
	}
	if n := len(medians); n > 1 && medians[0] > 0 {
		dropped, confidence := medianInterval(n)
		r.CILowUS, r.CIHighUS, r.Confidence = medians[dropped], medians[n-1-dropped], 100*confidence
		r.Spread = medians[n-1] / medians[0]
	}
	for _, c := range columns {
		if values := c.numbers(each); c.Role == Figure && len(values) > 0 {
			c.setNumber(&r, median(values))
		}
	}
	return r
}

// median returns 0 for no values.
func median(values []float64) float64 {
	m, err := stats.Median(values)
	if err != nil {
		return 0
	}
	return m
}

// medianInterval says how many of n sorted values to drop at each end to get the
// narrowest interval that holds the true median with wantedConfidence, and gives
// the confidence really reached. The number of values below the true median is
// binomial whatever their distribution, so nothing is assumed about it.
func medianInterval(n int) (dropped int, confidence float64) {
	exactly := func(k int) float64 {
		all, _ := math.Lgamma(float64(n + 1))
		below, _ := math.Lgamma(float64(k + 1))
		above, _ := math.Lgamma(float64(n - k + 1))
		return math.Exp(all - below - above - float64(n)*math.Ln2)
	}
	confidence = 1 - 2*exactly(0)
	for confidence-2*exactly(dropped+1) >= wantedConfidence {
		dropped++
		confidence -= 2 * exactly(dropped)
	}
	return dropped, confidence
}

// numbers collects the column's values from the records that have one.
func (c *Column) numbers(records []Record) []float64 {
	var values []float64
	for i := range records {
		if value, ok := c.Number(&records[i]); ok {
			values = append(values, value)
		}
	}
	return values
}

func (c *Column) setNumber(r *Record, value float64) {
	switch v := c.field(r).(type) {
	case *int:
		*v = int(value)
	case *float64:
		*v = value
	case **float64:
		*v = &value
	}
}
