package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPlotOverlaysItsFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"before.csv", "after.csv"} {
		if err := os.WriteFile(name, []byte("suite,bench,bytes,median_us\nrma,put,8,1\nrma,put,64,2\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if err := plotCommand([]string{"before.csv", "after.csv"}); err != nil {
		t.Fatal(err)
	}
	found, _ := filepath.Glob("results/*-plot/rma-put-latency.svg")
	if len(found) != 1 {
		t.Fatalf("figures: %q", found)
	}
	svg, err := os.ReadFile(found[0])
	if err != nil || !strings.Contains(string(svg), ">before<") || !strings.Contains(string(svg), ">after<") {
		t.Errorf("the legend does not name both files: %v", err)
	}
	if err := plotCommand([]string{"missing.csv"}); err == nil || !strings.Contains(err.Error(), "missing.csv") {
		t.Errorf("a missing file gave %v", err)
	}
}
