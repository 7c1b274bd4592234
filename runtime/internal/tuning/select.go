// Package tuning chooses a collective's algorithm. The choice is data: ordered
// rules, from a profile and then from a built-in table, over facts that all
// ranks of a call share, so that all choose alike without a word between them.
package tuning

import (
	"fmt"
	"strings"

	"github.com/gobench/gobench/runtime/internal/plan"
)

// Facts is all that the choice of an algorithm may depend on.
type Facts struct {
	Collective plan.Collective
	Ranks      int
	// Bytes is the whole vector in Bcast, Reduce, Allreduce and the scans, and
	// elsewhere the mean block; 0 where ranks do not share a size.
	Bytes int
	// Commutative is also true where there is no operation.
	Commutative bool
	// Crowded says that ranks outnumber cores, on some host.
	Crowded bool
	// Blocking is false for the non-blocking and persistent forms.
	Blocking bool
	// Transport says how the ranks lie on hosts.
	Transport plan.Transport
}

func (f Facts) obstacle(a *plan.Algorithm) string {
	return a.Obstacle(f.Commutative, f.Blocking, f.Transport)
}

// Choice is an algorithm with its parameters.
type Choice struct {
	Algorithm *plan.Algorithm
	// Segment is in bytes. Zero leaves the vector whole, and the radix at its default.
	Segment, Radix int
}

func newChoice(algorithm *plan.Algorithm, segment, radix int) Choice {
	if segment == 0 && algorithm.Pipelined {
		segment = pipelineSegment
	}
	return Choice{algorithm, segment, radix}
}

// Table is a profile laid over the built-in rules. It is immutable.
type Table struct {
	rules [plan.Collectives][]candidate
}

type candidate struct {
	Rule
	algorithm *plan.Algorithm
	builtIn   bool
}

// NewTable checks a profile's rules and puts them ahead of the built-in ones.
func NewTable(p *Profile) (*Table, error) {
	t := new(Table)
	for i, rule := range append(p.Rules[:len(p.Rules):len(p.Rules)], builtIn...) {
		algorithm, err := rule.resolve()
		if err != nil {
			return nil, fmt.Errorf("rule %d: %w", i+1, err)
		}
		rules := &t.rules[algorithm.Collective]
		*rules = append(*rules, candidate{rule, algorithm, i >= len(p.Rules)})
	}
	return t, nil
}

// Select returns the choice of the first rule that covers the facts and whose
// algorithm can serve them.
func (t *Table) Select(f Facts) Choice {
	rules := t.rules[f.Collective]
	for i := range rules {
		if c := &rules[i]; c.covers(f) && f.obstacle(c.algorithm) == "" {
			return newChoice(c.algorithm, c.Segment, c.Radix)
		}
	}
	panic("tuning: the built-in rules leave out a case of " + f.Collective.String())
}

// Explain says in words why Select chooses as it does.
func (t *Table) Explain(f Facts) string {
	var passedOver strings.Builder
	for _, c := range t.rules[f.Collective] {
		if !c.covers(f) {
			continue
		}
		rule := fmt.Sprintf("the profile's rule %q", c.Rule)
		if c.builtIn {
			rule = fmt.Sprintf("the built-in rule %q", c.Rule)
		}
		obstacle := f.obstacle(c.algorithm)
		if obstacle == "" {
			return fmt.Sprintf("%s is the first to cover %s%s", rule, f.describe(), &passedOver)
		}
		fmt.Fprintf(&passedOver, "; %s is passed over because %s", rule, obstacle)
	}
	return ""
}

func (f Facts) describe() string {
	text := fmt.Sprintf("%d ranks with a core each", f.Ranks)
	if f.Crowded {
		text = fmt.Sprintf("%d ranks that share cores", f.Ranks)
	}
	switch f.Transport {
	case plan.TCP:
		text += ", each on its own host (tcp)"
	case plan.Mixed:
		text += ", in groups on several hosts (mixed)"
	}
	if f.Collective != plan.Barrier && f.Collective.SharesSize() {
		text += fmt.Sprintf(" and %d bytes", f.Bytes)
	}
	return text
}

// Wish is what a caller asks for in place of the table's choice. Zero fields
// leave the matter to the table.
type Wish struct {
	Algorithm      string
	Segment, Radix int
}

// Grant returns the choice for a call that comes with a wish, or an error if
// the wish cannot be met exactly.
func (t *Table) Grant(f Facts, w Wish) (Choice, error) {
	choice := t.Select(f)
	if w.Algorithm != "" {
		algorithm, err := f.Collective.Find(w.Algorithm)
		if err != nil {
			return Choice{}, err
		}
		if obstacle := f.obstacle(algorithm); obstacle != "" {
			return Choice{}, fmt.Errorf("algorithm %s cannot apply: %s", algorithm.Name, obstacle)
		}
		// A forced algorithm takes nothing from the rules, so it does not vary with the profile.
		choice = newChoice(algorithm, 0, 0)
	}
	if w.Segment != 0 {
		choice.Segment = w.Segment
	}
	if w.Radix != 0 {
		choice.Radix = w.Radix
	}
	return choice, choice.check()
}

func (c Choice) check() error {
	switch a := c.Algorithm; {
	case c.Segment < 0:
		return fmt.Errorf("the segment size %d is negative", c.Segment)
	case c.Segment > 0 && !a.Segmented():
		return fmt.Errorf("%v algorithm %s takes no segment size", a.Collective, a.Name)
	case c.Radix < 0 || c.Radix == 1:
		return fmt.Errorf("the radix %d is below 2", c.Radix)
	case c.Radix > 0 && !a.HasRadix:
		return fmt.Errorf("%v algorithm %s takes no radix", a.Collective, a.Name)
	}
	return nil
}
