package launch

import (
	"slices"
	"strings"
	"testing"

	"github.com/gobench/gobench/runtime/machine"
)

// twoSockets has four cores of two threads, numbered alternately by node.
func twoSockets(allowed ...int) []machine.CPU {
	var cpus []machine.CPU
	for id := range 8 {
		if allowed == nil || slices.Contains(allowed, id) {
			cpus = append(cpus, machine.CPU{ID: id, Core: id % 4, Node: id % 2})
		}
	}
	return cpus
}

func TestPlace(t *testing.T) {
	for _, c := range []struct {
		ranks int
		bind  Binding
		cpus  []machine.CPU
		want  string
	}{
		{3, BindAuto, twoSockets(), "core (rank 0 on CPUs 0,4; rank 1 on CPUs 2,6; rank 2 on CPUs 1,5)"},
		{5, BindAuto, twoSockets(), "core (rank 0 on CPU 0; rank 1 on CPU 4; rank 2 on CPU 2; rank 3 on CPU 1; rank 4 on CPU 3)"},
		{2, BindAuto, twoSockets(1, 5, 7), "core (rank 0 on CPUs 1,5; rank 1 on CPU 7)"},
		{3, BindAuto, twoSockets(1, 3, 7), "core (rank 0 on CPU 1; rank 1 on CPU 3; rank 2 on CPU 7)"},
		{9, BindAuto, twoSockets(), "none (ranks 0-8 on CPUs 0-7)"},
		{3, BindCore, twoSockets(2, 3), "core (rank 0 on CPU 2; rank 1 on CPU 3; rank 2 on CPU 2)"},
		{2, BindNUMA, twoSockets(), "numa (rank 0 on CPUs 0,2,4,6; rank 1 on CPUs 1,3,5,7)"},
		{8, BindNUMA, twoSockets(0, 1, 2, 4), "numa (ranks 0-5 on CPUs 0,2,4; ranks 6-7 on CPU 1)"},
		{1, BindNone, twoSockets(2, 3), "none (rank 0 on CPUs 2-3)"},
	} {
		if got := place(c.ranks, c.bind, c.cpus).String(); got != c.want {
			t.Errorf("%d ranks, %v:\n got %s\nwant %s", c.ranks, c.bind, got, c.want)
		}
	}
}

func TestParseBinding(t *testing.T) {
	for b := range BindNone + 1 {
		if got, err := ParseBinding(strings.ToUpper(b.String())); got != b || err != nil {
			t.Errorf("%v: got %v, %v", b, got, err)
		}
	}
	if _, err := ParseBinding("socket"); err == nil || !strings.Contains(err.Error(), "core, numa, none") {
		t.Errorf("got %v, want the valid names", err)
	}
}
