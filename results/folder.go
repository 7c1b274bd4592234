package results

import (
	"bufio"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// The files of a run folder.
const (
	ResultsFile = "results.csv"
	SamplesFile = "samples.csv"
	RunFile     = "run.json"
)

const folderTime = "2006-01-02-150405-"

// ErrHoldsRun reports a folder that an earlier run has written to.
var ErrHoldsRun = errors.New("already holds a run")

// Run describes the circumstances of a run. It is stored as run.json.
type Run struct {
	Command     []string  `json:"command"`
	Version     string    `json:"gobench_version"`
	GoVersion   string    `json:"go_version"`
	Started     time.Time `json:"started"`
	Seconds     float64   `json:"seconds"`
	Machine     any       `json:"machine"`
	Binding     string    `json:"binding"`
	Transport   string    `json:"transport"`
	Launches    int       `json:"launches"`
	Interrupted bool      `json:"interrupted"`
	Warnings    []string  `json:"warnings,omitempty"`
}

// Folder is a directory that one run has claimed for its files.
type Folder struct {
	Path string
}

// NewFolder makes and claims a fresh folder under parent, named after the time
// and the label, such as 2027-01-31-154500-rma.
func NewFolder(parent, label string, started time.Time) (Folder, error) {
	return numbered(filepath.Join(parent, started.Format(folderTime)+SafeName(label)), ErrHoldsRun, ClaimFolder)
}

// numbered claims base, or base-2, base-3 and so on while those are taken.
func numbered[T any](base string, taken error, claim func(string) (T, error)) (T, error) {
	claimed, err := claim(base)
	for n := 2; errors.Is(err, taken); n++ {
		claimed, err = claim(fmt.Sprintf("%s-%d", base, n))
	}
	return claimed, err
}

// ClaimFolder claims dir, making it if need be. It fails with [ErrHoldsRun] if
// another run, finished or not, got there first. Call it before measuring.
func ClaimFolder(dir string) (Folder, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return Folder{}, err
	}
	taken := func(name string) error {
		return fmt.Errorf("%s %w (%s): choose another folder", dir, ErrHoldsRun, name)
	}
	for _, name := range []string{ResultsFile, SamplesFile} {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return Folder{}, taken(name)
		}
	}
	// Exclusive creation settles a race between two runs.
	claim, err := os.OpenFile(filepath.Join(dir, RunFile), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return Folder{}, taken(RunFile)
	}
	if err != nil {
		return Folder{}, err
	}
	return Folder{dir}, claim.Close()
}

// FigureFolder decides where figures drawn from the sources go: to out, or with
// no out to a new folder under parent. It refuses the folder of a run that is
// not the only source, as that run's own figures would be replaced.
func FigureFolder(out, parent string, sources []string) (string, error) {
	if out == "" {
		if err := os.MkdirAll(parent, 0o777); err != nil {
			return "", err
		}
		return numbered(filepath.Join(parent, time.Now().Format(folderTime)+"plot"), fs.ErrExist, func(dir string) (string, error) {
			return dir, os.Mkdir(dir, 0o777)
		})
	}
	held, err := os.Stat(filepath.Join(out, ResultsFile))
	if errors.Is(err, fs.ErrNotExist) {
		return out, nil
	} else if err != nil {
		return "", err
	}
	for _, source := range sources {
		if info, err := os.Stat(resultsPath(source)); err != nil || !os.SameFile(held, info) {
			return "", fmt.Errorf("%s %w, whose figures would be replaced: choose another folder", out, ErrHoldsRun)
		}
	}
	return out, nil
}

// Release gives up a folder in which nothing was saved, and removes it if it is empty.
func (f Folder) Release() error {
	if err := os.Remove(filepath.Join(f.Path, RunFile)); err != nil {
		return err
	}
	_ = os.Remove(f.Path) // fails, rightly, if the user keeps other files there
	return nil
}

// Save writes the records of the measurements, their raw samples and the run's
// description. It may be called again as more measurements arrive.
func (f Folder) Save(run Run, measurements []Measurement) error {
	return errors.Join(
		WriteFile(filepath.Join(f.Path, ResultsFile), func(w io.Writer) error { return WriteCSV(w, Aggregate(measurements)) }),
		WriteFile(filepath.Join(f.Path, SamplesFile), func(w io.Writer) error { return WriteSamples(w, measurements) }),
		WriteFile(filepath.Join(f.Path, RunFile), run.write),
	)
}

func (run Run) write(w io.Writer) error {
	out := json.NewEncoder(w)
	out.SetIndent("", "  ")
	return out.Encode(struct {
		FormatVersion int `json:"format_version"`
		Run
	}{FormatVersion, run})
}

// WriteFile replaces the file at path with what write produces. Readers see the
// old contents or the new, never a part.
func WriteFile(path string, write func(io.Writer) error) error {
	draft := filepath.Join(filepath.Dir(path), ".draft-"+rand.Text())
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	buffered := bufio.NewWriter(file)
	if err = errors.Join(write(buffered), buffered.Flush(), file.Sync(), file.Close()); err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("writing %s: %w", path, err), os.Remove(draft))
	}
	return nil
}
