// Package osu lets gobench stand in for the programs of the OSU Micro-Benchmarks.
// It turns their flags into points of the ordinary benches, and prints the
// measurements in their layout. It has no loops of its own.
package osu

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/results"
)

// Prefix begins the name of every program.
const Prefix = "osu_"

// Command is one program with its command line.
type Command struct {
	program results.OSUProgram
	flags
	ranks int
}

// Find returns the program of that name.
func Find(name string) (*Command, error) {
	program, known := results.FindOSUProgram(name)
	if known {
		return &Command{program: program}, nil
	}
	var names []string
	for _, p := range results.OSUPrograms {
		if p.Point.Suite != "coll" || p.Point.Form == "blocking" {
			names = append(names, p.Name)
		}
	}
	return nil, fmt.Errorf("no benchmark stands in for %q; %s\nCollectives also have forms such as osu_ibcast and osu_bcast_persistent",
		name, harness.ChooseFrom(names))
}

// Ranks returns how many ranks to start by default, on hosts with so many slots.
func (c *Command) Ranks(slots int) int {
	if c.program.AllRanks() && slots > 0 {
		return slots
	}
	return 2
}

// Plan returns the points that the parsed command line asks for on so many ranks.
// The words are those that followed the flags.
func (c *Command) Plan(catalog harness.Catalog, ranks int, words []string) (plan harness.Plan, err error) {
	c.ranks = ranks
	if err := c.check(words); err != nil {
		return plan, err
	}
	p := c.program.Point
	if c.tails {
		p.Bench = "percentiles"
	}
	bench, err := catalog.Find(p)
	if err != nil {
		return plan, err
	}
	if ranks < bench.MinRanks {
		return plan, fmt.Errorf("%s needs %d ranks or more, and has %d", c.program.Name, bench.MinRanks, ranks)
	}
	request := harness.Request{Suites: []string{p.Suite}, Benches: []string{p.Bench}, Ranks: []string{strconv.Itoa(ranks)}, Axes: c.axes()}
	if !bench.FixedSize {
		if request.Sizes, err = c.sizesFor(bench); err != nil {
			return plan, err
		}
	}
	plan.Launches, plan.Options = 1, harness.AtLeast(c.warmup, c.iterations)
	if plan.Points, err = catalog.Points(request); err != nil {
		return plan, err
	}
	plan.Points = slices.DeleteFunc(plan.Points, func(p results.Point) bool {
		return c.memoryLimit > 0 && bench.Memory != nil && bench.Memory(p)/float64(ranks) > float64(c.memoryLimit)
	})
	if len(plan.Points) == 0 {
		return plan, fmt.Errorf("-M %d leaves no room for the smallest size", c.memoryLimit)
	}
	return plan, nil
}

func (c *Command) axes() map[string][]string {
	switch p := c.program.Point; {
	case p.Suite == "rma":
		return map[string][]string{"sync": {c.sync}, "window": {c.window}}
	case p.Suite == "coll" && p.Form != "":
		return map[string][]string{"algo": {results.Auto}, "form": {p.Form}}
	case p.Suite == "coll":
		return map[string][]string{"algo": {results.Auto}}
	}
	return nil
}

// blocks is how many of our sizes make one of the program's.
func (c *Command) blocks() int {
	if c.program.Divides {
		return c.ranks
	}
	return 1
}

// sizesFor leaves out the sizes that are too small for one element.
func (c *Command) sizesFor(bench *harness.Bench) ([]string, error) {
	largest := 4 * humanize.MiByte
	if c.program.Point.Suite == "coll" {
		largest = humanize.MiByte
	}
	asked, err := parseSizes(c.sizes, largest)
	if err != nil {
		return nil, fmt.Errorf("-m %s: %w", c.sizes, err)
	}
	smallest := max(1, bench.Element) * c.blocks()
	var sizes []string
	for _, size := range asked {
		if size == 0 || size >= smallest {
			sizes = append(sizes, strconv.Itoa(size/c.blocks()))
		}
	}
	if sizes == nil {
		return nil, fmt.Errorf("-m %s: the smallest size of %s is %d bytes here", c.sizes, c.program.Name, smallest)
	}
	return sizes, nil
}

func (c *Command) isBandwidth() bool {
	return strings.Contains(c.program.Name, "bw")
}

func (c *Command) isOverlap() bool {
	return c.program.Point.Suite == "coll" && c.program.Point.Form == ""
}

// datatype names, as MPI does, the elements that the bench really moves.
func (c *Command) datatype() string {
	switch bench := c.program.Point.Bench; {
	case strings.Contains(bench, "reduce"):
		return "MPI_FLOAT"
	case strings.HasSuffix(bench, "acc"):
		return "MPI_DOUBLE"
	case bench == "fop" || bench == "cas":
		return "MPI_INT64_T"
	}
	return "MPI_CHAR"
}
