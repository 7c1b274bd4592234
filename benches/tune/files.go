package tune

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gobench/gobench/runtime/mpi"
)

// noProfile stands for the built-in defaults where a profile's path is expected.
const noProfile = "none"

// Load returns the profile at path, and words that name it. The path "none"
// gives the defaults, and "" what a program would get.
func Load(path string) (profile *mpi.Profile, name string, err error) {
	switch path {
	case noProfile:
		profile, path = new(mpi.Profile), ""
	case "":
		profile, path, err = mpi.FindProfile()
	default:
		profile, err = mpi.ReadProfile(path)
	}
	if path == "" {
		return profile, "the built-in defaults", err
	}
	return profile, "the profile " + path, err
}

// prepareFiles returns where to write and the profile to start from. It fails
// now, and not after minutes of racing, if the result could not be written.
func (c Config) prepareFiles() (out string, old *mpi.Profile, err error) {
	if out = c.Out; out == "" {
		if out, err = mpi.DefaultProfilePath(); err != nil {
			return "", nil, fmt.Errorf("%w; name a file with --out", err)
		}
	}
	info, err := os.Stat(out)
	exists := err == nil
	if exists && !info.Mode().IsRegular() || os.IsPathSeparator(out[len(out)-1]) {
		return "", nil, fmt.Errorf("--out must name a file, which %s does not", out)
	}
	old, name, err := Load(cmp.Or(c.From, noProfile))
	if c.From == "" && exists {
		if old, name, err = Load(out); err != nil {
			err = fmt.Errorf("%w (--from %s starts afresh, and keeps a copy of this file)", err, noProfile)
		}
	}
	if err != nil {
		return "", nil, err
	}
	if err := checkWritable(filepath.Dir(out)); err != nil {
		return "", nil, fmt.Errorf("cannot write %s: %w", out, err)
	}
	fmt.Fprintf(c.Stderr, "Starting from %s\n", name)
	return out, old, nil
}

func checkWritable(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	probe, err := os.CreateTemp(dir, ".probe-*")
	if err != nil {
		return err
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// save writes the profile, after copying the file that it replaces.
func (c Config) save(profile *mpi.Profile, out string) error {
	switch text, err := os.ReadFile(out); {
	case err == nil:
		copied := unusedName(out + ".old")
		if err := os.WriteFile(copied, text, 0o644); err != nil {
			return err
		}
		fmt.Fprintf(c.Stdout, "Kept the previous file as %s\n", copied)
	case !errors.Is(err, fs.ErrNotExist):
		return err
	}
	if err := profile.Write(out); err != nil {
		return err
	}
	fmt.Fprintf(c.Stdout, "Wrote %s\n", out)
	if _, found, _ := mpi.FindProfile(); found == out {
		fmt.Fprintln(c.Stdout, "Programs on this machine use it from now on.")
	} else {
		fmt.Fprintf(c.Stdout, "Programs use it when %s names it.\n", mpi.ProfileVariable)
	}
	return nil
}

func (c Config) saveUnfinished(f findings, out string) error {
	if f.limits == thresholdsOf(f.old) && len(f.standings) == 0 {
		return nil
	}
	path := unusedName(out + ".unfinished")
	if err := f.profile().Write(path); err != nil {
		return err
	}
	fmt.Fprintf(c.Stderr, "Left %s as it was. What was confirmed so far is in %s\n", out, path)
	return nil
}

func unusedName(stem string) string {
	for n := 1; ; n++ {
		name := fmt.Sprintf("%s-%d", stem, n)
		if _, err := os.Lstat(name); err != nil {
			return name
		}
	}
}
