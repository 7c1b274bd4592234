// Gobench benchmarks an MPI-style runtime written in Go, and launches programs
// that use it. Run "gobench help" for its commands.
package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gobench/gobench/benches/coll"
	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/benches/io"
	"github.com/gobench/gobench/benches/links"
	"github.com/gobench/gobench/benches/mem"
	"github.com/gobench/gobench/benches/osu"
	"github.com/gobench/gobench/benches/p2p"
	"github.com/gobench/gobench/benches/rma"
	"github.com/gobench/gobench/benches/tune"
)

var catalog = harness.Catalog{p2p.Suite, coll.Suite, rma.Suite, io.Suite, mem.Suite}

var commands = map[string]func(args []string) error{
	"compare": compareCommand,
	"convert": convertCommand,
	"explain": explainCommand,
	"fit":     fitCommand,
	"links":   linksCommand,
	"list":    listCommand,
	"map":     mapCommand,
	"plot":    plotCommand,
	"predict": predictCommand,
	"report":  reportCommand,
	"run":     runCommand,
	"tune":    tuneCommand,
	"version": versionCommand,
}

// statusError is an error that chooses the exit status.
type statusError interface {
	error
	ExitStatus() int
}

func main() {
	catalog.ServeIfRank()
	tune.ServeIfRank()
	links.ServeIfRank()
	err := dispatch(arguments())
	if err == nil || errors.Is(err, pflag.ErrHelp) {
		return
	}
	fmt.Fprintln(os.Stderr, "gobench:", err)
	if chosen, ok := errors.AsType[statusError](err); ok {
		os.Exit(chosen.ExitStatus())
	}
	os.Exit(1)
}

func dispatch(args []string) error {
	switch {
	case len(args) == 0:
		return benchCommand([]string{"--help"})
	case args[0] == "help":
		return dispatch(append(args[1:], "--help"))
	case strings.HasPrefix(args[0], "-"):
		return benchCommand(args)
	case strings.HasPrefix(args[0], osu.Prefix):
		return osuCommand(args[0], args[1:])
	}
	if command, ok := commands[args[0]]; ok {
		return command(args[1:])
	}
	return fmt.Errorf("there is no command %q; choose from %s or help, or run benchmarks as in: gobench --suite rma",
		args[0], strings.Join(slices.Sorted(maps.Keys(commands)), ", "))
}

// parseFlags reads a command's arguments. After printing help, its error wraps pflag.ErrHelp.
func parseFlags(flags *pflag.FlagSet, args []string) error {
	if err := flags.Parse(args); err != nil {
		return fmt.Errorf("%w; see %s --help", err, flags.Name())
	}
	return nil
}

// withoutArguments runs a command that takes none.
func withoutArguments(name, doc string, args []string, command func() error) error {
	switch {
	case len(args) == 0:
		return command()
	case args[0] == "--help" || args[0] == "-h":
		fmt.Printf("Usage: gobench %s\n\n%s\n", name, doc)
		return nil
	}
	return fmt.Errorf("%s takes no arguments", name)
}
