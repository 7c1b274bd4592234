package main

import "os"

// listCommand is "gobench list".
func listCommand(args []string) error {
	return withoutArguments("list", "Lists the benchmarks, each with the flags that apply to it.", args,
		func() error { return catalog.WriteList(os.Stdout) })
}
