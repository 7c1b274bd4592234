package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

const listHelp = `Usage: gobench list [SUITE...]

Lists the benchmarks of some suites or of all, each with the flags that apply to it.
`

// listCommand is "gobench list".
func listCommand(args []string) error {
	if slices.Contains(args, "--help") || slices.Contains(args, "-h") {
		fmt.Print(listHelp)
		return nil
	}
	suites := strings.Fields(strings.ReplaceAll(strings.ToLower(strings.Join(args, " ")), ",", " "))
	return catalog.WriteList(os.Stdout, suites...)
}
