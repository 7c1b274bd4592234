package harness_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/results"
)

func TestEachRequestedPointAppearsOnce(t *testing.T) {
	for words, want := range map[string]int{
		"bench=put,get,acc sync=lock,flush,fence,pscw window=create sizes=8,4096,1048576": 36,
		"bench=put,put sync=lock,lock sizes=8,8,4:8 np=2,2":                               2,
		"bench=acc sync=lock sizes=8,9,15,16":                                             2,
		"bench=fop,put sync=all sizes=64,128":                                             18,
		"bench=put sync=lock sizes=8 np=1,2,3 ops-per-epoch=1,8 busy-target=no,yes":       8,
		"bench=exchange,shared_update form=lock,ordered,buffered sizes=8":                 3,
		"bench=startup sizes=0 np=1,4":                                                    2,
	} {
		if got := points(t, words); len(got) != want {
			t.Errorf("%s: %d points, want %d: %+v", words, len(got), want, got)
		}
	}
}

func TestAxesThatDoNotApplyStayEmpty(t *testing.T) {
	got := points(t, "bench=strided,cas sizes=100 sync=flush")
	want := []results.Point{
		{Suite: "p2p", Bench: "strided", Protocol: "auto", Buffers: "heap", Ranks: 2, Bytes: 96},
		{Suite: "rma", Bench: "cas", Sync: "flush", Window: "allocate", Buffers: "heap", BusyTarget: results.No, Ranks: 2, OpsPerEpoch: 1, Bytes: 8},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestDefaultSweepCoversTheMainSyncModes(t *testing.T) {
	sweep := points(t, "suite=rma")
	for _, sync := range []string{"lock", "flush", "fence", "pscw"} {
		if !slices.ContainsFunc(sweep, func(p results.Point) bool { return p.Bench == "put" && p.Sync == sync }) {
			t.Errorf("no put under %s", sync)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for words, want := range map[string]string{
		"suite=rmaa":                        "choose from p2p, coll, rma, io",
		"suite=rma bench=latency":           "choose from\n  put, get, acc",
		"suite=rma sync=lok":                "choose from lock, flush, fence, pscw, flush_local, lock_all",
		"suite=p2p sync=lock":               "--sync applies to none",
		"bench=put_bw ops-per-epoch=2":      "--ops-per-epoch applies to none",
		"bench=fop sizes=64":                "--sizes applies to none",
		"bench=put ops-per-epoch=0":         `--ops-per-epoch: "0" is not`,
		"bench=put np=two":                  `--np: "two" is not`,
		"bench=put np=1":                    "2 ranks or more",
		"bench=shared_update sizes=4":       "8 bytes or more",
		"bench=put sizes=-8":                "not a size",
		"bench=put sizes=8:4":               "backwards",
		"bench=put sizes=2EiB":              "cannot fit in memory",
		"bench=exchange form=lock":          "choose from ordered",
		"bench=put,exchange sizes=8 np=2,1": "",
	} {
		_, err := catalog.Points(request(words))
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", words, err, want)
		}
	}
}

func TestParseSizes(t *testing.T) {
	got, err := harness.ParseSizes([]string{"0:4", " 4 kib", "3KiB:12288", "400MB", "4096", "7:13"})
	if want := []int{0, 1, 2, 4, 4096, 3072, 6144, 12288, 400_000_000, 7}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func FuzzParseSizes(f *testing.F) {
	for _, seed := range []string{"8", "0:4MiB", "1.5k:", "1:1PiB", "18446744073709551615", "1:2:3"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		sizes, err := harness.ParseSizes([]string{text})
		if err == nil && (len(sizes) == 0 || len(sizes) > 64 || sizes[0] < 0 || !slices.IsSorted(sizes)) {
			t.Errorf("%q gave %v", text, sizes)
		}
	})
}
