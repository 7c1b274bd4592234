package io

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gobench/gobench/results"
)

func TestCleanupRemovesOnlyWhatTheSuiteMade(t *testing.T) {
	dir := t.TempDir()
	options := map[string]string{dirFlag: dir}
	cleanup, err := prepare([]results.Point{{Ranks: 2, PerRank: 1}}, options)
	if err != nil {
		t.Fatal(err)
	}
	for _, folder := range []string{dir, options[dirFlag]} {
		if err := os.WriteFile(filepath.Join(folder, sharedName), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := cleanup(); err != nil {
		t.Fatal(err)
	}
	if left, err := os.ReadDir(dir); err != nil || len(left) != 1 || left[0].Name() != sharedName {
		t.Errorf("left %v, %v", left, err)
	}
}

func TestPrepareRefuses(t *testing.T) {
	for want, c := range map[string]struct {
		dir     string
		perRank int
	}{
		"lower --per-rank": {t.TempDir(), 1 << 50},
		"no such file":     {filepath.Join(t.TempDir(), "missing"), 1},
	} {
		_, err := prepare([]results.Point{{Ranks: 2, PerRank: c.perRank}}, map[string]string{dirFlag: c.dir})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
