package results

import (
	"cmp"
	"slices"
)

// tieRatio is the difference too small to choose by, however narrow the intervals.
const tieRatio = 1.05

// outcome is the result of setting records against each other at one size.
type outcome struct {
	leaders []Record // the fastest, then those whose medians tie with it
	others  []Record // from faster to slower
}

func race(records []Record) outcome {
	ranked := slices.SortedStableFunc(slices.Values(records), func(a, b Record) int { return cmp.Compare(a.MedianUS, b.MedianUS) })
	tied := 1
	for tied < len(ranked) && ranked[tied].MedianUS <= tieRatio*ranked[0].MedianUS {
		tied++
	}
	return outcome{ranked[:tied], ranked[tied:]}
}

// noisy reports whether the interval of a leader meets that of a slower record.
func (o outcome) noisy() bool {
	return slices.ContainsFunc(o.others, func(other Record) bool {
		return slices.ContainsFunc(o.leaders, func(leader Record) bool { return !slower(&other, 1, &leader) })
	})
}

// clear reports whether one record beat all of its rivals.
func (o outcome) clear() bool { return len(o.leaders) == 1 && len(o.others) > 0 && !o.noisy() }

// margin is how far every leader is ahead of every other record.
func (o outcome) margin() float64 {
	return o.others[0].MedianUS / o.leaders[len(o.leaders)-1].MedianUS
}

// slower reports whether r takes more than ratio times as long as the parts
// together, and the intervals leave no doubt about the order.
func slower(r *Record, ratio float64, parts ...*Record) bool {
	var total, highest float64
	for _, part := range parts {
		_, high := part.Interval()
		total += part.MedianUS
		highest += high
	}
	low, _ := r.Interval()
	return r.MedianUS > ratio*total && low > highest
}

// rivals leaves out the automatic choice, which would only tie with what it
// chose, provided that a contest remains.
func rivals(records []Record, on *Column) []Record {
	if on == nil {
		return records
	}
	if forced := filter(records, func(r Record) bool { return on.key(&r) != Auto }); len(forced) > 1 {
		return forced
	}
	return records
}

// Winner is the fastest algorithm at one size and number of ranks.
type Winner struct {
	Record
	Tied     bool // another algorithm is as fast, or noise hides the order
	AutoLost bool // the automatic choice is clearly slower
}

// WinnerMap holds the winners over sizes and numbers of ranks under one setting.
type WinnerMap struct {
	Name    string // the values that set it apart from the chart's other maps
	Winners []Winner
}

// WinnerMaps returns nothing unless the chart compares algorithms on several numbers of ranks.
func (c *Chart) WinnerMaps() []WinnerMap {
	if c.Across != algoColumn || (c.X != RanksColumn && !slices.Contains(c.free, RanksColumn)) {
		return nil
	}
	apart := without(varying(c.records), algoColumn, RanksColumn, BytesColumn)
	var maps []WinnerMap
	for _, group := range groupBy(c.records, apart...) {
		m := WinnerMap{Name: describe(&group[0], apart)}
		for _, cell := range groupBy(group, RanksColumn, BytesColumn) {
			result := race(rivals(cell, algoColumn))
			best := &result.leaders[0]
			lost := slices.ContainsFunc(cell, func(r Record) bool { return r.Auto == Yes && autoLoses(&r, best) })
			m.Winners = append(m.Winners, Winner{*best, len(result.leaders) > 1 || result.noisy(), lost})
		}
		maps = append(maps, m)
	}
	return maps
}
