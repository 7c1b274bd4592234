package plots

import (
	"fmt"
	"math"
	"regexp"
	"slices"

	"gonum.org/v1/plot"

	"github.com/gobench/gobench/results"
)

// span is the range of the positive values added to it.
type span struct{ low, high float64 }

func (s *span) add(values ...float64) {
	for _, value := range values {
		if value > 0 && (s.low == 0 || value < s.low) {
			s.low = value
		}
		s.high = max(s.high, value)
	}
}

func (s span) text(format string) string {
	if s.low == s.high {
		return fmt.Sprintf(format, s.low)
	}
	return fmt.Sprintf(format+" to "+format, s.low, s.high)
}

var trailingZeros = regexp.MustCompile(`\.0+ `)

// setValueAxis makes an axis show the span of a quantity.
func setValueAxis(axis *plot.Axis, q quantity, values span) {
	axis.Label.Text = q.label
	var ticks plot.ConstantTicks
	if q.percent {
		for percent := 0.0; percent <= 100; percent += 25 {
			ticks = append(ticks, plot.Tick{Value: percent, Label: q.format(percent)})
		}
		axis.Min, axis.Max, axis.Tick.Marker = -4, 104, ticks
		return
	}
	// At least a factor of five, so that there are labels and noise does not look like a trend.
	margin := max(math.Pow(values.high/values.low, 0.04), math.Sqrt(5*values.low/values.high))
	axis.Min, axis.Max = q.position(values.low/margin), q.position(values.high*margin)
	for exponent := int(math.Floor(axis.Min)); float64(exponent) <= axis.Max; exponent++ {
		for digit := 1; digit <= 9; digit++ {
			value := float64(digit) * math.Pow10(exponent)
			tick := plot.Tick{Value: q.position(value)}
			if digit == 1 || (axis.Max-axis.Min < 2.5 && (digit == 2 || digit == 5)) {
				tick.Label = trailingZeros.ReplaceAllString(q.format(value), " ")
			}
			if tick.Value >= axis.Min && tick.Value <= axis.Max {
				ticks = append(ticks, tick)
			}
		}
	}
	axis.Tick.Marker = ticks
}

// position places a value on the quantity's axis. With plot.LogScale instead, the
// library pads the plot as if the axis's label sat at the arithmetic middle.
func (q quantity) position(value float64) float64 {
	if q.percent {
		return value
	}
	return math.Log10(value)
}

// sweep is the logarithmic axis of a swept quantity. Zero has no logarithm, so it
// gets a place of its own on the left.
type sweep struct {
	column   *results.Column
	values   []float64 // ascending
	positive span
}

func newSweep(column *results.Column, records []results.Record) sweep {
	s := sweep{column: column}
	for i := range records {
		value, _ := column.Number(&records[i])
		s.values = append(s.values, value)
	}
	slices.Sort(s.values)
	s.values = slices.Compact(s.values)
	s.positive.add(s.values...)
	return s
}

func (s sweep) octaves() float64 { return math.Log2(s.positive.high / s.positive.low) }

func (s sweep) position(value float64) float64 {
	if value == 0 {
		return math.Log2(s.positive.low) - max(1, s.octaves()/9)
	}
	return math.Log2(value)
}

func (s sweep) setAxis(axis *plot.Axis) {
	first, last := s.position(s.values[0]), s.position(s.positive.high)
	margin := (last - first) * 0.03
	axis.Label.Text, axis.Min, axis.Max = s.column.Title, first-margin, last+margin

	// Few values get a label each; many get round ones, such as 1 KiB and 1 MiB.
	const maxLabels = 8
	labelled := s.values
	if len(labelled) > maxLabels && s.octaves() >= 2 {
		labelled = s.roundValues(maxLabels)
	}
	var ticks plot.ConstantTicks
	previous := math.Inf(-1)
	for _, value := range labelled {
		if at := s.position(value); at-previous >= (last-first)/(maxLabels+3) {
			ticks, previous = append(ticks, plot.Tick{Value: at, Label: s.column.Format(value)}), at
		}
	}
	axis.Tick.Marker = ticks
}

// roundValues returns at most limit powers of two within the sweep, after zero if that is swept.
func (s sweep) roundValues(limit int) []float64 {
	var values []float64
	// Exponents ending in these digits: every pattern includes 1 KiB, 1 MiB and 1 GiB.
	for _, digits := range [][]int{{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, {0, 2, 4, 6, 8}, {0, 3, 6}, {0, 5}, {0}} {
		values = nil
		for exponent := 0; math.Exp2(float64(exponent)) <= s.positive.high; exponent++ {
			if value := math.Exp2(float64(exponent)); value >= s.positive.low && slices.Contains(digits, exponent%10) {
				values = append(values, value)
			}
		}
		if len(values) <= limit {
			break
		}
	}
	if s.values[0] == 0 {
		values = slices.Insert(values, 0, 0)
	}
	return values
}
