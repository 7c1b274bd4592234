package harness

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
)

// WriteList writes the benchmarks of the named suites, or of all, each with the flags that apply to it.
func (c Catalog) WriteList(w io.Writer, suites ...string) error {
	var known []string
	for _, suite := range c {
		known = append(known, suite.Name)
	}
	for _, name := range suites {
		if name != All && !slices.Contains(known, name) {
			return fmt.Errorf("there is no suite %q; %s", name, ChooseFrom(known))
		}
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, suite := range c {
		if len(suites) > 0 && !includes(suites, suite.Name) {
			continue
		}
		fmt.Fprintf(table, "%s: %s\n", suite.Name, suite.Doc)
		for _, bench := range suite.Benches {
			mark := ""
			if bench.OnRequest {
				mark = " *"
			}
			fmt.Fprintf(table, "  %s%s\t%s\n", bench.Name, mark, bench.Doc)
			if flags := bench.flags(); len(flags) > 0 {
				fmt.Fprintf(table, "  \t  --%s\n", strings.Join(flags, " --"))
			}
		}
		fmt.Fprintln(table)
	}
	fmt.Fprintln(table, "* runs only when --bench names it, or is \"all\".")
	return table.Flush()
}

func (bench Bench) flags() []string {
	var flags []string
	if !bench.FixedSize {
		flags = append(flags, "sizes")
	}
	for _, axis := range bench.Axes {
		if axis.Flag == formFlag {
			axis.Flag += " " + strings.Join(axis.Names, ",")
		}
		flags = append(flags, axis.Flag)
	}
	return flags
}
