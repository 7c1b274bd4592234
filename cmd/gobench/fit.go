package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"github.com/gobench/gobench/results/model"
)

const fitHelp = `Usage: gobench fit RUN...

Prints the alpha-beta fits and the LogGP parameters of earlier p2p runs. A RUN is
a run's folder or its results.csv. gobench plot draws the fits.

This measures all that they draw on:
  %s
`

// fitCommand is "gobench fit".
func fitCommand(args []string) error {
	flags := pflag.NewFlagSet("gobench fit", pflag.ContinueOnError)
	flags.Usage = func() { fmt.Printf(fitHelp, model.Command) }
	switch err := parseFlags(flags, args); {
	case err != nil:
		return err
	case flags.NArg() == 0:
		return errors.New("fit needs the folder or the CSV file of a p2p run; see gobench fit --help")
	}
	models, err := model.Load(flags.Args()...)
	if err != nil {
		return err
	}
	return model.WriteTable(os.Stdout, models)
}
