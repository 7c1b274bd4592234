package tuning

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/gobench/gobench/runtime/internal/plan"
)

// Range is the whole numbers from Min to Max, both included. A Max of zero means
// no upper limit, so the zero Range holds everything.
type Range struct{ Min, Max int }

func (r Range) last() int {
	if r.Max == 0 {
		return math.MaxInt
	}
	return r.Max
}

func (r Range) has(n int) bool { return r.Min <= n && n <= r.last() }

func (r Range) valid() bool { return 0 <= r.Min && r.Min <= r.last() }

// Cores is a rule's condition on how many cores the ranks have.
type Cores uint8

// The conditions on cores.
const (
	AnyCores    Cores = iota
	OwnCores          // every rank has a core
	SharedCores       // ranks outnumber cores
)

var coresNames = []string{"any", "own", "shared"}

// Rule names the algorithm for the calls of a collective that it covers.
type Rule struct {
	Collective   string
	Ranks, Bytes Range
	Cores        Cores
	// Transport is empty to cover every one.
	Transport plan.Transport

	Algorithm string
	// Segment, in bytes, and Radix are zero for the algorithm's default.
	Segment, Radix int
}

func (r *Rule) covers(f Facts) bool {
	return r.Bytes.has(f.Bytes) && r.Ranks.has(f.Ranks) && (r.Transport == "" || r.Transport == f.Transport) &&
		(r.Cores == AnyCores || (r.Cores == SharedCores) == f.Crowded)
}

// resolve checks the rule and returns its algorithm.
func (r *Rule) resolve() (*plan.Algorithm, error) {
	collective, err := plan.ParseCollective(r.Collective)
	switch {
	case err != nil:
		return nil, err
	case r.Algorithm == "":
		return nil, errors.New("the rule has no algorithm=NAME")
	case !r.Ranks.valid() || !r.Bytes.valid():
		return nil, errors.New("a range is negative, or ends before it starts")
	case r.Cores > SharedCores:
		return nil, fmt.Errorf("%d is not a condition on cores", r.Cores)
	case r.Transport != "" && !r.Transport.Known():
		return nil, fmt.Errorf("the transport is any, shm, tcp or mixed, not %q", r.Transport)
	case r.Bytes != Range{} && !collective.SharesSize():
		return nil, fmt.Errorf("a rule for %v cannot depend on bytes, which differ between ranks", collective)
	}
	algorithm, err := collective.Find(r.Algorithm)
	if err != nil {
		return nil, err
	}
	return algorithm, Choice{algorithm, r.Segment, r.Radix}.check()
}

// String returns the rule as a line of a profile.
func (r Rule) String() string {
	text := r.Collective
	if r.Ranks != (Range{}) {
		text += " ranks=" + r.Ranks.format(strconv.Itoa)
	}
	if r.Bytes != (Range{}) {
		text += " bytes=" + r.Bytes.format(formatSize)
	}
	if r.Cores == OwnCores || r.Cores == SharedCores {
		text += " cores=" + coresNames[r.Cores]
	}
	if r.Transport != "" {
		text += " transport=" + string(r.Transport)
	}
	text += " algorithm=" + r.Algorithm
	if r.Segment != 0 {
		text += " segment=" + formatSize(r.Segment)
	}
	if r.Radix != 0 {
		text += " radix=" + strconv.Itoa(r.Radix)
	}
	return text
}

func (r Range) format(number func(int) string) string {
	switch r.Max {
	case 0:
		return number(r.Min) + "-"
	case r.Min:
		return number(r.Min)
	}
	return number(r.Min) + "-" + number(r.Max)
}

// parseRange reads "4", "2-8" or "16-".
func parseRange(text string, number func(string) (int, error)) (r Range, err error) {
	first, last, isRange := strings.Cut(text, "-")
	if r.Min, err = number(first); err != nil || (isRange && last == "") {
		return r, err
	}
	if !isRange {
		last = first
	}
	if r.Max, err = number(last); err == nil && r.Max == 0 {
		err = errors.New("a range cannot end at 0")
	}
	return r, err
}

var units = []struct {
	name  string
	bytes int
}{{"GiB", 1 << 30}, {"MiB", 1 << 20}, {"KiB", 1 << 10}, {"B", 1}}

func formatSize(bytes int) string {
	for _, unit := range units {
		if bytes != 0 && unit.bytes > 1 && bytes%unit.bytes == 0 {
			return strconv.Itoa(bytes/unit.bytes) + unit.name
		}
	}
	return strconv.Itoa(bytes)
}

// parseSize reads a size in lower case.
func parseSize(text string) (int, error) {
	digits, scale := text, 1
	for _, unit := range units {
		if rest, ok := strings.CutSuffix(text, strings.ToLower(unit.name)); ok {
			digits, scale = rest, unit.bytes
			break
		}
	}
	n, err := parseCount(digits)
	if err != nil || n > math.MaxInt/scale {
		return 0, fmt.Errorf("%q is not a size such as 4096, 64KiB or 2MiB", text)
	}
	return n * scale, nil
}

func parseCount(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 {
		return 0, fmt.Errorf("%q is not a whole number", text)
	}
	return n, nil
}
