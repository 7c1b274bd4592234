package mpiio

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/gobench/gobench/runtime/internal/expect"
	"github.com/gobench/gobench/runtime/internal/store"
	"github.com/gobench/gobench/runtime/internal/testjob"
	"github.com/gobench/gobench/runtime/layout"
	"github.com/gobench/gobench/runtime/mpi"
)

// route is one way for data to reach the file.
type route struct {
	name   string
	hints  Hints
	kind   store.Kind
	config testjob.Config
}

var (
	automatic = route{"automatic", Hints{}, store.Local, testjob.Default}
	routes    = []route{
		automatic,
		{"mapping", Hints{Strategy: Independent}, store.Local, testjob.Default},
		{"calls", Hints{Strategy: Independent, NoMapping: true}, store.Local, testjob.Default},
		{"two-phase", Hints{Strategy: TwoPhase}, store.Local, testjob.Default},
		{"small stripes", Hints{Strategy: TwoPhase, Aggregators: 3, BufferBytes: 3001}, store.Parallel, testjob.Tiny},
		{"network", Hints{Aggregators: 2, BufferBytes: 8192}, store.Network, testjob.Refused},
	}
)

// run has the ranks open a file with the given contents, and returns what it holds afterwards.
func (r route) run(t *testing.T, ranks int, mode Mode, contents []byte, body func(*mpi.Comm, *File)) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	expect.OK(os.WriteFile(path, contents, 0o600))
	r.config.Run(t, ranks, func(world *mpi.Comm) error {
		f := expect.Value(Open(world, path, mode, r.hints))
		f.store.Kind, f.local = r.kind, r.kind == store.Local
		body(world, f)
		return f.Close()
	})
	return expect.Value(os.ReadFile(path))
}

func eachRoute(t *testing.T, test func(*testing.T, route)) {
	t.Helper()
	for _, r := range routes {
		t.Run(r.name, func(t *testing.T) { test(t, r) })
	}
}

// assert fails a job by a panic on one of its ranks.
func assert(ok bool, format string, args ...any) {
	if !ok {
		panic(fmt.Sprintf(format, args...))
	}
}

func expectError(err, cause error) {
	_, typed := errors.AsType[*mpi.Error](err)
	assert(typed && errors.Is(err, cause), "got %v, want %v", err, cause)
}

func filled(value, n int) []byte { return bytes.Repeat([]byte{byte(value)}, n) }

// takeTurns gives each rank one piece in every period.
func takeTurns(f *File, piece, period int) {
	expect.OK(SetView[byte](f, int64(f.comm.Rank()*piece), layout.Resized(period, layout.Contiguous(piece, nil))))
}
