package results

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Load reads CSV files and run folders. With several, each record's Run names its source.
func Load(paths ...string) ([]Record, error) {
	var all []Record
	labels := runLabels(paths)
	for i, path := range paths {
		records, err := readFile(resultsPath(path))
		if err != nil {
			return nil, err
		}
		for _, r := range records {
			if len(paths) > 1 {
				r.Run = joinPhrases(labels[i], r.Run)
			}
			all = append(all, r)
		}
	}
	return all, nil
}

// resultsPath returns the CSV file that a path stands for: itself, or the one in a run folder.
func resultsPath(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return filepath.Join(path, ResultsFile)
	}
	return path
}

func readFile(path string) ([]Record, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	records, err := ReadCSV(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return records, nil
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
		short[i] = printable(strings.TrimSuffix(filepath.Base(path), ".csv"))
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
