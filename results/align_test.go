package results

import (
	"slices"
	"testing"
)

func TestAlignMatchesWhatMeansTheSame(t *testing.T) {
	at := func(algo string, auto Flag, transport string, bytes int) Measurement {
		return Measurement{Point: Point{Suite: "coll", Bench: "bcast", Algo: algo, Auto: auto, Transport: transport, Bytes: bytes}, SamplesUS: []float64{1}}
	}
	ours := []Measurement{at("ring", Yes, "shm", 64), at("flat", Yes, "shm", 8), at("ring", No, "shm", 8)}
	theirs := []Measurement{at("", Yes, "", 8), at("", Yes, "", 64), at("", Yes, "", 128), at("", Yes, "", 256)}
	a := Align(ours, theirs)
	if len(a.Curves) != 1 || len(a.Curves[0].Points) != 2 || a.Curves[0].Points[0].Runs[0][0].Algo != "flat" ||
		a.Unmatched != [2]int{1, 2} || !slices.Equal(a.Differences, []string{"transport: shm → not stated"}) {
		t.Errorf("%+v", a)
	}
}
