package results

import (
	"slices"
	"strings"
	"testing"
)

func timed(p Point, us float64) Record {
	return Record{Point: p, MedianUS: us, CILowUS: 0.98 * us, CIHighUS: 1.02 * us}
}

// putCurve has one time for each size from 1 KiB, doubling.
func putCurve(sync string, times ...float64) []Record {
	var records []Record
	for i, us := range times {
		records = append(records, timed(Point{Suite: "rma", Bench: "put", Sync: sync, Ranks: 2, Bytes: 1024 << i}, us))
	}
	return records
}

func collective(bench, algo string, auto Flag, bytes int, us float64) Record {
	return timed(Point{Suite: "coll", Bench: bench, Algo: algo, Auto: auto, Ranks: 4, Bytes: bytes}, us)
}

func allreduce(bytes int, ring, tree, auto float64) []Record {
	return []Record{
		collective("allreduce", "ring", No, bytes, ring),
		collective("allreduce", "tree", No, bytes, tree),
		collective("allreduce", "tree", Yes, bytes, auto),
	}
}

func tableOf(t testing.TB, records []Record) string {
	t.Helper()
	var text strings.Builder
	if err := WriteTable(&text, records); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestFindingsSayWhoWinsWhere(t *testing.T) {
	wide := putCurve("flush", 2)
	wide[0].CILowUS = 1
	for want, records := range map[string][]Record{
		"flush wins up to 2 KiB (by 2.0x to 4.0x); a tie at 4 KiB; lock wins from 8 KiB (by 1.5x)": slices.Concat(
			putCurve("lock", 4, 4, 4, 4, 4), putCurve("flush", 1, 2, 4.19, 6, 6)),
		"lock and flush tie for first throughout (3.0x ahead of the rest)": slices.Concat(
			putCurve("lock", 1, 1), putCurve("flush", 1, 1), putCurve("fence", 3, 3)),
		"of 5 points, lock wins at 3 and flush wins at 2": slices.Concat(
			putCurve("lock", 1, 3, 1, 3, 1), putCurve("flush", 2, 2, 2, 2, 2)),
		"too noisy to tell": slices.Concat(putCurve("lock", 1), wide),
		"too noisy to tell, though fence is clearly behind": slices.Concat(putCurve("lock", 1), wide, putCurve("fence", 3)),
		"a tie up to 2 KiB": slices.Concat(putCurve("lock", 1, 1, 1), putCurve("flush", 1, 1)),
	} {
		if got := Findings(records); !slices.Equal(got, []string{"put by sync mode: " + want + "."}) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestBrokenGuidelines(t *testing.T) {
	auto := func(bench string, bytes int, us float64) Record { return collective(bench, "flat", Yes, bytes, us) }
	for _, c := range []struct {
		want    string
		records []Record
	}{
		{"allreduce is slower than reduce plus bcast at 1 of 1 points, most (2.0x)", []Record{auto("allreduce", 8, 4), auto("reduce", 8, 1), auto("bcast", 8, 1)}},
		{"", []Record{auto("allreduce", 8, 2.2), auto("reduce", 8, 1), auto("bcast", 8, 1)}},
		{"allgather is slower than gather plus bcast at 1 of 1 points, most (2.0x)", []Record{auto("allgather", 8, 8), auto("gather", 8, 1), auto("bcast", 8, 1), auto("bcast", 32, 3)}},
		{"allgather is slower than alltoall", []Record{auto("allgather", 8, 2), auto("alltoall", 8, 1)}},
		{"gather is slower than allgather", []Record{auto("gather", 8, 2), auto("allgather", 8, 1)}},
		{"reduce is slower than allreduce", []Record{auto("reduce", 8, 2), auto("allreduce", 8, 1)}},
		{"(3.0x against 16 B)", []Record{auto("bcast", 8, 3), collective("bcast", "tree", Yes, 16, 1)}},
		{"(2.0x, tree against ring)", allreduce(8, 1, 2, 2)},
		{"", allreduce(8, 3, 1, 2)},
	} {
		got := brokenGuidelines(c.records)
		if len(got) != min(len(c.want), 1) || !strings.Contains(strings.Join(got, ""), c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestTablePutsSizesDownAndModesAcross(t *testing.T) {
	const want = `rma put: time per operation (2 ranks)
   size     lock     flush 
  1 KiB  4.00 µs    500 ns*
  2 KiB  4.00 µs   4.00 µs 
  4 KiB  9.00 µs         - 
`
	if got := tableOf(t, slices.Concat(putCurve("flush", 0.5, 4), putCurve("lock", 4, 4, 9))); !strings.HasPrefix(got, want) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestHeadingsSayWhatALoneSeriesShows(t *testing.T) {
	rate, tail := timed(Point{Bench: "message_rate", Bytes: 8}, 0.05), timed(Point{Bench: "percentiles"}, 2)
	rate.MBPerS, tail.P50US = 160, 1
	got := strings.Join(strings.Fields(tableOf(t, []Record{rate, tail})), " ")
	for _, want := range []string{
		"bandwidth interval time per operation messages/s 160 MB/s 157 MB/s to 163 MB/s 50.0 ns 20.0 M",
		"mean interval p50 2.00 µs",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
}

func TestChartsFollowWhatVaries(t *testing.T) {
	var records []Record
	for _, transport := range []string{"shm", "tcp"} {
		for depth := 1; depth <= 3; depth++ {
			records = append(records, timed(Point{Run: "on-" + transport, Bench: "match", Transport: transport, Depth: depth, Bytes: 8}, 1))
		}
	}
	c := Charts(records)[0]
	if c.X.Name != "depth" || c.Fixed != "8 B" || len(c.Panels) != 1 || c.Panels[0].Series[1].Name() != "on-tcp, tcp transport" {
		t.Errorf("got %+v", c)
	}
}

func TestFormsWithTheirOwnSyncModesCompete(t *testing.T) {
	got := Findings([]Record{
		timed(Point{Bench: "distribute", Form: "bcast"}, 2),
		timed(Point{Bench: "distribute", Form: "get", Sync: "fence"}, 1),
	})
	if !slices.Equal(got, []string{"distribute by form: get wins (by 2.0x)."}) {
		t.Errorf("got %q", got)
	}
}
