package results

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
)

// maxStretches is how many ranges of sizes one sentence names.
const maxStretches = 3

// contest is the outcome among the values of one mode axis, in one row of a table.
type contest struct {
	outcome
	mode *Column
	row  int
}

func (c contest) names(records []Record) []string {
	var names []string
	for _, r := range slices.SortedFunc(slices.Values(records), func(a, b Record) int { return c.mode.compare(&a, &b) }) {
		names = append(names, cmp.Or(c.mode.Label(&r), "none"))
	}
	return names
}

// claim says what happened in this row alone.
func (c contest) claim() string {
	switch {
	case c.noisy():
		return "too noisy to tell"
	case len(c.others) == 0:
		return "a tie"
	case len(c.leaders) > 1:
		return joinWords(c.names(c.leaders)) + " tie for first"
	}
	return c.names(c.leaders)[0] + " wins"
}

// stretch is a range of neighbouring rows that one clause describes.
type stretch []contest

// always names the modes that pick selects in every row.
func (s stretch) always(pick func(outcome) []Record) []string {
	names := s[0].names(pick(s[0].outcome))
	for _, c := range s[1:] {
		here := c.names(pick(c.outcome))
		names = filter(names, func(name string) bool { return slices.Contains(here, name) })
	}
	return names
}

func leading(o outcome) []Record { return o.leaders }

func beaten(o outcome) []Record {
	return filter(o.others, func(r Record) bool { return slower(&r, tieRatio, &o.leaders[0]) })
}

// uniform reports whether the same happened in every row.
func (s stretch) uniform() bool {
	first := s[0].claim()
	return !slices.ContainsFunc(s[1:], func(c contest) bool { return c.claim() != first })
}

// led reports whether the same happened in every row, or some mode wins or ties in all.
func (s stretch) led() bool {
	return s.uniform() || !slices.ContainsFunc(s, contest.noisy) && len(s.always(leading)) > 0
}

// account describes the contests among a table's rows, as exactly as a few clauses allow.
func (c *Chart) account(contests []contest, rows int) string {
	for _, holds := range []func(stretch) bool{stretch.uniform, stretch.led} {
		if found := stretches(contests, holds); found != nil {
			clauses := make([]string, len(found))
			for i, s := range found {
				clauses[i] = s.clause(c.extent(s, rows))
			}
			return strings.Join(clauses, "; ")
		}
	}
	return score(contests)
}

// stretches merges neighbours for as long as the condition holds. It returns nil for too many.
func stretches(contests []contest, holds func(stretch) bool) (found []stretch) {
	for len(contests) > 0 {
		if len(found) == maxStretches {
			return nil
		}
		// What holds of a stretch holds of its beginning, and of any single row.
		n := sort.Search(len(contests), func(i int) bool { return contests[i].row != contests[0].row+i || !holds(contests[:i+1]) })
		found, contests = append(found, contests[:n]), contests[n:]
	}
	return found
}

func (s stretch) clause(extent string) string {
	if !s.uniform() {
		leaders := s.always(leading)
		if len(leaders) > 1 {
			return joinWords(leaders) + " tie for first" + extent
		}
		return leaders[0] + " wins or ties" + extent
	}
	clause := s[0].claim() + extent
	if !s[0].noisy() {
		return clause + s.margins()
	}
	switch losers := s.always(beaten); len(losers) {
	case 0:
		return clause
	case 1:
		return clause + ", though " + losers[0] + " is clearly behind"
	default:
		return clause + ", though " + joinWords(losers) + " are clearly behind"
	}
}

func (c *Chart) extent(s stretch, rows int) string {
	if c.X == nil {
		return ""
	}
	first, last := s[0], s[len(s)-1]
	from, to := c.X.Label(&first.leaders[0]), c.X.Label(&last.leaders[0])
	switch {
	case len(s) == 1:
		return " at " + c.X.phraseOf(from)
	case len(s) == rows:
		return " throughout"
	case first.row == 0:
		return " up to " + c.X.phraseOf(to)
	case last.row == rows-1:
		return " from " + c.X.phraseOf(from)
	}
	return " from " + c.X.phraseOf(from+" to "+to)
}

// margins says how far all the leaders of a uniform stretch are ahead, if that is worth saying.
func (s stretch) margins() string {
	var ratios []float64
	for _, c := range s {
		if len(c.others) == 0 || c.margin() <= tieRatio {
			return ""
		}
		ratios = append(ratios, c.margin())
	}
	span := formatRatio(slices.Min(ratios))
	if most := formatRatio(slices.Max(ratios)); most != span {
		span += " to " + most
	}
	if len(s[0].leaders) > 1 {
		return " (" + span + " ahead of the rest)"
	}
	return " (by " + span + ")"
}

// score counts the outcomes where they change too often to list, the most frequent first.
func score(contests []contest) string {
	kind := func(c *contest) string {
		switch {
		case c.noisy():
			return "it is too noisy to tell"
		case c.clear():
			return c.claim()
		}
		return "the fastest tie"
	}
	groups := partition(contests, kind)
	slices.SortStableFunc(groups, func(a, b []contest) int { return cmp.Compare(len(b), len(a)) })
	var counts []string
	for _, group := range groups {
		counts = append(counts, fmt.Sprintf("%s at %d", kind(&group[0]), len(group)))
	}
	return fmt.Sprintf("of %d points, %s", len(contests), joinWords(counts))
}
