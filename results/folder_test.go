package results

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func savedRun(t *testing.T, parent string) Folder {
	t.Helper()
	folder, err := NewFolder(parent, "../RMA", time.Unix(0, 0))
	if err == nil {
		err = folder.Save(Run{Interrupted: true}, launchesOf([]float64{1, 2.5, 3}))
	}
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

func wantInFile(t *testing.T, path, want string) {
	t.Helper()
	if data, err := os.ReadFile(path); err != nil || !strings.Contains(string(data), want) {
		t.Errorf("%s lacks %q: %s, %v", path, want, data, err)
	}
}

func TestRunsNeverShareAFolder(t *testing.T) {
	parent := t.TempDir()
	first, second := savedRun(t, parent), savedRun(t, parent)
	if second.Path != first.Path+"-2" || filepath.Dir(first.Path) != parent {
		t.Errorf("folders %s and %s", first.Path, second.Path)
	}
	wantInFile(t, filepath.Join(first.Path, RunFile), `"format_version": 1`)
	wantInFile(t, filepath.Join(first.Path, RunFile), `"interrupted": true`)
	wantInFile(t, filepath.Join(first.Path, SamplesFile), ",1,2,2.50000,1\n")

	records, err := Load(first.Path, filepath.Join(second.Path, ResultsFile))
	if err != nil || len(records) != 2 || records[1].Run != filepath.Base(second.Path) || records[0].MedianUS != 2.5 {
		t.Errorf("loaded %+v, %v", records, err)
	}
	if _, err := FigureFolder(first.Path, parent, []string{second.Path}); !errors.Is(err, ErrHoldsRun) {
		t.Errorf("figures into another run's folder: %v", err)
	}
	if dir, err := FigureFolder(first.Path, parent, []string{first.Path}); err != nil || dir != first.Path {
		t.Errorf("redrawing a run: %s, %v", dir, err)
	}
}

func TestAClaimHoldsUntilReleased(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "out")
	for range 2 {
		folder, err := ClaimFolder(dir)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := ClaimFolder(dir); !errors.Is(err, ErrHoldsRun) {
			t.Errorf("second claim: %v", err)
		}
		if err := folder.Release(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAFailedWriteKeepsTheOldFile(t *testing.T) {
	folder := savedRun(t, t.TempDir())
	path := filepath.Join(folder.Path, ResultsFile)
	if err := WriteFile(path, func(io.Writer) error { return io.ErrShortWrite }); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got %v", err)
	}
	wantInFile(t, path, "rma,put")
	if left, _ := os.ReadDir(folder.Path); len(left) != 3 {
		t.Errorf("the folder holds %v", left)
	}
}
