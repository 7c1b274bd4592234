package results

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	// pmbwField also ends at the separators and quotes of a spreadsheet.
	pmbwField = regexp.MustCompile(`(\w+)=((?:[^\s,;"]|,\d)*)`)
	// pmbwLoop takes apart a name such as ScanRead256PtrUnrollLoop. A leading c marks a loop written in C.
	pmbwLoop = regexp.MustCompile(`^(c?[a-z]{1,20}?)(\d{1,3})([a-z]{0,30})loop$`)
)

// pmbwBenches holds the loops that match ours: the unrolled ones in assembly.
var pmbwBenches = map[string]string{"scanread_ptrunroll": "read", "scanwrite_ptrunroll": "write", "permread_unroll": "chase"}

// readPmbw reports whether the line is one of the results in pmbw's stats.txt.
func (in *importer) readPmbw(line string) bool {
	if line = strings.ToLower(line); !strings.Contains(line, "funcname=") && !strings.Contains(line, "result datetime=") {
		return false
	}
	fields := map[string]string{}
	for _, m := range pmbwField.FindAllStringSubmatch(line, -1) {
		fields[m[1]] = m[2]
	}
	in.begin("pmbw")
	r := reading{Point: pmbwPoint(fields["funcname"])}
	r.Threads, r.Bytes = wholeNumber(fields["nthreads"]), wholeNumber(fields["areasize"])
	bytesPerSecond, err := strconv.ParseFloat(fields["bandwidth"], 64)
	// The rate comes last, so it shows that the bandwidth is whole.
	if _, whole := fields["rate"]; err != nil || !whole || fields["funcname"] == "" || r.Threads == 0 || r.Bytes == 0 {
		in.warn("left out a result that lacks one of funcname, nthreads, areasize, bandwidth and rate")
		return true
	}
	r.mbPerS = bytesPerSecond / 1e6
	r.us = float64(r.Bytes) / r.mbPerS
	if strings.Contains(fields["funcname"], "perm") {
		// All threads chase at once, so a load takes longer than its share of the time.
		seconds, _ := strconv.ParseFloat(fields["time"], 64) // keep refuses the zero
		r.us, r.mbPerS, r.Width = 1e6*seconds*float64(r.Threads)/float64(wholeNumber(fields["testaccess"])), 0, 0
	}
	in.keep(r)
	return true
}

// pmbwPoint puts a loop that we have no bench for in a suite "pmbw".
func pmbwPoint(function string) Point {
	p := Point{Suite: "pmbw", Bench: identifier(function), Buffers: "heap", Ranks: 1}
	if m := pmbwLoop.FindStringSubmatch(function); m != nil {
		p.Bench, p.Width = m[1]+"_"+m[3], wholeNumber(m[2])
	}
	if bench, ok := pmbwBenches[p.Bench]; ok {
		p.Suite, p.Bench = "mem", bench
	} else if !strings.Contains(function, "perm") {
		p.Bench += "_bw" // so that it is shown as a rate
	}
	return p
}
