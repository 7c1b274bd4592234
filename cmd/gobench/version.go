package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// versionCommand is "gobench version".
func versionCommand(args []string) error {
	return withoutArguments("version", "Prints the versions of gobench and of the Go that built it.", args, func() error {
		_, err := fmt.Printf("gobench %s %s %s/%s\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
		return err
	})
}

// version is what the go command stamped on this binary.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "(unknown)"
}
