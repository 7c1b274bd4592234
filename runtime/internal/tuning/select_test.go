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
			for flags := range 8 {
				f := Facts{Collective: c, Ranks: ranks, Commutative: flags&1 != 0, Crowded: flags&2 != 0, SharedMemory: flags&4 != 0}
				for ; f.Bytes < 1<<40; f.Bytes = 16*f.Bytes + 1 {
					a, reason := table.Select(f).Algorithm, table.Explain(f)
					if a.Collective != c || a.Obstacle(f.Commutative, f.SharedMemory) != "" || !strings.Contains(reason, "algorithm="+a.Name) {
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
