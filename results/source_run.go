package results

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gobench/gobench/runtime/machine"
)

const maxRunFileBytes = 4 << 20

// StoredRun is a [Run] as read back from its folder.
type StoredRun struct {
	Run
	FormatVersion int                  `json:"format_version"`
	Machine       *machine.Description `json:"machine"`
}

// Run reads the description of the source's run. It returns nil if there is none.
func (s Source) Run() (*StoredRun, error) {
	dir, name := filepath.Split(resultsPath(s.Path))
	if name != ResultsFile {
		return nil, nil
	}
	file, err := os.Open(filepath.Join(dir, RunFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	var run StoredRun
	if err := json.NewDecoder(io.LimitReader(file, maxRunFileBytes)).Decode(&run); err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", file.Name(), err)
	}
	if run.FormatVersion != FormatVersion {
		return nil, fmt.Errorf("%s has format version %d, and this gobench reads version %d", file.Name(), run.FormatVersion, FormatVersion)
	}
	return &run, nil
}
