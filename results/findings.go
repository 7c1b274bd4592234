package results

import (
	"cmp"
	"fmt"
	"slices"
)

// maxSentences is how many comparisons each suite gets.
const maxSentences = 10

// Findings says in a few sentences which mode wins where, and which guidelines
// the collectives break.
func Findings(records []Record) []string {
	var sentences []string
	for _, suite := range partition(Charts(records), func(c *Chart) string { return c.Suite }) {
		sentences = append(sentences, suiteFindings(suite)...)
	}
	return append(sentences, brokenGuidelines(records)...)
}

// comparison is the sentence about one mode axis of one benchmark under one setting.
type comparison struct {
	sentence string
	setting  int // its turn among the settings of that benchmark and axis
	bench    int // its turn among the benchmarks that vary that axis
}

func suiteFindings(charts []Chart) []string {
	var all []comparison
	benches := map[*Column]int{}
	for _, c := range charts {
		for _, mode := range filter(c.free, func(axis *Column) bool { return axis.Role == Mode }) {
			for setting, sentence := range c.compareModes(mode) {
				all = append(all, comparison{sentence, setting, benches[mode]})
			}
			benches[mode]++
		}
	}
	// Every axis and benchmark is heard once before any is heard twice.
	chosen := slices.SortedStableFunc(slices.Values(all), func(a, b comparison) int {
		return cmp.Or(cmp.Compare(a.setting, b.setting), cmp.Compare(a.bench, b.bench))
	})[:min(len(all), maxSentences)]
	var sentences []string
	for _, c := range all {
		if slices.Contains(chosen, c) {
			sentences = append(sentences, c.sentence)
		}
	}
	if len(all) > len(chosen) {
		sentences = append(sentences, fmt.Sprintf("These are %d of %d %s comparisons; the table has the rest.", len(chosen), len(all), charts[0].Suite))
	}
	return sentences
}

// compareModes returns a sentence for each setting under which modes met.
func (c *Chart) compareModes(mode *Column) []string {
	apart := append(without(c.free, mode), runColumn)
	var sentences []string
	for _, group := range groupBy(c.records, apart...) {
		var contests []contest
		steps := c.steps(group)
		for row, step := range steps {
			if len(step) > 1 {
				contests = append(contests, contest{race(rivals(step, mode)), mode, row})
			}
		}
		if len(contests) == 0 {
			continue
		}
		subject := c.Bench + " by " + mode.Title
		if setting := describe(&group[0], apart); setting != "" {
			subject += " (" + setting + ")"
		}
		sentences = append(sentences, subject+": "+c.account(contests, len(steps))+".")
	}
	return sentences
}
