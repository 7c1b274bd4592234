package main

import (
	"errors"
	"os"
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
		"":                            "name a program",
		"true -n 2":                   "before the program",
		"-n two true":                 "gobench run --help",
		"--hosts a:1 -n 2 true":       "do not fit",
		"--hosts a --hostfile b true": "give one of them",
		"--hosts=-oBad true":          "not a host",
		"--hosts a --ppn 0 true":      "--ppn must be",
		"-n 2 --map blok true":        "block, cyclic or a placement file",
		"-n 2 --host-timeout 0 true":  "above zero",
		"-n 2 --env =x true":          "NAME=VALUE",
		"--ppn 2 true":                "name those with --hosts",
		"-n 1025 true":                "from 1 to 1024",
		"-n 2 --bind socket true":     "core, numa, none",
	} {
		if err := runCommand(strings.Fields(args)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", args, err, want)
		}
	}
}

func TestRunFollowsHostAndPlacementFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"ssh":       `while [ "$1" != -- ]; do shift; done; sh -c "$3"`,
		"hosts":     "a:2\nb slots=1\n",
		"placement": "gobench-placement 1\n0 b\n1 a\n2 a\n",
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for flags, want := range map[string]string{
		"--hostfile hosts":                "rank 2 on b: exited with status 13",
		"--hostfile hosts --map cyclic":   "rank 2 on a: exited with status 13",
		"--hosts a,b --ppn 2":             "rank 2 on b: exited with status 14",
		"--map placement":                 "rank 2 on a: exited with status 13",
		"--map placement --hosts a":       "b, which is not among the hosts",
		"--map placement --hosts a:1,b:1": "puts 2 ranks on a, which takes 1",
	} {
		err := runCommand(append(strings.Fields(flags), "--ssh", "sh ssh", "--env", "BASE=10", "sh", "-c", `[ $PMI_RANK != 2 ] || exit $((BASE + PMI_SIZE))`))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", flags, err, want)
		}
	}
}
