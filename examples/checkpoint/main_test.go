package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gobench/gobench/runtime/mpi"
	"github.com/gobench/gobench/runtime/mpitest"
)

func TestSaveOnFourRanksAndRestoreOnThree(t *testing.T) {
	path := filepath.Join(t.TempDir(), "grid.bin")
	mpitest.Run(t, 4, func(world *mpi.Comm) error { return save(world, path) })
	mpitest.Run(t, 3, func(world *mpi.Comm) error { return restore(world, path) })
	if err := os.Truncate(path, 1000); err != nil {
		t.Fatal(err)
	}
	err := mpitest.Try(3, time.Minute, func(world *mpi.Comm) error { return restore(world, path) })
	if err == nil || !strings.Contains(err.Error(), "cut short") {
		t.Errorf("restoring a short file: %v", err)
	}
}
