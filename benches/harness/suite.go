package harness

import (
	"fmt"
	"slices"

	"github.com/gobench/gobench/results"
)

// Catalog is the suites that one binary offers.
type Catalog []*Suite

// Suite is a named group of benchmarks.
type Suite struct {
	Name    string
	Doc     string
	Benches []Bench
	Options []Option
	// Obstacle, if set, says why a point cannot be measured here with these
	// options. A [Session] leaves such points out, with a warning.
	Obstacle func(p results.Point, options map[string]string) error
	// Prepare, if set, runs in the parent before the first launch, with the
	// suite's points. It may refuse them, and may change the options that ranks
	// will see. Its cleanup runs after the last launch, even an interrupted one.
	Prepare func(points []results.Point, options map[string]string) (cleanup func() error, err error)
}

// Option is a flag that ranks read with [B.Option] and that is no part of a point.
type Option struct {
	Flag, Usage, Default string
}

// Bench describes one benchmark.
type Bench struct {
	Name string
	Doc  string
	Run  func(b *B)

	Axes      []Axis
	Sizes     []int // the default sweep
	FixedSize bool  // Sizes holds the only size there is
	Element   int   // sizes round down to a multiple of this
	MinRanks  int
	// HostSizes, if set, replaces Sizes with a sweep that depends on this host.
	HostSizes func() []int
	// Memory is the bytes of buffers that all ranks need together.
	// Without it, each rank is taken to hold two buffers of the point's size.
	Memory func(p results.Point) float64
	// Skip, if set, leaves out the points that cannot apply. It is asked before their
	// Transport is known, and by a [Session] again with it.
	Skip func(p results.Point) bool
	// Shares, if set, tells the points that need memory which all ranks share.
	Shares func(p results.Point) bool

	OnRequest bool // runs only when named
	Slow      bool // steps are long, so it takes a fifth of the samples, and at least 3
	WholeJob  bool // a sample is a job that starts, meets and finishes; Run is not used
	// WholeHost is for a bench that measures this host with threads of its own. It runs
	// in one local rank that may use every CPU, and has neither a transport nor floors.
	WholeHost bool
}

const formFlag = "form"

// Form is one of several ways to do a bench's job. Results set them against each other.
type Form struct {
	Name string
	Run  func(b *B)
}

// WithForms returns the bench with a --form axis, which chooses what it runs.
func (bench Bench) WithForms(forms ...Form) Bench {
	var names []string
	for _, form := range forms {
		names = append(names, form.Name)
	}
	axis := Choice(formFlag, "the way to do the benchmark's job", func(p *results.Point) *string { return &p.Form }, names...)
	bench.Axes = append([]Axis{axis.Defaulting(names...)}, bench.Axes...)
	bench.Run = func(b *B) { forms[slices.Index(names, b.Form)].Run(b) }
	return bench
}

// find returns the bench that measures a point.
func (c Catalog) find(p results.Point) (*Bench, error) {
	for _, suite := range c {
		at := slices.IndexFunc(suite.Benches, func(b Bench) bool { return b.Name == p.Bench })
		if suite.Name == p.Suite && at >= 0 {
			return &suite.Benches[at], nil
		}
	}
	return nil, fmt.Errorf("there is no benchmark %q in a suite %q", p.Bench, p.Suite)
}

func (bench Bench) memory(p results.Point) float64 {
	if bench.Memory != nil {
		return bench.Memory(p)
	}
	return 2 * float64(p.Ranks) * float64(p.Bytes)
}

func (bench Bench) samples(wanted int) int {
	if bench.Slow {
		return max(fewestSamples, wanted/5)
	}
	return wanted
}

// Doubling returns the sizes from first to last, each twice the one before.
func Doubling(first, last int) []int {
	var sizes []int
	for size := first; size <= last; size = max(1, 2*size) {
		sizes = append(sizes, size)
	}
	return sizes
}

// Options returns the options of all suites.
func (c Catalog) Options() []Option {
	var options []Option
	for _, suite := range c {
		options = append(options, suite.Options...)
	}
	return distinct(options)
}
