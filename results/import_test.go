package results

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
)

const (
	osuLatencyText = `
# OSU MPI Latency Test v7.4
# Datatype: MPI_CHAR.
# Size       Avg Latency(us)        Validation
8                       0.50              Pass
1024                    2.56              Pass
`
	imbText = `#    Intel(R) MPI Benchmarks 2021.10, MPI-1 part
# PingPong
# Benchmarking PingPong
# #processes = 2
# ( 2 additional processes waiting in MPI_Barrier)
       #bytes #repetitions      t[usec]   Mbytes/sec
            0         1000         0.30         0.00
           64         1000         0.32       203.10
# Benchmarking Bcast
# #processes = 4
       #bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]
           16         1000         1.00         3.00         2.00
# Benchmarking Barrier
# #processes = 4
 #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]
         1000         0.70         0.90         0.80
`
	pmbwText = "RESULT\tdatetime=2020-05-06 07:08:09\thost=a\tfuncname=ScanWrite128PtrUnrollLoop\tnthreads=2\tareasize=4096" +
		"\ttestaccess=500000000\ttime=1.0\tbandwidth=8000000000.25\trate=2e-09\n" +
		"RESULT\tdatetime=2020-05-06 07:08:10\thost=a\tfuncname=PermRead64UnrollLoop\tnthreads=2\tareasize=8192" +
		"\ttestaccess=500000000\ttime=1.5\tbandwidth=2666666666.5\trate=3e-09\n"
)

// brief writes each record on a line: its axes, its time and its rate.
func brief(records []Record) string {
	var lines []string
	for i, r := range records {
		var words []string
		for _, c := range without(axes, column("buffers"), column("protocol"), column("busy_target")) {
			words = append(words, c.key(&records[i]))
		}
		lines = append(lines, fmt.Sprintf("%s: %.4g us, %.4g MB/s", strings.Join(strings.Fields(strings.Join(words, " ")), " "), r.MedianUS, r.MBPerS))
	}
	return strings.Join(lines, "\n")
}

func imported(t *testing.T, text string) Source {
	t.Helper()
	s, err := readSource(strings.NewReader(text))
	if err != nil {
		t.Fatalf("%v, in:\n%s", err, text)
	}
	return s
}

func TestOtherToolsMapOntoOurPoints(t *testing.T) {
	const imbOneSidedTable = "# Benchmarking Unidir_Get\n# #processes = 2\n#    MODE: %s\n#bytes #repetitions t[usec] Mbytes/sec\n8 100 %s\n"
	for text, want := range map[string]string{
		osuLatencyText: "p2p latency 2 8: 0.5 us, 16 MB/s\np2p latency 2 1024: 2.56 us, 400 MB/s",
		"# OSU MPI Bi-Directional Bandwidth Test v3.1.1\n# Size     Bi-Bandwidth (MB/s)\n64 128.00\n":                                      "p2p bibw 2 64: 0.5 us, 128 MB/s",
		"# OSU MPI Multiple Bandwidth / Message Rate Test\n# [ pairs: 3 ] [ window size: 32 ]\n# Size MB/s Messages/s\n1 0.25 250400.00\n": "p2p message_rate 6 32 1: 3.994 us, 0.25 MB/s",
		"# OSU MPI_Get latency Test v5.8\n# Window creation: MPI_Win_create_dynamic\n# Synchronization: MPI_Win_lock_all/unlock_all\n" +
			"# Size Latency (us)\n4 2.00\n": "rma get lock_all dynamic 2 1 4: 2 us, 2 MB/s",
		"+ srun -N 2 -n 16 ./osu_alltoall -f\n# OSU MPI All-to-All Personalized Exchange Latency Test v7.4\n" +
			"# Size Avg Latency(us) Min Latency(us) Max Latency(us) Iterations\n8 4.00 3.00 6.00 1000\n": "coll alltoall blocking auto 16 8: 4 us, 2 MB/s",
		"# OSU MPI Non-blocking Barrier Latency Test\n Overall(us) Compute(us) Pure Comm.(us) Overlap(%)\n 3.00 2.00 2.00 50.00\n":        "coll ibarrier auto 0: 3 us, 0 MB/s",
		"# OSU MPI Reduce_scatter Latency Test\n# Size Avg Latency(us)\n8 4.00\n":                                                         "osu reduce_scatter blocking auto 8: 4 us, 2 MB/s",
		"# OSU OpenSHMEM Put Test\n# Size Latency (us)\n8 4.00\n":                                                                         "osu openshmem_put 8: 4 us, 2 MB/s",
		"# OSU MPI Latency Test\n# Datatype: MPI_CHAR.\n# Size Latency (us)\n8 1.00\n# Datatype: MPI_INT.\n# Size Latency (us)\n8 2.00\n": "p2p latency 2 8: 1 us, 8 MB/s\np2p latency_mpi_int 2 8: 2 us, 4 MB/s",
		"# OSU MPI Barrier Latency Test\n# Avg Latency(us) Validation\n 0.75 Pass\n":                                                      "coll barrier blocking auto 0: 0.75 us, 0 MB/s",
		imbText: "p2p latency 2 0: 0.3 us, 0 MB/s\np2p latency 2 64: 0.32 us, 203.1 MB/s\n" +
			"coll bcast blocking auto 4 16: 2 us, 8 MB/s\ncoll barrier blocking auto 4 0: 0.8 us, 0 MB/s",
		"# Intel(R) MPI Benchmarks 2019, MPI-RMA part\n" + fmt.Sprintf(imbOneSidedTable, "NON-AGGREGATE", "2.00 4.00") +
			fmt.Sprintf(imbOneSidedTable, "AGGREGATE", "0.50 16.00"): "rma get flush create 2 1 8: 2 us, 4 MB/s\nrma get_bw flush create 2 8: 0.5 us, 16 MB/s",
		"# Intel (R) MPI Benchmarks 4.1, MPI-2 part\n" + fmt.Sprintf(imbOneSidedTable, "NON-AGGREGATE", "0.08 95.37"): "rma get fence create 2 1 8: 0.08 us, 100 MB/s",
		pmbwText: "mem write 128 1 2 4096: 0.512 us, 8000 MB/s\nmem chase 1 2 8192: 0.006 us, 0 MB/s",
		"RESULT funcname=ScanRead64IndexSimpleLoop nthreads=1 areasize=1000 bandwidth=2e9 rate=4e-9": "pmbw scanread_indexsimple_bw 64 1 1 1000: 0.5 us, 2000 MB/s",
	} {
		s := imported(t, text)
		got, wanted := strings.Split(brief(s.Records), "\n"), strings.Split(want, "\n")
		if len(got) != len(wanted) || len(linesMissing(wanted, got)) > 0 || s.Warnings != nil {
			t.Errorf("%s\ngives\n%s\nand %q; want\n%s", text, brief(s.Records), s.Warnings, want)
		}
	}
}

func TestDeviceBuffersStayApartFromHostBuffers(t *testing.T) {
	const table = "# OSU MPI-CUDA Latency Test v5.9\n# Send Buffer on %s and Receive Buffer on HOST (H)\n# Size Latency (us)\n8 1.00\n"
	r := imported(t, fmt.Sprintf(table, "DEVICE (D)")+fmt.Sprintf(table, "HOST (H)")).Records
	if len(r) != 2 || r[0].Bench != "latency" || r[0].Buffers != "device_host" || r[1].Buffers != "heap" {
		t.Errorf("got %+v", r)
	}
}

func TestLaunchersLeaveTheResultsAsTheyAre(t *testing.T) {
	clean := osuLatencyText + imbText + pmbwText
	want := imported(t, clean)
	if len(want.Records) != 8 || want.Tool != "OSU, IMB and pmbw" {
		t.Fatalf("%s gives\n%s", want.Tool, brief(want.Records))
	}
	for _, ending := range []string{
		"\r\n", "\n\n", "\n[1,0]<stdout>:", "\n[prterun-n1-77@1,0]<stdout>: ", "[1,0]<stdout>:\n", "\nWed May  6 07:08:09 2020[1,0]<stdout>:", "\n[0] ", "\n  0: ", "\n\x1b[0m",
		"\n3 more processes have sent help message\n", "\n[n1:4242] UCX WARN 12 0.50\n", "\n# a remark\n", "\n------\n", "\n2020-05-06 07:08 done\n",
	} {
		if got := imported(t, strings.ReplaceAll(clean, "\n", ending)); !reflect.DeepEqual(got, want) {
			t.Errorf("with %q:\n%s\n%q", ending, brief(got.Records), got.Warnings)
		}
	}
}

func TestACutFileNeverGivesAWrongValue(t *testing.T) {
	for _, text := range []string{osuLatencyText, imbText, pmbwText, "# OSU MPI Bandwidth Test\n# Size Bandwidth (MB/s)\n1 12.34\n1024 5678.91\n"} {
		whole := strings.Split(brief(imported(t, text).Records), "\n")
		for end := range len(text) {
			if s, err := readSource(strings.NewReader(text[:end])); err == nil && len(linesMissing(strings.Split(brief(s.Records), "\n"), whole)) > 0 {
				t.Errorf("%q gives\n%s", text[:end], brief(s.Records))
			}
		}
	}
}

func TestRowsThatAreLeftOutAreNamed(t *testing.T) {
	for row, want := range map[string]string{
		"2048 3.1":                  "line 7: left out \"2048 3.1\"",
		"2048 3.10 Fail\n":          "failed the tool's validation",
		"2048 0.00 Pass\n":          "zero",
		"2048 3.10[n1] oops Pass\n": "not a whole row",
		"2048 time-out.\n":          "time-out",
	} {
		if s := imported(t, osuLatencyText+row); len(s.Records) != 2 || len(s.Warnings) != 1 || !strings.Contains(s.Warnings[0], want) {
			t.Errorf("%q gives %d records and %q", row, len(s.Records), s.Warnings)
		}
	}
	for text, want := range map[string]string{"# OSU MPI Latency Test\n": "no result", "8 0.50\n": "nor is it output of OSU", " \n": "empty"} {
		if _, err := readSource(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestRepeatedTablesAreLaunches(t *testing.T) {
	const table = "# OSU MPI Broadcast Latency Test\n# Size Avg Latency(us)\n8 %.2f\n"
	s := imported(t, fmt.Sprintf(table+table+table, 1.0, 4.0, 2.0))
	if r := s.Records[0]; len(s.Records) != 1 || r.Launches != 3 || r.MedianUS != 2 || r.CIHighUS != 4 || len(s.Warnings) != 1 {
		t.Fatalf("got %+v and %q", s.Records, s.Warnings)
	}
	var text strings.Builder
	const line = "BenchmarkColl_bcast/form=blocking/algo=auto/buffers=heap/bytes=8\t1\t%d ns/op\t%d MB/s\n"
	if err := WriteBenchstat(&text, s.Records, s.Measurements); err != nil || text.String() != fmt.Sprintf(line+line+line, 1000, 8, 4000, 2, 2000, 4) {
		t.Errorf("got %v and\n%s", err, &text)
	}
}

func TestEveryOSUTitleNamesOneProgram(t *testing.T) {
	for _, program := range OSUPrograms {
		if got := osuProgramTitled(program.title); got != program {
			t.Errorf("%s is taken for %s", program.Name, got.Name)
		}
	}
}

// Whatever is imported must survive each format that it can be converted to.
func FuzzImport(f *testing.F) {
	for _, seed := range []string{osuLatencyText, imbText, pmbwText, "# gobench osu_ibcast: 4 ranks\n# Size Overall(us) Overlap(%)\n8 1.00 5.00\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := readSource(strings.NewReader(text))
		if err != nil {
			return
		}
		if again, err := ReadCSV(strings.NewReader(csvOf(t, s.Records))); err != nil || len(again) != len(s.Records) {
			t.Errorf("%d of %d records come back: %v", len(again), len(s.Records), err)
		}
		var out strings.Builder
		if err := WriteJSON(&out, s.Records); err != nil || !json.Valid([]byte(out.String())) {
			t.Errorf("%v in %s", err, &out)
		}
	})
}

// linesMissing returns the lines that are not among the others.
func linesMissing(lines, others []string) []string {
	return filter(lines, func(line string) bool { return !slices.Contains(others, line) })
}
