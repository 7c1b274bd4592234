package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"github.com/gobench/gobench/plots"
	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/results/model"
)

const plotHelp = `Usage: gobench plot [--out DIR] FILE...

Draws the figures of earlier runs as PNG and SVG, and prints their tables.
A FILE is a run's folder or its results.csv, also after a spreadsheet has saved
it, or the output of OSU, Intel MPI Benchmarks or pmbw. Several are overlaid,
each labelled with its file or folder name.

Examples:
  gobench plot results/2027-01-31-154500-rma
  gobench plot before.csv after.csv --out comparison

Flags:
`

func plotCommand(args []string) error {
	flags := pflag.NewFlagSet("gobench plot", pflag.ContinueOnError)
	out := flags.String("out", "", "put the figures in `DIR`, replacing any of the same name (default: a new folder under results)")
	flags.Usage = func() { fmt.Print(plotHelp, flags.FlagUsages()) }
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() == 0 {
		return errors.New("plot needs a run folder or a file of results; see gobench plot --help")
	}
	sources, err := loadSources(flags.Args()...)
	if err != nil {
		return err
	}
	records := results.Overlay(sources)
	dir, err := results.FigureFolder(*out, "results", flags.Args())
	if err != nil {
		return err
	}
	paths, err := plots.Write(dir, records)
	if err != nil {
		return err
	}
	if err := results.WriteTable(os.Stdout, records); err != nil {
		return err
	}
	for _, sentence := range append(results.Findings(records), model.Sentences(records)...) {
		fmt.Println(sentence)
	}
	fmt.Fprintf(os.Stderr, "Wrote %d files to %s\n", len(paths), dir)
	return nil
}
