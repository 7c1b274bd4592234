package harness

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mitchellh/go-wordwrap"

	"github.com/gobench/gobench/results"
)

// All stands for every name in a list of suites, benches or an axis's values.
const All = "all"

// Axis is a flag whose values multiply a bench's points.
// Benches may give the same flag different names and defaults.
type Axis struct {
	Flag    string
	Usage   string
	Names   []string // the valid values; nil if Set decides
	Default []string
	Bare    string // the value of the flag when it is given without one
	// HostDefault, if set, replaces Default with values that depend on this host.
	HostDefault func() []string
	Set         func(p *results.Point, value string) error
}

// Choice makes an axis over names, of which the first is the default.
func Choice(flag, usage string, field func(*results.Point) *string, names ...string) Axis {
	return Axis{Flag: flag, Usage: usage, Names: names, Default: names[:1],
		Set: func(p *results.Point, value string) error {
			*field(p) = value
			return nil
		}}
}

// Count makes an axis over whole numbers from 1 to most, with 1 as the default.
func Count(flag, usage string, field func(*results.Point) *int, most int) Axis {
	return Axis{Flag: flag, Usage: usage, Default: []string{"1"},
		Set: func(p *results.Point, value string) (err error) {
			*field(p), err = parseCount(value, most)
			return err
		}}
}

// Defaulting returns the axis with other default values.
func (a Axis) Defaulting(values ...string) Axis {
	a.Default = values
	return a
}

// The kinds of buffer.
const (
	heapBuffers   = "heap"
	sharedBuffers = "shared"
)

// Buffers is the axis that chooses where [Buffer] gets its memory.
var Buffers = Choice("buffers", "whether buffers come from make or from mpi.Alloc",
	func(p *results.Point) *string { return &p.Buffers }, heapBuffers, sharedBuffers)

// Axes returns one axis for each flag, with the names that any bench gives it.
func (c Catalog) Axes() []Axis {
	var axes []Axis
	for _, suite := range c {
		for _, bench := range suite.Benches {
			for _, axis := range bench.Axes {
				if at := slices.IndexFunc(axes, func(a Axis) bool { return a.Flag == axis.Flag }); at >= 0 {
					axes[at].Names = distinct(slices.Concat(axes[at].Names, axis.Names))
				} else {
					axes = append(axes, axis)
				}
			}
		}
	}
	return axes
}

// values returns those of the asked values that this axis has, or its defaults.
func (a Axis) values(asked []string) []string {
	switch {
	case asked == nil && a.HostDefault != nil:
		return a.HostDefault()
	case asked == nil:
		return a.Default
	case a.Names == nil:
		return asked
	case slices.Contains(asked, All):
		return a.Names
	}
	return slices.DeleteFunc(slices.Clone(asked), func(v string) bool { return !slices.Contains(a.Names, v) })
}

func parseCount(text string, most int) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > most {
		return 0, fmt.Errorf("%q is not a whole number from 1 to %d", text, most)
	}
	return n, nil
}

// checkNames refuses the first of the asked names that is neither valid nor All.
func checkNames(flag string, asked, valid []string) error {
	for _, name := range asked {
		if name != All && !slices.Contains(valid, name) {
			return fmt.Errorf("--%s: there is no %q; %s", flag, name, ChooseFrom(valid))
		}
	}
	return nil
}

// ChooseFrom offers valid names in an error. A long list gets lines of its own.
func ChooseFrom(valid []string) string {
	const lineWidth = 76
	list := wordwrap.WrapString(strings.Join(distinct(valid), ", "), lineWidth)
	if strings.Contains(list, "\n") {
		return strings.ReplaceAll("choose from\n"+list, "\n", "\n  ")
	}
	return "choose from " + list
}

// distinct keeps the first of each value.
func distinct[T comparable](values []T) []T {
	seen := make(map[T]bool, len(values))
	return slices.DeleteFunc(slices.Clone(values), func(v T) bool {
		repeated := seen[v]
		seen[v] = true
		return repeated
	})
}
