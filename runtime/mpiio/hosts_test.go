package mpiio_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gobench/gobench/runtime/internal/expect"
	"github.com/gobench/gobench/runtime/internal/store"
	"github.com/gobench/gobench/runtime/internal/testjob"
	"github.com/gobench/gobench/runtime/mpi"
	"github.com/gobench/gobench/runtime/mpiio"
)

func TestHostsMayReadButNotWriteCopiesOfTheirOwn(t *testing.T) {
	const ranks = 4
	dir := t.TempDir()
	copyOn := func(host int) string { return filepath.Join(dir, fmt.Sprint(host)) }
	for host := range ranks {
		if err := os.WriteFile(copyOn(host), nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	probe, err := store.Open(copyOn(0), os.O_RDWR, false)
	if err != nil || probe.Close() != nil {
		t.Fatal(err)
	}
	if probe.Kind != store.Local {
		t.Skip("the temporary folder is not on a local file system")
	}
	testjob.Each(t, ranks, func(world *mpi.Comm) error {
		hosts := world.Hosts()
		path := copyOn(hosts[world.Rank()])
		expect.OK(expect.Value(mpiio.Open(world, path, mpiio.ReadOnly, mpiio.Hints{})).Close())
		f, err := mpiio.Open(world, path, mpiio.ReadWrite, mpiio.Hints{})
		if slices.Max(hosts) > 0 {
			expect.Is(err, mpi.ErrArgument)
			return nil
		}
		return errors.Join(err, f.Close())
	})
}
