package osu

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/gobench/gobench/benches/coll"
	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/benches/p2p"
	"github.com/gobench/gobench/benches/rma"
	"github.com/gobench/gobench/results"
)

// planOf plans a command line on four ranks.
func planOf(line string) (*Command, harness.Plan, error) {
	name, args, _ := strings.Cut(line, " ")
	c, err := Find(name)
	if err != nil {
		return nil, harness.Plan{}, err
	}
	set := pflag.NewFlagSet(name, pflag.ContinueOnError)
	set.Usage = func() {}
	c.AddFlags(set)
	if err := set.Parse(strings.Fields(args)); err != nil {
		return nil, harness.Plan{}, err
	}
	plan, err := c.Plan(harness.Catalog{p2p.Suite, coll.Suite, rma.Suite}, 4, set.Args())
	return c, plan, err
}

func TestSizes(t *testing.T) {
	for line, want := range map[string][]int{
		"osu_latency -m 8 -x 10 -i 1000 -c H H": {1, 2, 4, 8},
		"osu_latency -m0:2":                     {0, 1, 2},
		"osu_latency -m 0":                      {0},
		"osu_latency --message-size=3:20":       {3, 6, 12},
		"osu_bw -m 2097152: -W 64":              {2 << 20, 4 << 20},
		"osu_bw -m :2":                          {1, 2},
		"osu_bcast -m 2^16::4":                  {64 << 10, 256 << 10, 1 << 20},
		"osu_allreduce -m 16 -T mpi_float":      {4, 8, 16},
		"osu_reduce_scatter -m 32":              {4, 8},
		"osu_alltoall -m 64: -M 1024":           {64, 128},
		"osu_barrier -m 64":                     {0},
	} {
		_, plan, err := planOf(line)
		var got []int
		for _, p := range plan.Points {
			got = append(got, p.Bytes)
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v; want %v", line, got, err, want)
		}
	}
}

func TestWhatCannotBeHonouredIsRefused(t *testing.T) {
	for line, want := range map[string]string{
		"osu_latency H D": "no device buffers", "osu_bw -d cuda": "no device buffers", "osu_latency 8": "belongs to no flag",
		"osu_latency -m 9:8": "no sizes", "osu_latency -m 1:8:1": "no sizes", "osu_latency -m 2^63": "memory", "osu_latency -m x": "not a size",
		"osu_allreduce -m 2": "smallest size", "osu_bw -W 8": "always 64", "osu_mbw_mr -p 1": "start 2 ranks", "osu_ibcast -t 5": "no test calls",
		"osu_put_bw -s all": "choose from", "osu_get_bw -w shared": "choose from", "osu_reduce -T mpi_int": "only mpi_float",
		"osu_latency -i -1": "take a count", "osu_gather -M 1": "no room", "osu_hello": "osu_latency",
	} {
		if _, _, err := planOf(line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

// printed is the output of a command line whose points all took 0.0125 us.
func printed(t *testing.T, line string) (string, results.Point) {
	t.Helper()
	c, plan, err := planOf(line)
	if err != nil || len(plan.Points) != 1 {
		t.Fatalf("%s: %v, %v", line, plan.Points, err)
	}
	m := results.Measurement{Point: plan.Points[0], SamplesUS: []float64{0.01, 0.0125, 3}, Volume: plan.Points[0].Bytes}
	m.Transport, m.Steps, m.OverlapPercent = "shm", 900, new(40.0)
	var text strings.Builder
	if err := c.Write(&text, "v1", []results.Measurement{m}); err != nil {
		t.Fatal(err)
	}
	return text.String(), m.Point
}

func TestLayout(t *testing.T) {
	const want = `
# gobench osu_bcast: 4 ranks over shm, v1
# Datatype: MPI_CHAR.
# Size       Avg Latency(us)   Min Latency(us)   Max Latency(us)  Iterations        Validation
1                     0.0125            0.0100              3.00         900              Pass
`
	if got, _ := printed(t, "osu_bcast -m 1 -f -c"); got != want {
		t.Errorf("got%s\nwant%s", got, want)
	}
}

func TestEveryProgramPrintsWhatTheImporterReads(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.txt")
	for _, program := range results.OSUPrograms {
		flags := map[string]string{"coll": " -f", "rma": " -s fence -w dynamic"}[program.Point.Suite]
		text, p := printed(t, program.Name+" -c -m 64:64"+flags)
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		records, err := results.Load(path)
		if err != nil || len(records) != 1 {
			t.Fatalf("%v, %v from\n%s", records, err, text)
		}
		r := records[0]
		if program.Divides {
			p.Bench, p.Bytes = strings.TrimPrefix(program.Name, Prefix), 64
		}
		if r.Bench != p.Bench || r.Form != p.Form || r.Sync != p.Sync || r.Window != p.Window || r.Ranks != 4 || r.Bytes != p.Bytes ||
			math.Abs(r.MedianUS/0.0125-1) > 1e-4 {
			t.Errorf("got %+v from\n%s", r, text)
		}
	}
}

func FuzzSizes(f *testing.F) {
	f.Add("2^4:1MiB:4")
	f.Add("0:")
	f.Fuzz(func(t *testing.T, text string) {
		if sizes, err := parseSizes(text, 64); err == nil && (len(sizes) == 0 || len(sizes) > 64 || sizes[0] < 0 || !slices.IsSorted(sizes)) {
			t.Errorf("%q gives %v", text, sizes)
		}
	})
}
