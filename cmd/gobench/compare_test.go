package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/machine"
)

func TestCompareGivesItsVerdictAsTheExitStatus(t *testing.T) {
	dir := t.TempDir()
	save := func(name, bench string, us float64, launches int) {
		var run []results.Measurement
		for i := range 2 * launches {
			run = append(run, results.Measurement{Point: results.Point{Suite: "rma", Bench: bench, Bytes: 8 << (i % 2)},
				Launch: 1 + i/2, SamplesUS: []float64{us * (1 + float64(i)/500)}})
		}
		folder, err := results.ClaimFolder(filepath.Join(dir, name))
		if err == nil {
			err = folder.Save(results.Run{Machine: machine.Description{Kernel: name}}, run)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	save("old", "put", 1, 5)
	save("slow", "put", 1.25, 5)
	save("once", "put", 2, 1)
	save("other", "get", 1, 5)
	if err := os.Link(filepath.Join(dir, "slow", results.ResultsFile), filepath.Join(dir, "slow.csv")); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		args   string
		status int
		says   string
	}{
		{"old old", 0, "Found 0 regressions"},
		{"old slow", 1, "rma put 8 B to 16 B +25% +24% to +26%"},
		{"old slow.csv", 1, "slow.csv has medians and intervals but no launches"},
		{"slow old", 0, `kernel: "slow" → "old"`},
		{"old slow --min-effect 30", 0, "0 regressions and 0 improvements of 30%"},
		{"old once", 0, "Cannot judge noise"},
		{"old other", 2, "no point is in both"},
		{"old missing", 2, "missing"},
		{"old", 2, "needs two runs"},
		{"old slow --min-effect NaN", 2, "percentage"},
		{"old slow --nonsense", 2, "nonsense"},
		{"--help", 0, "Usage"},
	} {
		cmd := gobenchIn(t, dir, "compare "+c.args)
		out, _ := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != c.status || !strings.Contains(strings.Join(strings.Fields(string(out)), " "), c.says) {
			t.Errorf("compare %s: %v, want %d and %q in\n%s", c.args, cmd.ProcessState, c.status, c.says, out)
		}
	}
}
