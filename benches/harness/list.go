package harness

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

// WriteList writes every suite's benchmarks, each with the flags that apply to it.
func (c Catalog) WriteList(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, suite := range c {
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
