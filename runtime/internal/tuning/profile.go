package tuning

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gobench/gobench/runtime/internal/plan"
)

// Profile is what tuning has found on a machine. Its zero value changes nothing.
type Profile struct {
	// Machine is the key of the machine that the profile was made on.
	Machine string
	// EagerLimit is the longest message, in bytes, that is sent without waiting
	// for its receive, and SingleCopyFrom the shortest that is copied directly
	// between processes. Zero keeps the default.
	EagerLimit, SingleCopyFrom int
	// Rules come before the built-in ones. The first that covers a call, and
	// whose algorithm can serve it, decides.
	Rules []Rule
}

const (
	magic   = "gobench-profile"
	version = 1
	// lastLine tells a whole file from one that was cut short.
	lastLine = "end"
)

// Format returns the profile as the text of a file, or an error if Parse would
// not accept that text.
func (p *Profile) Format() ([]byte, error) {
	if _, err := NewTable(p); err != nil {
		return nil, err
	}
	if p.Machine != Key(p.Machine) {
		return nil, fmt.Errorf("%q is not a machine key", p.Machine)
	}
	if p.EagerLimit < 0 || p.SingleCopyFrom < 0 {
		return nil, errors.New("a threshold is negative")
	}
	var text bytes.Buffer
	fmt.Fprintln(&text, magic, version)
	if p.Machine != "" {
		fmt.Fprintln(&text, "machine", p.Machine)
	}
	if p.EagerLimit > 0 {
		fmt.Fprintln(&text, "eager-limit", formatSize(p.EagerLimit))
	}
	if p.SingleCopyFrom > 0 {
		fmt.Fprintln(&text, "single-copy-from", formatSize(p.SingleCopyFrom))
	}
	fmt.Fprintln(&text, "\n# The first rule that covers a call decides. Other calls get the built-in rules.")
	for _, rule := range p.Rules {
		fmt.Fprintln(&text, rule)
	}
	fmt.Fprintln(&text, lastLine)
	return text.Bytes(), nil
}

var plainText = strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n")

// Parse reads the text of a profile. An error starts with name and the line.
func Parse(name string, text []byte) (*Profile, error) {
	var r reader
	number := 0
	for line := range strings.Lines(plainText.Replace(string(text))) {
		number++
		line, _, _ = strings.Cut(line, "#")
		if words := strings.Fields(strings.ToLower(line)); len(words) > 0 {
			if err := r.line(words); err != nil {
				return nil, fmt.Errorf("%s:%d: %w", name, number, err)
			}
		}
	}
	switch {
	case !r.started:
		return nil, fmt.Errorf("%s:1: the profile is empty", name)
	case !r.ended:
		return nil, fmt.Errorf("%s:%d: the profile is cut short: its last line must be %q", name, number, lastLine)
	}
	return &r.Profile, nil
}

type reader struct {
	Profile
	started, ended bool
	settings       []string // those seen so far
}

func (r *reader) line(words []string) error {
	switch {
	case !r.started:
		r.started = true
		return checkHeading(words)
	case r.ended:
		return fmt.Errorf("there is text after the line %q", lastLine)
	case len(words) == 1 && words[0] == lastLine:
		r.ended = true
		return nil
	case words[0] == "machine" || words[0] == "eager-limit" || words[0] == "single-copy-from":
		return r.setting(words[0], words[1:])
	}
	rule, err := parseRule(words)
	r.Rules = append(r.Rules, rule)
	return err
}

func checkHeading(words []string) error {
	if len(words) != 2 || words[0] != magic {
		return fmt.Errorf("not a profile: it must be UTF-8 text that starts with \"%s %d\"", magic, version)
	}
	if words[1] != strconv.Itoa(version) {
		return fmt.Errorf("the profile has version %q, and this program reads version %d", words[1], version)
	}
	return nil
}

func (r *reader) setting(name string, values []string) (err error) {
	if len(values) != 1 {
		return fmt.Errorf("%s takes one value", name)
	}
	if slices.Contains(r.settings, name) {
		return fmt.Errorf("%s is set twice", name)
	}
	r.settings = append(r.settings, name)
	switch name {
	case "machine":
		r.Machine = Key(values[0])
	case "eager-limit":
		r.EagerLimit, err = parseSize(values[0])
	default:
		r.SingleCopyFrom, err = parseSize(values[0])
	}
	return err
}

func parseRule(words []string) (Rule, error) {
	rule := Rule{Collective: words[0]}
	var seen []string
	for _, word := range words[1:] {
		name, value, _ := strings.Cut(word, "=")
		if value == "" {
			return rule, fmt.Errorf("%q in the rule for %q is not NAME=VALUE, without spaces", word, rule.Collective)
		}
		if slices.Contains(seen, name) {
			return rule, fmt.Errorf("%s is set twice", name)
		}
		seen = append(seen, name)
		if err := rule.set(name, value); err != nil {
			return rule, fmt.Errorf("%q: %w", word, err)
		}
	}
	_, err := rule.resolve()
	return rule, err
}

func (r *Rule) set(name, value string) (err error) {
	switch name {
	case "ranks":
		r.Ranks, err = parseRange(value, parseCount)
	case "bytes":
		r.Bytes, err = parseRange(value, parseSize)
	case "cores":
		i := slices.Index(coresNames, value)
		if i < 0 {
			return errors.New("cores is any, own or shared")
		}
		r.Cores = Cores(i)
	case "transport":
		if value != "any" {
			r.Transport = plan.Transport(value)
		}
	case "algorithm":
		r.Algorithm = value
	case "segment":
		r.Segment, err = parseSize(value)
	case "radix":
		r.Radix, err = parseCount(value)
	default:
		err = errors.New("a rule takes ranks, bytes, cores, transport, algorithm, segment and radix")
	}
	return err
}
