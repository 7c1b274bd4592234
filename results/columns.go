package results

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Role says how tables, sentences and figures treat a column.
type Role uint8

// The roles. All but Figure are axes: together they identify a point.
const (
	Subject Role = iota // what is measured
	Mode                // a choice that a program can make: its values compete
	Setting             // a circumstance: its values are shown apart
	Scale               // a quantity that a curve can run over
	Figure              // a measured value
)

// Column describes one field of a Record.
type Column struct {
	Name   string // in the CSV header
	Role   Role
	Title  string // for people
	phrase string // how a value reads beside other axes; %s is the value
	isSize bool
	field  func(*Record) any // a *string, *Flag, *int, *float64 or **float64
}

// columns lists every column in the CSV's order.
var columns = []*Column{
	{"run", Mode, "run", "%s", false, func(r *Record) any { return &r.Run }},
	{"suite", Subject, "suite", "%s", false, func(r *Record) any { return &r.Suite }},
	{"bench", Subject, "benchmark", "%s", false, func(r *Record) any { return &r.Bench }},
	{"form", Mode, "form", "%s form", false, func(r *Record) any { return &r.Form }},
	{"sync", Mode, "sync mode", "%s sync", false, func(r *Record) any { return &r.Sync }},
	{"window", Mode, "window kind", "%s window", false, func(r *Record) any { return &r.Window }},
	{"algo", Mode, "algorithm", "%s algorithm", false, func(r *Record) any { return &r.Algo }},
	{"auto", Mode, "automatic choice", "auto", false, func(r *Record) any { return &r.Auto }},
	{"protocol", Mode, "protocol", "%s protocol", false, func(r *Record) any { return &r.Protocol }},
	{"buffers", Mode, "buffers", "%s buffers", false, func(r *Record) any { return &r.Buffers }},
	{"transport", Setting, "transport", "%s transport", false, func(r *Record) any { return &r.Transport }},
	{"timing", Setting, "timing", "%s timing", false, func(r *Record) any { return &r.Timing }},
	{"busy_target", Setting, "busy target", "busy target", false, func(r *Record) any { return &r.BusyTarget }},
	{"pattern", Setting, "pattern", "%s pattern", false, func(r *Record) any { return &r.Pattern }},
	{"cache", Setting, "cache", "%s cache", false, func(r *Record) any { return &r.Cache }},
	{"width", Setting, "width", "%s bits", false, func(r *Record) any { return &r.Width }},
	{"cpus", Setting, "CPUs", "CPUs %s", false, func(r *Record) any { return &r.CPUs }},
	{"per_rank", Scale, "bytes per rank", "%s per rank", true, func(r *Record) any { return &r.PerRank }},
	{"ranks", Scale, "ranks", "%s ranks", false, func(r *Record) any { return &r.Ranks }},
	{"threads", Scale, "threads", "%s threads", false, func(r *Record) any { return &r.Threads }},
	{"depth", Scale, "depth", "depth %s", false, func(r *Record) any { return &r.Depth }},
	{"ops_per_epoch", Scale, "operations per epoch", "%s ops per epoch", false, func(r *Record) any { return &r.OpsPerEpoch }},
	{"bytes", Scale, "size", "%s", true, func(r *Record) any { return &r.Bytes }},
	figure("median_us", "time per operation", func(r *Record) any { return &r.MedianUS }),
	figure("ci_low_us", "interval from", func(r *Record) any { return &r.CILowUS }),
	figure("ci_high_us", "interval to", func(r *Record) any { return &r.CIHighUS }),
	figure("ci_percent", "confidence", func(r *Record) any { return &r.Confidence }),
	figure("mb_per_s", "bandwidth", func(r *Record) any { return &r.MBPerS }),
	figure("launches", "launches", func(r *Record) any { return &r.Launches }),
	figure("spread", "spread", func(r *Record) any { return &r.Spread }),
	figure("p50_us", "p50", func(r *Record) any { return &r.P50US }),
	figure("p90_us", "p90", func(r *Record) any { return &r.P90US }),
	figure("p99_us", "p99", func(r *Record) any { return &r.P99US }),
	figure("p999_us", "p99.9", func(r *Record) any { return &r.P999US }),
	figure("overlap_percent", "overlap", func(r *Record) any { return &r.OverlapPercent }),
	figure("floor_line_us", "cache line", func(r *Record) any { return &r.FloorLineUS }),
	figure("floor_copy_us", "plain copy", func(r *Record) any { return &r.FloorCopyUS }),
	figure("l1_bytes", "L1 cache", func(r *Record) any { return &r.CacheBytes[0] }),
	figure("l2_bytes", "L2 cache", func(r *Record) any { return &r.CacheBytes[1] }),
	figure("l3_bytes", "L3 cache", func(r *Record) any { return &r.CacheBytes[2] }),
}

// Auto is the label of the runtime's own choice among algorithms or protocols.
const Auto = "auto"

// customary gives the order in which people expect some values; the rest follow by name.
var customary = map[string][]string{
	"suite":    {"p2p", "coll", "rma", "io", "mem"},
	"bench":    {"latency", "bw", "put", "get", "acc", "fop", "shared_update", "allreduce", "bcast", "write_all", "read_all", "read", "write", "write_nt", "copy", "triad"},
	"sync":     {"lock", "flush", "fence", "pscw", "flush_local", "lock_all"},
	"window":   {"allocate", "create", "shared", "dynamic"},
	"protocol": {"eager", "rendezvous"},
	"timing":   {"loop", "isolated"},
	"cache":    {"warm", "cold"},
}

// The columns that other code singles out.
var (
	runColumn     = column("run")
	benchColumn   = column("bench")
	algoColumn    = column("algo")
	autoColumn    = column("auto")
	RanksColumn   = column("ranks")
	BytesColumn   = column("bytes")
	OverlapColumn = column("overlap_percent")
	Percentiles   = []*Column{column("p50_us"), column("p90_us"), column("p99_us"), column("p999_us")}
)

var axes = slices.DeleteFunc(slices.Clone(columns), func(c *Column) bool { return c.Role == Figure })

func figure(name, title string, field func(*Record) any) *Column {
	return &Column{Name: name, Role: Figure, Title: title, field: field}
}

// column finds a column by name, or returns nil.
func column(name string) *Column {
	for _, c := range columns {
		if c.Name == name {
			return c
		}
	}
	return nil
}

// Number returns the value of a numeric column, and whether the record has one.
func (c *Column) Number(r *Record) (float64, bool) {
	switch v := c.field(r).(type) {
	case *int:
		return float64(*v), *v != 0 || v == &r.Bytes
	case *float64:
		return *v, *v != 0
	case **float64:
		if *v != nil {
			return **v, true
		}
	}
	return 0, false
}

// Text returns the value as the CSV holds it: empty if it does not apply.
func (c *Column) Text(r *Record) string {
	switch v := c.field(r).(type) {
	case *string:
		return *v
	case *Flag:
		return string(*v)
	case *int:
		if *v != 0 || v == &r.Bytes {
			return strconv.Itoa(*v)
		}
	default:
		if number, ok := c.Number(r); ok {
			return formatDigits(number, csvDigits)
		}
	}
	return ""
}

// Format writes a value of a Scale column for people: "4 KiB" or "64".
func (c *Column) Format(value float64) string {
	if c.isSize {
		return FormatBytes(int(value))
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

// Phrase describes the record's value on this axis, such as "allocate window"
// or "4 ranks". It is empty if the axis does not apply.
func (c *Column) Phrase(r *Record) string {
	text := c.key(r)
	if text == "" {
		return ""
	}
	if flag, ok := c.field(r).(*Flag); ok {
		if *flag == No {
			return "no " + c.phrase
		}
		return c.phrase
	}
	return c.phraseOf(c.Label(r))
}

// phraseOf puts a value or a range, already written out, into the axis's phrase.
func (c *Column) phraseOf(value string) string {
	if value == "1" {
		return singular.Replace(fmt.Sprintf(c.phrase, value))
	}
	return fmt.Sprintf(c.phrase, value)
}

var singular = strings.NewReplacer("ranks", "rank", "threads", "thread", "ops", "op")

// Label is the record's value on this axis, for people and without the axis's name.
func (c *Column) Label(r *Record) string {
	if value, ok := c.Number(r); ok {
		return c.Format(value)
	}
	return c.key(r)
}

// key is the value by which records are grouped. The automatic choice counts as
// one more algorithm, whichever really ran.
func (c *Column) key(r *Record) string {
	switch {
	case c == autoColumn:
		return ""
	case c == algoColumn && r.Auto == Yes:
		return Auto
	}
	return c.Text(r)
}

// compare orders two records along one axis.
func (c *Column) compare(a, b *Record) int {
	if value, ok := c.field(a).(*int); ok {
		return cmp.Compare(*value, *c.field(b).(*int))
	}
	x, y := c.key(a), c.key(b)
	if x == y {
		return 0
	}
	return cmp.Or(cmp.Compare(c.place(x), c.place(y)), cmp.Compare(x, y))
}

// place puts the customary values of an axis first, and the automatic choice last.
func (c *Column) place(value string) int {
	if at, ok := c.Customary(value); ok {
		return at
	}
	if value == Auto {
		return len(customary[c.Name]) + 1
	}
	return len(customary[c.Name])
}

// Customary returns the fixed position of a well-known value of this axis.
func (c *Column) Customary(value string) (position int, ok bool) {
	position = slices.Index(customary[c.Name], value)
	return position, position >= 0
}
