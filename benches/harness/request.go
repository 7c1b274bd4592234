package harness

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/launch"
)

// Limits on a request.
const (
	defaultRanks = 2
	maxPoints    = 100_000
)

// Request selects points in the words of the command line.
// A nil list stands for the defaults.
type Request struct {
	Suites, Benches []string
	Sizes, Ranks    []string
	Axes            map[string][]string // by flag
	Options         map[string]string   // by flag
	FewSizes        bool                // thin each default sweep to its ends and its middle
}

// selected is a bench that a request asks for.
type selected struct {
	*Bench
	suite *Suite
	named bool // in the request
}

// Points lists the points that the request selects, each once.
// Whatever the request names must lead to a point, or it is an error.
func (c Catalog) Points(request Request) ([]results.Point, error) {
	benches, err := c.selectBenches(request)
	if err != nil {
		return nil, err
	}
	sizes, err := ParseSizes(request.Sizes)
	if err != nil {
		return nil, fmt.Errorf("--sizes: %w", err)
	}
	if err := checkFlags(request, benches, sizes); err != nil {
		return nil, err
	}
	var points []results.Point
	for _, bench := range benches {
		own, err := bench.points(request, sizes)
		if err != nil {
			return nil, err
		}
		if len(own) == 0 && bench.named {
			return nil, bench.noPoints()
		}
		if points = append(points, own...); len(points) > maxPoints {
			return nil, errTooManyPoints
		}
	}
	if len(points) == 0 {
		return nil, benches[0].noPoints()
	}
	return points, nil
}

var errTooManyPoints = fmt.Errorf("that is more than %d points: shorten a list", maxPoints)

func (c Catalog) selectBenches(request Request) ([]selected, error) {
	var suiteNames, benchNames []string
	var benches []selected
	for _, suite := range c {
		suiteNames = append(suiteNames, suite.Name)
		if request.Suites != nil && !includes(request.Suites, suite.Name) {
			continue
		}
		for i := range suite.Benches {
			bench := &suite.Benches[i]
			benchNames = append(benchNames, bench.Name)
			named := slices.Contains(request.Benches, bench.Name)
			if named || slices.Contains(request.Benches, All) || request.Benches == nil && !bench.OnRequest {
				benches = append(benches, selected{bench, suite, named})
			}
		}
	}
	if err := checkNames("suite", request.Suites, suiteNames); err != nil {
		return nil, err
	}
	if err := checkNames("bench", request.Benches, benchNames); err != nil {
		return nil, err
	}
	if len(benches) == 0 {
		return nil, fmt.Errorf("no benchmark is selected; the suites are %s", strings.Join(suiteNames, ", "))
	}
	return benches, nil
}

func includes(asked []string, name string) bool {
	return slices.Contains(asked, name) || slices.Contains(asked, All)
}

// checkFlags refuses flags and values that none of the benches has a use for.
func checkFlags(request Request, benches []selected, sizes []int) error {
	valid := map[string][]string{} // by flag
	sized := sizes == nil
	for _, bench := range benches {
		for _, axis := range bench.Axes {
			valid[axis.Flag] = append(valid[axis.Flag], axis.Names...)
		}
		for _, option := range bench.suite.Options {
			valid[option.Flag] = nil
		}
		sized = sized || !bench.FixedSize || slices.Contains(sizes, bench.Sizes[0])
	}
	if !sized {
		return fmt.Errorf("--sizes applies to none of the selected benchmarks: the size of %s is always %d",
			benches[0].Name, benches[0].Sizes[0])
	}
	for _, flag := range slices.Concat(slices.Sorted(maps.Keys(request.Axes)), slices.Sorted(maps.Keys(request.Options))) {
		names, applies := valid[flag]
		if !applies {
			return fmt.Errorf("--%s applies to none of the selected benchmarks; \"gobench list\" shows which take it", flag)
		}
		if names == nil {
			continue
		}
		if err := checkNames(flag, request.Axes[flag], names); err != nil {
			return err
		}
	}
	return nil
}

func (s selected) points(request Request, sizes []int) ([]results.Point, error) {
	var points []results.Point
	for _, size := range s.sizes(sizes, request.FewSizes) {
		points = append(points, results.Point{Suite: s.suite.Name, Bench: s.Name, Buffers: heapBuffers, Ranks: defaultRanks, Bytes: size})
	}
	var err error
	if s.WholeHost {
		for i := range points {
			points[i].Ranks = 1
		}
	} else if request.Ranks != nil {
		ranks := Count("np", "", func(p *results.Point) *int { return &p.Ranks }, launch.MaxRanks)
		if points, err = multiply(points, ranks, request.Ranks); err != nil {
			return nil, err
		}
	}
	for _, axis := range s.Axes {
		if points, err = multiply(points, axis, request.Axes[axis.Flag]); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(distinct(points), func(p results.Point) bool {
		return p.Ranks < s.MinRanks || s.Skip != nil && s.Skip(p)
	}), nil
}

func (s selected) sizes(asked []int, few bool) []int {
	sweep := s.Sizes
	if s.HostSizes != nil {
		sweep = s.HostSizes()
	}
	switch {
	case asked != nil && !s.FixedSize:
		rounded := make([]int, len(asked))
		for i, size := range asked {
			rounded[i] = size - size%max(1, s.Element)
		}
		return rounded
	case few:
		return []int{sweep[0], sweep[len(sweep)/2], sweep[len(sweep)-1]}
	}
	return sweep
}

// multiply returns each point with each value of the axis.
func multiply(points []results.Point, axis Axis, asked []string) ([]results.Point, error) {
	values := axis.values(asked)
	if len(points)*len(values) > maxPoints {
		return nil, errTooManyPoints
	}
	var product []results.Point
	for _, value := range values {
		for _, p := range points {
			if err := axis.Set(&p, value); err != nil {
				return nil, fmt.Errorf("--%s: %w", axis.Flag, err)
			}
			product = append(product, p)
		}
	}
	return product, nil
}

func (s selected) noPoints() error {
	needs := ""
	if s.MinRanks > 1 {
		needs = fmt.Sprintf(", and needs %d ranks or more", s.MinRanks)
	}
	return fmt.Errorf("%s cannot run with these flags: it is %q%s", s.Name, s.Doc, needs)
}
