package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func wantMatches(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			t.Errorf("no %q in:\n%s", pattern, text)
		}
	}
}

func TestPredictRanksFromFlags(t *testing.T) {
	out, _ := succeed(t, t.TempDir(), "predict Allreduce --latency 1us --bandwidth 1GB/s --np 4096 --sizes 1000")
	wantMatches(t, out, "^Predictions, not measurements", `recursive_doubling +24\.0 µs +1\.00x\n +rabenseifner`, "shm, as it is not a plan")
}

func TestMeasureFitAndPredict(t *testing.T) {
	dir := t.TempDir()
	out, _ := succeed(t, dir, "--suite p2p --bench latency,gap,send_overhead,recv_overhead,flop,local_call --sizes 8,512,4096 --launches 1 --out p2p")
	wantMatches(t, out, "A message of n bytes takes", "LogGP: L = ", "A floating-point operation takes")
	wantMatches(t, onlyFile(t, filepath.Join(dir, "p2p", "p2p-model.svg")), "latency: error", "gap: error")
	out, _ = succeed(t, dir, "fit p2p")
	wantMatches(t, out, `gap +8 B to 4 KiB`)

	succeed(t, dir, "--suite coll --bench barrier --algo tree,shm --launches 1 --out coll")
	out, warnings := succeed(t, dir, "predict --from p2p --against coll")
	wantMatches(t, out, `barrier +tree +2 `, `Median error: [\d.]+% over 1 point`)
	wantMatches(t, warnings, "too little of echo, swap, local_sum,")
	if err := fitCommand([]string{filepath.Join(dir, "coll")}); err == nil || !strings.Contains(err.Error(), "needs p2p latency") {
		t.Errorf("a run without latency gave %v", err)
	}
}

func TestPredictNamesMistakes(t *testing.T) {
	const machine = " --latency 1us --bandwidth 1GB"
	for args, want := range map[string]string{
		"bcast":                            "describe the machine",
		"bcast --from run" + machine:       "not both",
		"bcast --np 4097" + machine:        "1 to 4096 ranks",
		"bcast --gap -1us" + machine:       "negative",
		"bcast --bandwidth 0":              "bytes a second",
		"bcast --on-host run" + machine:    "needs --ppn",
		"bcast --against run" + machine:    "leave them out",
		"bcast,broadcast --np 2" + machine: "no collective",
	} {
		if err := predictCommand(strings.Fields(args)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("predict %s: got %v, want %q", args, err, want)
		}
	}
}
