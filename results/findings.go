package results

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	maxSentences = 10 // comparisons for each suite
	maxStretches = 3  // ranges of sizes in one sentence
)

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
		var outcomes []outcome
		for _, step := range c.steps(group) {
			if len(step) > 1 {
				outcomes = append(outcomes, race(rivals(step, mode)))
			}
		}
		if len(outcomes) == 0 {
			continue
		}
		subject := c.Bench + " by " + mode.Title
		if setting := describe(&group[0], apart); setting != "" {
			subject += " (" + setting + ")"
		}
		sentences = append(sentences, subject+": "+c.verdict(outcomes, mode)+".")
	}
	return sentences
}

// stretch is a range of neighbouring sizes over which the same modes lead.
type stretch struct {
	leaders  []string
	outcomes []outcome
}

// likenesses say which neighbours may share a stretch, from the most exact
// account to the shortest.
var likenesses = []func(a, b outcome) bool{
	func(a, b outcome) bool { return a.clear() == b.clear() && a.decided() == b.decided() },
	func(a, b outcome) bool { return a.decided() == b.decided() },
	func(_, _ outcome) bool { return true },
}

func (c *Chart) verdict(outcomes []outcome, mode *Column) string {
	var found []stretch
	for _, alike := range likenesses {
		if found = stretches(outcomes, mode, alike); len(found) <= maxStretches {
			break
		}
	}
	if len(found) > maxStretches {
		return mostFrequentLeader(outcomes, mode)
	}
	clauses := make([]string, len(found))
	for i, s := range found {
		clauses[i] = s.claim() + c.extent(s, i == 0, i == len(found)-1) + s.margins()
	}
	return strings.Join(clauses, "; ")
}

func (o outcome) leaderNames(mode *Column) []string {
	var names []string
	for _, r := range slices.SortedFunc(slices.Values(o.leaders), func(a, b Record) int { return mode.compare(&a, &b) }) {
		names = append(names, cmp.Or(mode.Label(&r), "none"))
	}
	return names
}

// stretches merges neighbours that are alike while some mode leads in all of them.
func stretches(outcomes []outcome, mode *Column, alike func(a, b outcome) bool) []stretch {
	var found []stretch
	for i, o := range outcomes {
		names := o.leaderNames(mode)
		if i > 0 && alike(outcomes[i-1], o) {
			last := &found[len(found)-1]
			if common := filter(last.leaders, func(name string) bool { return slices.Contains(names, name) }); len(common) > 0 {
				last.leaders, last.outcomes = common, append(last.outcomes, o)
				continue
			}
		}
		found = append(found, stretch{names, []outcome{o}})
	}
	return found
}

func (s stretch) claim() string {
	switch {
	case !slices.ContainsFunc(s.outcomes, outcome.decided):
		return "a tie"
	case len(s.leaders) > 1:
		return joinWords(s.leaders) + " tie for first"
	case slices.ContainsFunc(s.outcomes, func(o outcome) bool { return !o.clear() }):
		return s.leaders[0] + " wins or ties"
	}
	return s.leaders[0] + " wins"
}

func (c *Chart) extent(s stretch, first, last bool) string {
	if c.X == nil {
		return ""
	}
	from, to := c.X.Label(&s.outcomes[0].leaders[0]), c.X.Label(&s.outcomes[len(s.outcomes)-1].leaders[0])
	switch {
	case from == to:
		return " at " + c.X.phraseOf(from)
	case first && last:
		return " throughout"
	case first:
		return " up to " + c.X.phraseOf(to)
	case last:
		return " from " + c.X.phraseOf(from)
	}
	return " from " + c.X.phraseOf(from+" to "+to)
}

// margins says how far the next mode is behind, where the stretch's leaders are alone in front.
func (s stretch) margins() string {
	var ratios []float64
	for _, o := range s.outcomes {
		if len(o.leaders) == len(s.leaders) && o.decided() {
			ratios = append(ratios, o.margin())
		}
	}
	if len(ratios) == 0 {
		return ""
	}
	least, most := formatRatio(slices.Min(ratios)), formatRatio(slices.Max(ratios))
	if len(ratios) < len(s.outcomes) {
		most = "up to " + most
	} else if least != most {
		most = least + " to " + most
	}
	if len(s.leaders) > 1 {
		return " (" + most + " ahead of the rest)"
	}
	return " (by " + most + ")"
}

func mostFrequentLeader(outcomes []outcome, mode *Column) string {
	counts := map[string]int{}
	best := ""
	for _, o := range outcomes {
		for _, name := range o.leaderNames(mode) {
			if counts[name]++; counts[name] > counts[best] {
				best = name
			}
		}
	}
	return fmt.Sprintf("no steady winner; %s wins or ties at %d of %d points", best, counts[best], len(outcomes))
}
