package results

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// brokenRatio is how much slower a collective must be before a guideline counts as broken.
const brokenRatio = 1.25

// substitute is a collective that does part of another's job.
type substitute struct {
	bench     string
	allBlocks bool // it moves every rank's block, so its size is bytes times ranks
}

// guidelines name collectives that should be no slower than others that can stand in for them.
var guidelines = []struct {
	bench string
	by    []substitute
}{
	{"allreduce", []substitute{{bench: "reduce"}, {bench: "bcast"}}},
	{"allgather", []substitute{{bench: "gather"}, {bench: "bcast", allBlocks: true}}},
	{"allgather", []substitute{{bench: "alltoall"}}},
	{"gather", []substitute{{bench: "allgather"}}},
	{"reduce", []substitute{{bench: "allreduce"}}},
}

// tally counts the points at which one guideline was checked and broken.
type tally struct {
	checked, broken int
	worstRatio      float64
	worst           *Record
	against         string // what the worst point lost to, if the guideline does not say
}

func (t *tally) add(r *Record, broken bool, limitUS float64, against string) {
	t.checked++
	if !broken {
		return
	}
	t.broken++
	if ratio := r.MedianUS / limitUS; ratio > t.worstRatio {
		t.worstRatio, t.worst, t.against = ratio, r, against
	}
}

func brokenGuidelines(records []Record) []string {
	coll := filter(records, func(r Record) bool { return r.Suite == "coll" })
	Sort(coll)
	// Guidelines are about what a program gets, not about forced algorithms.
	given := filter(coll, func(r Record) bool { return r.Auto != No })
	curves := groupBy(given, without(axes, algoColumn, BytesColumn)...)
	for _, curve := range curves {
		slices.SortFunc(curve, func(a, b Record) int { return cmp.Compare(a.Bytes, b.Bytes) })
	}

	var sentences []string
	report := func(claim string, t tally) {
		if t.broken > 0 {
			sentences = append(sentences, fmt.Sprintf("Broken guideline: %s at %d of %d points, most (%s%s) for %s.",
				claim, t.broken, t.checked, formatRatio(t.worstRatio), t.against, describe(t.worst, without(telling(coll), algoColumn))))
		}
	}
	for _, g := range guidelines {
		var parts []string
		for _, part := range g.by {
			parts = append(parts, part.bench)
		}
		report(g.bench+" is slower than "+strings.Join(parts, " plus "), checkSubstitutes(curves, g.bench, g.by))
	}
	report("a smaller size is slower than a larger", checkSizes(curves))
	report("auto is slower than the best algorithm", checkAuto(coll))
	return sentences
}

func checkSubstitutes(curves [][]Record, bench string, by []substitute) (t tally) {
	setting := without(axes, benchColumn, algoColumn, BytesColumn)
	for _, peers := range partition(curves, func(curve *[]Record) string { return keyOf(&(*curve)[0], setting) }) {
		named := map[string][]Record{}
		for _, curve := range peers {
			named[curve[0].Bench] = curve
		}
		for _, r := range named[bench] {
			var parts []*Record
			var total float64
			for _, s := range by {
				if part := s.find(named[s.bench], &r); part != nil {
					parts, total = append(parts, part), total+part.MedianUS
				}
			}
			if len(parts) == len(by) {
				t.add(&r, slower(&r, brokenRatio, parts...), total, "")
			}
		}
	}
	return t
}

// find returns the smallest point of the curve that moves enough to stand in for
// r. A larger size than needed can only make the guideline easier to keep.
func (s substitute) find(curve []Record, r *Record) *Record {
	size := r.Bytes
	if s.allBlocks {
		size *= r.Ranks
	}
	at, _ := slices.BinarySearchFunc(curve, size, func(part Record, size int) int { return cmp.Compare(part.Bytes, size) })
	if at == len(curve) {
		return nil
	}
	return &curve[at]
}

func checkSizes(curves [][]Record) (t tally) {
	for _, curve := range curves {
		fastest := &curve[len(curve)-1] // of the larger sizes
		for i := len(curve) - 2; i >= 0; i-- {
			r := &curve[i]
			t.add(r, slower(r, brokenRatio, fastest), fastest.MedianUS, " against "+FormatBytes(fastest.Bytes))
			if r.MedianUS < fastest.MedianUS {
				fastest = r
			}
		}
	}
	return t
}

func checkAuto(coll []Record) (t tally) {
	for _, group := range groupBy(coll, without(axes, algoColumn)...) {
		at := slices.IndexFunc(group, func(r Record) bool { return r.Auto == Yes })
		if at >= 0 && len(group) > 1 {
			best := &race(group).leaders[0]
			t.add(&group[at], autoLoses(&group[at], best), best.MedianUS, ", "+group[at].Algo+" against "+best.Algo)
		}
	}
	return t
}

// autoLoses ignores a loss to the very algorithm that was chosen: that is noise.
func autoLoses(auto, best *Record) bool {
	return auto.Algo != best.Algo && slower(auto, brokenRatio, best)
}
