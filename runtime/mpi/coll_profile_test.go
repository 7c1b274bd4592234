package mpi_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/gobench/gobench/runtime/launch"
	"github.com/gobench/gobench/runtime/mpi"
)

// reportProfile is a rank that prints what its profile has done.
func reportProfile() {
	if os.Getenv("PMI_RANK") != "0" {
		_ = os.Setenv(mpi.ProfileVariable, "a file that only rank 0 may look for")
	}
	mpi.Main(func(world *mpi.Comm) error {
		choice, err := world.Explain(mpi.Case{Collective: "allgather", Bytes: 8})
		if err != nil {
			return err
		}
		fmt.Println("tuned:", choice.Algorithm == "gather_bcast", mpi.SetEagerLimit(world, 0) == 1234)
		return mpi.Allgather(world, make([]int, world.Size()), []int{1})
	})
}

func TestEveryRankUsesTheProfileOfRank0(t *testing.T) {
	if launch.IsRank() {
		reportProfile()
		return
	}
	if runtime.GOOS != "linux" {
		t.Skip("ranks share memory only on Linux")
	}
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	expect := func(variable, want string, times int) {
		t.Helper()
		t.Setenv(mpi.ProfileVariable, variable)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		var stdout, stderr bytes.Buffer
		err := launch.Run(ctx, launch.Job{
			Ranks: 3, Command: []string{os.Args[0], "-test.run=^" + t.Name() + "$"}, Stdout: &stdout, Stderr: &stderr,
		})
		if got := fmt.Sprint(&stdout, &stderr, err); strings.Count(got, want) != times {
			t.Errorf("want %q %d times in:\n%s", want, times, got)
		}
	}
	path, err := mpi.DefaultProfilePath()
	if err != nil {
		t.Fatal(err)
	}
	profile := mpi.Profile{Machine: "another", EagerLimit: 1234, Rules: []mpi.Rule{{Collective: "allgather", Algorithm: "gather_bcast"}}}
	if err := profile.Write(path); err != nil {
		t.Fatal(err)
	}
	expect("", "tuned: false false", 3)
	expect(path, "tuned: true true", 3)

	profile.Machine = mpi.MachineKey()
	if err := profile.Write(path); err != nil {
		t.Fatal(err)
	}
	expect("", "tuned: true true", 3)
	expect("none", "tuned: false false", 3)

	if err := os.Truncate(path, 30); err != nil {
		t.Fatal(err)
	}
	expect("", filepath.Base(path)+":2: the profile is cut short", 1)
}
