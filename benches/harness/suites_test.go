package harness_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gobench/gobench/benches/coll"
	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/benches/io"
	"github.com/gobench/gobench/benches/mem"
	"github.com/gobench/gobench/benches/p2p"
	"github.com/gobench/gobench/benches/rma"
	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/mpi"
	"github.com/gobench/gobench/runtime/mpitest"
)

var catalog = harness.Catalog{p2p.Suite, coll.Suite, rma.Suite, io.Suite, mem.Suite}

func TestMain(m *testing.M) {
	append(catalog, trial).ServeIfRank()
	os.Exit(m.Run())
}

// request reads words such as "bench=put,get sync=lock".
func request(words string) harness.Request {
	r := harness.Request{Axes: map[string][]string{}}
	lists := map[string]*[]string{"suite": &r.Suites, "bench": &r.Benches, "sizes": &r.Sizes, "np": &r.Ranks}
	for _, word := range strings.Fields(words) {
		flag, values, _ := strings.Cut(word, "=")
		if list, ok := lists[flag]; ok {
			*list = strings.Split(values, ",")
		} else {
			r.Axes[flag] = strings.Split(values, ",")
		}
	}
	return r
}

func points(t *testing.T, words string) []results.Point {
	t.Helper()
	selected, err := catalog.Points(request(words))
	if err != nil {
		t.Fatalf("%s: %v", words, err)
	}
	return selected
}

func TestEveryBenchPassesItsChecks(t *testing.T) {
	for _, words := range []string{
		"suite=rma bench=all sizes=0,41 sync=all window=all",
		"suite=rma bench=all sizes=5000 sync=all ops-per-epoch=3 np=3 buffers=shared",
		"suite=rma bench=put,fop sync=all window=allocate,create busy-target=yes sizes=8",
		"suite=p2p bench=all sizes=0,41,5000 protocol=all depth=1,300 threads=3",
		"suite=p2p bench=all sizes=20000 buffers=shared depth=2 threads=2 np=5",
		"suite=coll bench=all sizes=0,41 form=all algo=auto timing=all np=3",
		"suite=coll bench=all sizes=5000 buffers=shared algo=auto,ring,flat np=2",
		"suite=io bench=all sizes=7,5000 pattern=all per-rank=20000 cache=warm np=4",
		"suite=io bench=all sizes=64 per-rank=4KiB cache=all np=3",
		"suite=mem bench=all sizes=1KiB,70001 width=all threads=1,2",
	} {
		t.Run(words, func(t *testing.T) {
			t.Chdir(t.TempDir())
			selected := points(t, words)
			mpitest.Run(t, selected[0].Ranks, func(world *mpi.Comm) error {
				for _, p := range selected {
					if err := catalog.MeasureWith(world, p, harness.NoFault); err != nil {
						return fmt.Errorf("%+v: %w", p, err)
					}
				}
				return nil
			})
		})
	}
}

func TestEveryBenchNoticesFaults(t *testing.T) {
	selected := slices.DeleteFunc(points(t, "suite=all bench=all sizes=64 sync=flush,fence depth=3 threads=2 per-rank=4KiB cache=warm"),
		// Two-level algorithms need several hosts, and run in the same loops as the others.
		func(p results.Point) bool { return p.Bytes == 0 || strings.HasPrefix(p.Algo, "two_level") })
	selected = append(selected, points(t, "suite=mem sizes=4KiB threads=1,2")...)
	for name, fault := range map[string]harness.Fault{"a corrupted byte": harness.CorruptByte, "a dropped step": harness.DropSteps} {
		for _, p := range selected {
			t.Chdir(t.TempDir()) // a failed io bench leaves its files to the suite's cleanup
			err := mpitest.Try(p.Ranks, time.Minute, func(world *mpi.Comm) error { return catalog.MeasureWith(world, p, fault) })
			if err == nil || !strings.Contains(err.Error(), harness.ErrWrongData.Error()) {
				t.Errorf("%s in %+v: got %v", name, p, err)
			}
		}
	}
}
