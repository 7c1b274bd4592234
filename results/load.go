package results

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Gobench is the Tool of our own results.
const Gobench = "gobench"

// Source is what one file or run folder holds.
type Source struct {
	Path    string
	Label   string   // tells it from the sources loaded with it
	Tool    string   // whose format it has: Gobench, or "OSU", "IMB" or "pmbw"
	Records []Record // with several sources, each one's Run begins with Label
	// Measurements are what the records of another tool summarize: a launch of one
	// sample for each time that the file holds a point. Their Run is empty.
	Measurements []Measurement
	Warnings     []string // what could not be read and was left out
}

// LoadSources reads run folders, our CSV files, and the text output of OSU, Intel
// MPI Benchmarks and pmbw. It tells them apart by their contents.
func LoadSources(paths ...string) ([]Source, error) {
	sources := make([]Source, len(paths))
	for i, label := range runLabels(paths) {
		s, err := readFile(resultsPath(paths[i]))
		if err != nil {
			return nil, err
		}
		s.Path, s.Label = paths[i], label
		if len(paths) > 1 {
			for j := range s.Records {
				s.Records[j].Run = joinPhrases(label, s.Records[j].Run)
			}
		}
		sources[i] = s
	}
	return sources, nil
}

// Overlay returns the records of all the sources.
func Overlay(sources []Source) []Record {
	var all []Record
	for _, s := range sources {
		all = append(all, s.Records...)
	}
	return all
}

// Load is [LoadSources] for a caller that needs only the records.
func Load(paths ...string) ([]Record, error) {
	sources, err := LoadSources(paths...)
	return Overlay(sources), err
}

// resultsPath returns the CSV file that a path stands for: itself, or the one in a run folder.
func resultsPath(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return filepath.Join(path, ResultsFile)
	}
	return path
}

func readFile(path string) (Source, error) {
	file, err := os.Open(path)
	if err != nil {
		return Source{}, err
	}
	defer file.Close() //nolint:errcheck // only read
	s, err := readSource(file)
	if err != nil {
		return Source{}, fmt.Errorf("%s: %w", path, err)
	}
	for i, warning := range s.Warnings {
		s.Warnings[i] = printable(path) + ": " + warning
	}
	return s, nil
}

func readSource(r io.Reader) (Source, error) {
	text, err := readText(r, maxFileBytes)
	if err != nil {
		return Source{}, err
	}
	if strings.TrimSpace(text) == "" {
		return Source{}, errors.New("the file is empty")
	}
	if _, _, _, notOurs := findHeader(text); notOurs != nil {
		s, err := importText(text)
		if s.Tool == "" {
			err = fmt.Errorf("%w; nor is it output of OSU or Intel MPI Benchmarks with its title, or pmbw's stats.txt", notOurs)
		}
		return s, err
	}
	records, err := ReadCSV(strings.NewReader(text))
	return Source{Tool: Gobench, Records: records}, err
}

// runLabels names each source after its file or run folder, with the parent
// folder and then a number where that is not enough.
func runLabels(paths []string) []string {
	short, long := make([]string, len(paths)), make([]string, len(paths))
	for i, path := range paths {
		if absolute, err := filepath.Abs(path); err == nil {
			path = absolute
		}
		if filepath.Base(path) == ResultsFile {
			path = filepath.Dir(path)
		}
		short[i] = printable(strings.TrimSuffix(strings.TrimSuffix(filepath.Base(path), ".csv"), ".txt"))
		long[i] = printable(filepath.Base(filepath.Dir(path))) + "/" + short[i]
	}
	for _, labels := range [][]string{short, long} {
		if len(slices.Compact(slices.Sorted(slices.Values(labels)))) == len(labels) {
			return labels
		}
	}
	for i := range short {
		short[i] += fmt.Sprintf(" (%d)", i+1)
	}
	return short
}
