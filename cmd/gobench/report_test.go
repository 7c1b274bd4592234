package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReportRebuildsAndOverlays(t *testing.T) {
	dir := t.TempDir()
	succeed(t, dir, "--bench put --sync flush,fence --sizes 8 --quick --out before")
	if page := onlyFile(t, dir, "before", "report.html"); !strings.Contains(page, "--sizes 8 --quick</pre>") {
		t.Error("the run's report lacks the command that repeats it")
	}
	if err := os.Remove(filepath.Join(dir, "before", "report.html")); err != nil {
		t.Fatal(err)
	}
	succeed(t, dir, "report before")
	own := onlyFile(t, dir, "before", "report.html")

	if err := os.WriteFile(filepath.Join(dir, "after.csv"), []byte(onlyFile(t, dir, "before", "results.csv")), 0o666); err != nil {
		t.Fatal(err)
	}
	path, _ := succeed(t, dir, "report before after.csv")
	if page := onlyFile(t, dir, strings.TrimSpace(path)); !strings.Contains(page, ">fence, after<") || !strings.Contains(page, ">fence, before<") {
		t.Error("the overlay does not name both sources")
	}
	if err := gobenchIn(t, dir, "report before after.csv --out before").Run(); err == nil || onlyFile(t, dir, "before", "report.html") != own {
		t.Errorf("an overlay replaced a run's own report: %v", err)
	}
}
