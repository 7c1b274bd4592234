package main

import (
	"errors"
	"strings"
	"testing"

	"github.com/gobench/gobench/runtime/launch"
)

func TestRunLeavesLaterFlagsToTheProgram(t *testing.T) {
	for _, flag := range []string{"-n", "-np", "--np"} {
		err := runCommand([]string{flag, "2", "--bind", "none", "sh", "-c", `exit $((10 * PMI_SIZE + $#))`, "sh", "-n", "5", "--help"})
		if failure, ok := errors.AsType[*launch.ExitError](err); !ok || failure.ExitStatus() != 23 {
			t.Errorf("%s: got %v, want 2 ranks with 3 arguments", flag, err)
		}
	}
}

func TestRunNamesMistakes(t *testing.T) {
	for args, want := range map[string]string{
		"":                        "name a program",
		"true -n 2":               "before the program",
		"-n two true":             "gobench run --help",
		"-n 1025 true":            "from 1 to 1024",
		"-n 2 --bind socket true": "core, numa, none",
	} {
		if err := runCommand(strings.Fields(args)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", args, err, want)
		}
	}
}
