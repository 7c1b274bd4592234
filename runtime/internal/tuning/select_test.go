package tuning

import (
	"strings"
	"testing"

	"github.com/gobench/gobench/runtime/internal/plan"
)

func sampleTable(t *testing.T) *Table {
	t.Helper()
	table, err := NewTable(sample)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func TestEveryCallGetsAnAlgorithmThatApplies(t *testing.T) {
	table := sampleTable(t)
	for c := range plan.Collectives {
		for _, ranks := range []int{1, 2, 3, 4, 8, 16, 33, 1000} {
			for flags := range 24 {
				f := Facts{Collective: c, Ranks: ranks, Commutative: flags&1 != 0, Crowded: flags&2 != 0, Blocking: flags&4 != 0}
				f.Transport = []plan.Transport{plan.Shm, plan.TCP, plan.Mixed}[flags/8]
				for ; f.Bytes < 1<<40; f.Bytes = 16*f.Bytes + 1 {
					a, reason := table.Select(f).Algorithm, table.Explain(f)
					if a.Collective != c || f.obstacle(a) != "" || !strings.Contains(reason, "algorithm="+a.Name) {
						t.Fatalf("%+v: %s, since %s", f, a.Name, reason)
					}
				}
			}
		}
	}
}

func TestProfileOverlaysTheDefaults(t *testing.T) {
	table := sampleTable(t)
	for _, c := range []struct {
		facts        Facts
		want, reason string
	}{
		{Facts{Ranks: 4, Bytes: 4096, Commutative: true}, "ring", "the profile's rule"},
		{Facts{Ranks: 4, Bytes: 4097, Commutative: true}, "recursive_doubling", "4 ranks with a core each and 4097 bytes"},
		{Facts{Ranks: 5, Bytes: 8, Commutative: true}, "recursive_doubling", "the built-in rule"},
		{Facts{Ranks: 4, Bytes: 8, Commutative: true, Crowded: true}, "reduce_bcast", "share cores"},
		{Facts{Ranks: 4, Bytes: 8}, "recursive_doubling", "not commutative"},
	} {
		c.facts.Collective = plan.Allreduce
		choice := table.Select(c.facts)
		if reason := table.Explain(c.facts); choice.Algorithm.Name != c.want || !strings.Contains(reason, c.reason) {
			t.Errorf("%+v: %s, since %s", c.facts, choice.Algorithm.Name, reason)
		}
	}
}

func TestRulesKeepToTheirTransport(t *testing.T) {
	profile, err := Parse("p", []byte(`gobench-profile 1
		bcast transport=SHM algorithm=chain
		reduce transport=any algorithm=flat
		end`))
	if err != nil {
		t.Fatal(err)
	}
	table, err := NewTable(profile)
	if err != nil {
		t.Fatal(err)
	}
	for transport, want := range map[plan.Transport]string{
		plan.Shm: "shm chain flat shm", plan.TCP: "dissemination binomial flat recursive_doubling",
		plan.Mixed: "two_level two_level flat recursive_doubling",
	} {
		var got []string
		for c := range plan.Scan {
			f := Facts{Collective: c, Ranks: 8, Bytes: 8, Commutative: c != plan.Allreduce, Blocking: true, Transport: transport}
			got = append(got, table.Select(f).Algorithm.Name)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", transport, got, want)
		}
	}
	if _, err := NewTable(&Profile{Rules: []Rule{{Collective: "bcast", Transport: "udp", Algorithm: "flat"}}}); err == nil {
		t.Error("a rule for an unknown transport was accepted")
	}
}

func TestWishesAreMetOrRefused(t *testing.T) {
	table := sampleTable(t)
	bcast := Facts{Collective: plan.Bcast, Ranks: 8, Bytes: 1 << 20}
	for wish, want := range map[Wish]Wish{
		{Algorithm: "chain"}:               {"chain", pipelineSegment, 0},
		{Algorithm: "chain", Segment: 100}: {"chain", 100, 0},
		{Algorithm: "knomial"}:             {"knomial", 0, 0},
		{Segment: 100}:                     {"knomial", 100, 3},
	} {
		got, err := table.Grant(bcast, wish)
		if err != nil || (Wish{got.Algorithm.Name, got.Segment, got.Radix}) != want {
			t.Errorf("%+v: got %+v, %v", wish, got, err)
		}
	}
	for wish, want := range map[Wish]string{
		{Algorithm: "ring"}:                   "not commutative",
		{Algorithm: "shm"}:                    "share memory",
		{Algorithm: "two_level"}:              "not commutative",
		{Algorithm: "bruck"}:                  "has no algorithm",
		{Algorithm: "rabenseifner", Radix: 3}: "takes no radix",
		{Segment: -1}:                         "negative",
	} {
		_, err := table.Grant(Facts{Collective: plan.Allreduce, Ranks: 4}, wish)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %s", wish, err, want)
		}
	}
}
