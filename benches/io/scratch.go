package io

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"github.com/gobench/gobench/results"
)

// spareBytes is what the suite leaves free for the file system's own records and for other programs.
const spareBytes = 16 << 20

// lacksDevice refuses a cold point on a file system in memory. A folder that cannot be examined is left to prepare.
func lacksDevice(p results.Point, options map[string]string) error {
	var system unix.Statfs_t
	if p.Cache == cold && unix.Statfs(options[dirFlag], &system) == nil && inMemory(&system) {
		return fmt.Errorf("--dir %q is held in memory, so --cache cold has no device to time; choose another --dir for that", options[dirFlag])
	}
	return nil
}

// prepare checks the file system, and points the ranks to a new folder there that is theirs alone.
func prepare(points []results.Point, options map[string]string) (cleanup func() error, err error) {
	dir, err := filepath.Abs(options[dirFlag])
	if err != nil {
		return nil, err
	}
	var system unix.Statfs_t
	if err := unix.Statfs(dir, &system); err != nil {
		return nil, fmt.Errorf("--dir %s: %w", dir, err)
	}
	free := float64(system.Bavail) * float64(system.Bsize)
	for _, p := range points {
		// A file system without a limit reports no blocks at all.
		if need := fileBytes(p) + spareBytes; need > free && system.Blocks > 0 {
			return nil, fmt.Errorf("the io suite needs %s in %s, which has %s free: lower --per-rank or choose another --dir",
				humanize.IBytes(uint64(need)), dir, humanize.IBytes(uint64(free)))
		}
	}
	scratch, err := os.MkdirTemp(dir, "gobench-io-")
	if err != nil {
		return nil, fmt.Errorf("--dir: %w", err)
	}
	options[dirFlag] = scratch
	return func() error { return os.RemoveAll(scratch) }, nil
}
