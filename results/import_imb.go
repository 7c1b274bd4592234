package results

import (
	"regexp"
	"strings"
)

var (
	imbTitle     = regexp.MustCompile(`(?i)^# ?Intel ?\(R\) MPI Benchmark\D*(\d*)`)
	imbBench     = regexp.MustCompile(`(?i)^# ?Benchmarking ([\w-]{1,60})$`)
	imbProcesses = regexp.MustCompile(`(?i)^# ?#processes ?= ?(\d+)`)
	imbGroups    = regexp.MustCompile(`(?i)^# ?\( (\d{1,6}) groups of (\d{1,6}) processes`)
	imbMode      = regexp.MustCompile(`(?i)^# ?MODE: (NON-)?AGGREGATE`)
	imbHeader    = regexp.MustCompile(`(?i)^(#?group )?#(bytes|repetitions) `)
)

// imbPoints holds IMB's benchmarks, other than collectives, whose loops match ours.
// The names of IMB-EXT, which fences, have "ext" before them.
var imbPoints = map[string]Point{
	"pingpong":                 {Suite: "p2p", Bench: "latency"},
	"uniband":                  {Suite: "p2p", Bench: "message_rate"},
	"unidir_put":               imbOneSided("put", "flush", 1),
	"unidir_get":               imbOneSided("get", "flush", 1),
	"unidir_put_aggregate":     imbOneSided("put_bw", "flush", 0),
	"unidir_get_aggregate":     imbOneSided("get_bw", "flush", 0),
	"accumulate":               imbOneSided("acc", "flush", 1),
	"get_accumulate":           imbOneSided("get_acc", "flush", 1),
	"fetch_and_op":             imbOneSided("fop", "flush", 1),
	"compare_and_swap":         imbOneSided("cas", "flush", 1),
	"ext_unidir_put":           imbOneSided("put", "fence", 1),
	"ext_unidir_get":           imbOneSided("get", "fence", 1),
	"ext_unidir_put_aggregate": imbOneSided("put_bw", "fence", 0),
	"ext_unidir_get_aggregate": imbOneSided("get_bw", "fence", 0),
}

func imbOneSided(bench, sync string, ops int) Point {
	return Point{Suite: "rma", Bench: bench, Sync: sync, Window: "create", OpsPerEpoch: ops}
}

// imbState is what the lines above a table have said.
type imbState struct {
	part        string // goes before a benchmark's name
	binaryRates bool
	bench, mode string
	ranks       int
}

// readIMB reports whether the line is one of IMB's, other than a row.
func (in *importer) readIMB(line string) bool {
	if !strings.Contains(line, "#") {
		return false
	}
	b := &in.imb
	if m := imbTitle.FindStringSubmatch(line); m != nil {
		in.begin("IMB")
		// Up to version 4.1, before versions were years, a megabyte was 2^20 bytes.
		*b = imbState{binaryRates: len(m[1]) == 1}
		if upper := strings.ToUpper(line); strings.Contains(upper, "MPI-2 PART") || strings.Contains(upper, "EXT PART") {
			b.part = "ext_"
		}
		return true
	}
	if m := imbBench.FindStringSubmatch(line); m != nil {
		in.begin("IMB")
		b.bench, b.mode, b.ranks, in.osu.active = b.part+identifier(m[1]), "", 0, false
		return true
	}
	if m := imbProcesses.FindStringSubmatch(line); m != nil {
		b.ranks = wholeNumber(m[1])
	} else if m := imbGroups.FindStringSubmatch(line); m != nil {
		b.ranks = wholeNumber(m[1]) * wholeNumber(m[2])
	} else if m := imbMode.FindStringSubmatch(line); m != nil {
		if in.table, b.mode = nil, ""; m[1] == "" {
			b.mode = "_aggregate"
		}
	} else if b.bench != "" && imbHeader.MatchString(line) {
		in.openTable(b.point(), strings.Fields(line), b.megabyte())
	}
	return strings.HasPrefix(line, "#")
}

func (b *imbState) megabyte() float64 {
	if b.binaryRates {
		return (1 << 20) / 1e6
	}
	return 1
}

// point puts a benchmark that we have no bench for in a suite "imb".
func (b *imbState) point() Point {
	name := b.bench + b.mode
	p, known := imbPoints[name]
	if twin, ok := FindOSUProgram("osu_" + name); ok && twin.Point.Suite == "coll" && !twin.Divides {
		p = twin.Point // both tools name collectives as MPI does
	} else if !known {
		p = Point{Suite: "imb", Bench: name}
	}
	p.Ranks = b.ranks
	return programPoint(p)
}
