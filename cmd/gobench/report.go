package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"github.com/gobench/gobench/plots"
	"github.com/gobench/gobench/results"
)

const reportHelp = `Usage: gobench report [--out DIR] SOURCE...

Writes report.html: one offline page with the findings, the machine, plots,
tables, warnings and the command that repeats the run. A SOURCE is a run's
folder, or any file that gobench plot reads. Several are overlaid.

Examples:
  gobench report results/2027-01-31-154500-rma
  gobench report before after --out comparison

Flags:
`

// reportCommand is "gobench report".
func reportCommand(args []string) error {
	flags := pflag.NewFlagSet("gobench report", pflag.ContinueOnError)
	out := flags.String("out", "", "put report.html in `DIR` (default: a lone run's own folder, or else a new one under results)")
	flags.Usage = func() { fmt.Print(reportHelp, flags.FlagUsagesWrapped(100)) }
	switch err := parseFlags(flags, args); {
	case err != nil:
		return err
	case flags.NArg() == 0:
		return errors.New("report needs a run folder or a file of results; see gobench report --help")
	}
	sources, err := results.LoadSources(flags.Args()...)
	if err != nil {
		return err
	}
	if info, err := os.Stat(flags.Arg(0)); err == nil && info.IsDir() && flags.NArg() == 1 && *out == "" {
		*out = flags.Arg(0)
	}
	dir, err := results.FigureFolder(*out, "results", flags.Args())
	if err != nil {
		return err
	}
	path, err := plots.WriteReport(dir, sources)
	if err != nil {
		return err
	}
	fmt.Println(path)
	return nil
}
