// Package results holds what a benchmark run produces: the record of each
// point, the statistics behind it, and its forms as CSV, tables and sentences.
//
// Ranks report a [Measurement] for each [Point] in each launch. [Aggregate]
// turns those into one [Record] a point, and a [Folder] stores them.
// Everything that writes, reads, groups or labels records works from one table
// of columns, so a new axis is a field of Point and one line in columns.go.
package results

// Flag is a yes-or-no axis. Its zero value means that the axis does not apply.
type Flag string

// The two values of a Flag that applies.
const (
	Yes Flag = "yes"
	No  Flag = "no"
)

// FlagOf converts a truth value to a Flag.
func FlagOf(set bool) Flag {
	if set {
		return Yes
	}
	return No
}

// Point says what was measured. An axis that does not apply keeps its zero
// value; only Bytes is meaningful at zero. Points can be compared with ==.
type Point struct {
	Run         string // names the source when several runs are overlaid
	Suite       string
	Bench       string
	Form        string // one of several ways to do the bench's job
	Sync        string
	Window      string
	Algo        string // the algorithm that really ran
	Auto        Flag   // whether the runtime chose Algo by itself
	Protocol    string
	Buffers     string
	Transport   string
	Timing      string // "loop" or "isolated"
	BusyTarget  Flag
	Pattern     string
	Cache       string
	Width       int    // bits in one load or store
	CPUs        string // a [CPUPair]
	PerRank     int    // bytes that each rank moves in an io step
	Ranks       int
	Threads     int // goroutines per rank
	Depth       int // queue depth or piece count
	OpsPerEpoch int
	Bytes       int
}

// Extras are the figures that accompany a time. Zero or nil means not measured.
type Extras struct {
	P50US, P90US, P99US, P999US float64  // percentiles of single operations
	OverlapPercent              *float64 // share of the transfer hidden behind computation
	FloorLineUS                 float64  // one cache line crossing between two cores, one way
	FloorCopyUS                 float64  // a plain copy of the point's Bytes
	CacheBytes                  [3]int   // the sizes of the L1, L2 and L3 data caches
}

// Workings say how a launch came by its times. They are not stored.
type Workings struct {
	Steps                int     // in all the samples together
	AloneUS, ComputingUS float64 // of an overlap: the operation and the computation, each by itself
}

// Measurement is what one launch found for one point.
type Measurement struct {
	Point
	Extras
	Workings
	Launch    int       // counted from 1
	SamplesUS []float64 // the time of one operation in each batch
	Volume    int       // bytes that one operation moves; 0 if bandwidth does not apply
}

// Record is the summary of one point over all launches: one row of the CSV.
type Record struct {
	Point
	Extras
	MedianUS   float64
	CILowUS    float64 // the interval is zero with one launch
	CIHighUS   float64
	Confidence float64 // the interval's real coverage, in percent
	MBPerS     float64 // 10^6 bytes a second
	Launches   int
	Spread     float64 // the slowest launch's median over the fastest's
}

// Interval returns the bounds of the median, or the median twice if it has none.
func (r *Record) Interval() (low, high float64) {
	if r.CILowUS == 0 || r.CIHighUS == 0 {
		return r.MedianUS, r.MedianUS
	}
	return r.CILowUS, r.CIHighUS
}
