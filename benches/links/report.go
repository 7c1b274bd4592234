package links

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gobench/gobench/plots"
	"github.com/gobench/gobench/results"
)

// tableFile is the name of the CSV in a survey's folder.
const tableFile = "links.csv"

// TablePath returns the CSV file that a path stands for: itself, or the one in a survey's folder.
func TablePath(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return filepath.Join(path, tableFile)
	}
	return path
}

const maxFindings = 20

// SlowError reports that a survey found slow hosts or links.
type SlowError Diagnosis

// Error counts them.
func (e *SlowError) Error() string {
	return fmt.Sprintf("the network is not healthy (slow hosts: %d, slow links: %d)", len(e.Hosts), len(e.Links))
}

// ExitStatus sets this outcome apart from a failure to measure.
func (*SlowError) ExitStatus() int { return 3 }

// report claims the folder out, or a new one under results/, takes a survey,
// saves it there and prints what it found. A fault is a [*SlowError].
func report(w io.Writer, out string, measure func() (*Survey, error)) (err error) {
	folder, err := claim(out)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, folder.Release()) }() // the files stay
	s, err := measure()
	if err != nil {
		return err
	}
	if _, err := io.WriteString(w, s.summary()); err != nil {
		return err
	}
	table := filepath.Join(folder.Path, tableFile)
	if err := results.WriteFile(table, s.WriteCSV); err != nil {
		return err
	}
	figures, err := plots.WriteLinks(folder.Path, s.heatMap())
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(w, "Wrote", table+",", strings.Join(figures, ", ")); err != nil {
		return err
	}
	if d := s.Diagnose(); len(d.Hosts)+len(d.Links) > 0 {
		return (*SlowError)(&d)
	}
	return nil
}

func claim(out string) (results.Folder, error) {
	if out == "" {
		return results.NewFolder("results", "links", time.Now())
	}
	if _, err := os.Lstat(filepath.Join(out, tableFile)); err == nil {
		return results.Folder{}, fmt.Errorf("%s %w (%s): choose another folder", out, results.ErrHoldsRun, tableFile)
	}
	return results.ClaimFolder(out)
}

func (s *Survey) summary() string {
	if len(s.Links) == 1 {
		return fmt.Sprintf("%s and %s: %v. One link has no other to be held against.\n", s.Hosts[0], s.Hosts[1], s.Links[0].Speed)
	}
	lines := s.findings()
	if len(lines) == 0 {
		lines = []string{fmt.Sprintf("No link is more than %g times worse.", s.Factor)}
	} else if more := len(lines) - maxFindings; more > 0 {
		lines = append(lines[:maxFindings], fmt.Sprintf("and %d more", more))
	}
	return fmt.Sprintf("%d hosts, %d links. A healthy link: %v.\n%s\n", len(s.Hosts), len(s.Links), s.Healthy, strings.Join(lines, "\n"))
}

func (s *Survey) heatMap() plots.Links {
	m := plots.Links{Hosts: s.Hosts, HealthyUS: s.Healthy.LatencyUS, HealthyMBPerS: s.Healthy.MBPerS, Factor: s.Factor}
	for _, l := range s.Links {
		m.Links = append(m.Links, plots.Link{A: l.Pair[0], B: l.Pair[1], LatencyUS: l.LatencyUS, MBPerS: l.MBPerS})
	}
	return m
}
