package main

import (
	"bufio"
	"context"
	"encoding/csv"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/mpi"
)

// asCommand makes the test binary behave as gobench.
const asCommand = "GOBENCH_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == programName {
		mpi.Main(program)
		return
	}
	if os.Getenv(asCommand) != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

func gobenchIn(t *testing.T, dir, args string) *exec.Cmd {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(ctx, self, strings.Fields(args)...)
	// Under -race, every process would otherwise sleep for a second as it exits.
	cmd.Dir, cmd.Env = dir, append(os.Environ(), asCommand+"=1", "GORACE=atexit_sleep_ms=0")
	return cmd
}

func succeed(t *testing.T, dir, args string) (stdout, stderr string) {
	t.Helper()
	var messages strings.Builder
	cmd := gobenchIn(t, dir, args)
	cmd.Stderr = &messages
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("gobench %s: %v\n%s", args, err, &messages)
	}
	return string(out), messages.String()
}

func rowsOf(t *testing.T, text string) (rows []map[string]string) {
	t.Helper()
	lines, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range lines[1:] {
		row := map[string]string{}
		for i, name := range lines[0] {
			row[name] = line[i]
		}
		rows = append(rows, row)
	}
	return rows
}

// onlyFile returns the contents of the one file that the pattern matches.
func onlyFile(t *testing.T, pattern ...string) string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(pattern...))
	if err != nil || len(paths) != 1 {
		t.Fatalf("%v matches %v, %v", pattern, paths, err)
	}
	text, err := os.ReadFile(paths[0])
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func wantEmpty(t *testing.T, dir string) {
	t.Helper()
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestCSVHasOneRowForEachPointAndNothingElse(t *testing.T) {
	dir := t.TempDir()
	out, _ := succeed(t, dir, "--suite rma,p2p --bench PUT,latency, --sync lock,fence --window create --sizes 0,4KiB --np 2 --launches 1 --csv -")
	var got []string
	for _, row := range rowsOf(t, out) {
		got = append(got, strings.Join([]string{row["suite"], row["bench"], row["sync"], row["window"], row["bytes"]}, "/"))
		median, _ := strconv.ParseFloat(row["median_us"], 64)
		if median <= 0 || row["ranks"] != "2" || row["buffers"] != "heap" || row["transport"] != "shm" ||
			row["ci_low_us"] != "" || row["floor_line_us"] == "" || (row["mb_per_s"] == "") != (row["bytes"] == "0") {
			t.Errorf("got %v", row)
		}
	}
	slices.Sort(got)
	want := []string{"p2p/latency///0", "p2p/latency///4096",
		"rma/put/fence/create/0", "rma/put/fence/create/4096", "rma/put/lock/create/0", "rma/put/lock/create/4096"}
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	wantEmpty(t, dir)
}

func TestARunLeavesAFolderThatNoOtherRunOverwrites(t *testing.T) {
	dir := t.TempDir()
	const args = "--bench put --sync flush,fence --sizes 8,1KiB --launches 1 --out mine"
	table, messages := succeed(t, dir, args)
	if !strings.Contains(table, "1 KiB") || !strings.Contains(table, "Findings") || !strings.Contains(messages, "100%") {
		t.Errorf("got:\n%s\n%s", table, messages)
	}
	if samples := rowsOf(t, onlyFile(t, dir, "mine", results.SamplesFile)); len(samples) != 4*15 {
		t.Errorf("%d raw samples, want 15 for each of 4 points", len(samples))
	}
	var run results.Run
	if err := json.Unmarshal([]byte(onlyFile(t, dir, "mine", results.RunFile)), &run); err != nil || run.Machine == nil ||
		run.Binding == "" || run.Transport != "shm" || run.GoVersion == "" || strings.Join(run.Command[1:], " ") != args {
		t.Errorf("got %+v, %v", run, err)
	}
	for _, format := range []string{"*.png", "*.svg", "report.html"} {
		if figures, _ := filepath.Glob(filepath.Join(dir, "mine", format)); len(figures) == 0 {
			t.Errorf("no %s", format)
		}
	}

	first := onlyFile(t, dir, "mine", results.ResultsFile)
	out, err := gobenchIn(t, dir, args).CombinedOutput()
	if err == nil || !strings.Contains(string(out), "already holds a run") || onlyFile(t, dir, "mine", results.ResultsFile) != first {
		t.Errorf("a second run: %v, %s", err, out)
	}
}

func TestStartupIsTimedForEachRankCount(t *testing.T) {
	out, _ := succeed(t, t.TempDir(), "--bench startup --np 1,2 --quick --csv -")
	rows := rowsOf(t, out)
	if len(rows) != 2 || rows[0]["ranks"] != "1" || rows[1]["ranks"] != "2" || rows[1]["launches"] != "2" || rows[1]["ci_high_us"] == "" {
		t.Errorf("got %v", rows)
	}
}

func TestCtrlCKeepsFinishedPoints(t *testing.T) {
	dir := t.TempDir()
	cmd := gobenchIn(t, dir, "--bench fop --sync flush --launches 10000")
	messages, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(messages); lines.Scan(); {
		if strings.Contains(lines.Text(), "launch 1 of") {
			if err := cmd.Process.Signal(os.Interrupt); err != nil {
				t.Fatal(err)
			}
		}
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("got %v, want status 130", err)
	}
	if rows := rowsOf(t, onlyFile(t, dir, "results", "*-rma", results.ResultsFile)); len(rows) != 1 {
		t.Errorf("got %v", rows)
	}
	if run := onlyFile(t, dir, "results", "*", results.RunFile); !strings.Contains(run, `"interrupted": true`) {
		t.Errorf("got %s", run)
	}
}

func TestBadCommandLinesAreRefusedBeforeAnythingStarts(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	for args, want := range map[string]string{
		"lst":                                   "run, tune",
		"version 2":                             "takes no arguments",
		"list rmaa":                             "choose from p2p",
		"explain iallreduce":                    "explain allreduce --nonblocking",
		"run -n 2 main.go":                      "build it first",
		"--quick":                               "say what to measure",
		"--suite rma --syn lock":                "gobench --help",
		"--suite rma --sync=":                   "choose from lock",
		"--suite rma --sizes 8, 16":             "commas and no spaces",
		"--suite rma --sizes 100TiB":            "of memory",
		"--suite rma --protocol eager":          "applies to none",
		"--suite p2p --busy-target":             "applies to none",
		"--suite rma --transport udp":           "choose auto or tcp",
		"--bench shared_update --transport tcp": "memory that all ranks share",
		"--suite p2p --hosts a:1,b:1 --np 3":    "do not fit",
		"--suite rma --bind socket":             "core, numa, none",
		"--suite rma --launches 0":              "--launches must",
		"--suite rma --budget -1s":              "--budget must",
		"--suite rma --budget 1m --quick":       "give one of them",
		"--suite rma --csv out.csv":             "--csv - > FILE",
		"--suite rma --csv - --out results":     "--out does not apply",
	} {
		if err := dispatch(strings.Fields(args)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
	wantEmpty(t, dir)
}

func TestListVersionAndHelp(t *testing.T) {
	for args, want := range map[string]string{
		"":         "Examples:",
		"help run": "gobench run -n 4",
		"list":     "--form lock,accumulate,atomic",
		"version":  " go1.",
	} {
		if out, _ := succeed(t, t.TempDir(), args); !strings.Contains(out, want) {
			t.Errorf("gobench %s: no %q in\n%s", args, want, out)
		}
	}
}

func TestListShowsOnlyTheNamedSuite(t *testing.T) {
	if out, _ := succeed(t, t.TempDir(), "list rma"); !strings.HasPrefix(out, "rma: ") || strings.Contains(out, "write_all") {
		t.Errorf("got\n%s", out)
	}
}

func TestTheExamplesInTheHelpAreValid(t *testing.T) {
	_, examples, _ := strings.Cut(benchHelp, "Examples:\n")
	for example := range strings.Lines(examples) {
		f := newBenchFlags()
		err := f.Parse(strings.Fields(example)[1:])
		if err == nil {
			err = f.check()
		}
		if err == nil {
			_, err = f.newSession()
		}
		if err != nil {
			t.Errorf("%s: %v", example, err)
		}
	}
}
