package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gobench/gobench/results"
)

const convertHelp = `Usage: gobench convert FILE [--to csv|json|benchstat]

Writes results to standard output in another format. FILE is a run's folder or
its results.csv, or the output of OSU, Intel MPI Benchmarks or pmbw.

Examples:
  gobench convert osu_latency.txt > latency.csv
  gobench convert results/2027-01-31-154500-rma --to benchstat > new.txt

Flags:
`

var converters = map[string]func(results.Source) error{
	"csv":  func(s results.Source) error { return results.WriteCSV(os.Stdout, s.Records) },
	"json": func(s results.Source) error { return results.WriteJSON(os.Stdout, s.Records) },
	"benchstat": func(s results.Source) error {
		launches, err := s.Launches()
		if err != nil {
			return err
		}
		return results.WriteBenchstat(os.Stdout, s.Records, launches)
	},
}

func convertCommand(args []string) error {
	flags := pflag.NewFlagSet("gobench convert", pflag.ContinueOnError)
	to := flags.String("to", "csv", "the `format`: csv, json or benchstat")
	flags.Usage = func() { fmt.Print(convertHelp, flags.FlagUsages()) }
	if err := parseFlags(flags, args); err != nil {
		return err
	}
	write, known := converters[strings.ToLower(*to)]
	if !known {
		return fmt.Errorf("--to: there is no format %q; choose from csv, json, benchstat", *to)
	}
	if flags.NArg() != 1 {
		return errors.New("convert takes one file or run folder; see gobench convert --help")
	}
	sources, err := loadSources(flags.Arg(0))
	if err != nil {
		return err
	}
	return write(sources[0])
}

// loadSources reads results, and says on standard error what it had to leave out.
func loadSources(paths ...string) ([]results.Source, error) {
	sources, err := results.LoadSources(paths...)
	for _, source := range sources {
		for _, warning := range source.Warnings {
			fmt.Fprintln(os.Stderr, "Warning:", warning)
		}
	}
	return sources, err
}
