package tuning

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Variable is the environment variable that names a profile. The value "none"
// asks for the built-in rules alone.
const Variable = "GOBENCH_PROFILE"

// maxFileSize is far above what the tuner writes.
const maxFileSize = 1 << 20

// Key turns a description of a machine into a word that can name a file.
func Key(description string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(description), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	}), "-")
}

func folder() (string, error) {
	config, err := os.UserConfigDir()
	return filepath.Join(config, "gobench", "profiles"), err
}

// DefaultPath returns where the profile of the machine with that key is kept.
func DefaultPath(machine string) (string, error) {
	dir, err := folder()
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, machine+".profile"), nil
}

// Find returns the profile that a program should use, and its path: the one
// named by Variable, or else this machine's own. Without either it returns an
// empty profile and path. It asks for the machine's key only if there are
// profiles, since that takes some reading.
func Find(machine func() string) (*Profile, string, error) {
	switch path := os.Getenv(Variable); path {
	case "":
	case "none":
		return new(Profile), "", nil
	default:
		p, err := Read(path)
		if err != nil {
			return nil, "", fmt.Errorf("%s: %w", Variable, err)
		}
		return p, path, nil
	}
	if !hasFolder() {
		return new(Profile), "", nil
	}
	key := machine()
	path, err := DefaultPath(key)
	if err != nil {
		return nil, "", err
	}
	p, err := Read(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) || (err == nil && p.Machine != key):
		return new(Profile), "", nil
	case err != nil:
		return nil, "", fmt.Errorf("%w (mend or delete the file, or set %s=none)", err, Variable)
	}
	return p, path, nil
}

func hasFolder() bool {
	dir, err := folder()
	if err == nil {
		_, err = os.Stat(dir)
	}
	return err == nil
}

// Read reads a profile from a file.
func Read(path string) (*Profile, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	if len(text) > maxFileSize {
		return nil, fmt.Errorf("%s: a profile has at most %s", path, formatSize(maxFileSize))
	}
	return Parse(path, text)
}

// Write saves the profile, making its folder if need be. The file appears whole
// or not at all, so a program that starts meanwhile never sees half of it.
func (p *Profile) Write(path string) error {
	text, err := p.Format()
	if err != nil {
		return err
	}
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, text, 0o644) // a link, pipe or device must not be replaced
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".profile-*")
	if err != nil {
		return err
	}
	_, err = draft.Write(text)
	if err = errors.Join(err, draft.Chmod(0o644), draft.Sync(), draft.Close()); err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft.Name()))
	}
	return nil
}
