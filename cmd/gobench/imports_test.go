package main

import (
	"context"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

const module = "github.com/gobench/gobench/"

// layers lists the project's folders from the top. A package may import its own layer and those below.
var layers = [][]string{
	{"cmd/", "examples/"},
	{"benches/"},
	{"plots"},
	{"results"},
	{"runtime/rma", "runtime/mpiio", "runtime/mpitest", "runtime/launch", "runtime/simulate", "runtime/internal/agree", "runtime/internal/testjob", "runtime/internal/twophase"},
	{"runtime/mpi", "runtime/layout"},
	{"runtime/internal/"},
	{"runtime/machine", "internal/"},
}

func layerOf(path string) int {
	return slices.IndexFunc(layers, func(folders []string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(path, module+folder) })
	})
}

func TestImportsPointDown(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	listing, err := exec.CommandContext(ctx, "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil || !strings.Contains(string(listing), module+"runtime/mpi ") {
		t.Fatalf("go list: %v\n%s", err, listing)
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		from := paths[0]
		if layerOf(from) < 0 {
			t.Errorf("%s is in no layer", from)
		}
		for _, to := range paths[1:] {
			host, _, _ := strings.Cut(to, "/")
			switch own := strings.HasPrefix(to, module); {
			case to == "C":
				t.Errorf("%s uses cgo", from)
			case own && layerOf(to) < layerOf(from):
				t.Errorf("%s imports %s, which is above it", from, to)
			case !own && strings.HasPrefix(from, module+"runtime/") && strings.Contains(host, ".") && !strings.HasPrefix(to, "golang.org/x/sys/"):
				t.Errorf("%s imports %s, but the runtime takes only the standard library and golang.org/x/sys", from, to)
			}
		}
	}
}
