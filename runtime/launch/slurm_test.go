package launch

import (
	"fmt"
	"strings"
	"testing"
)

func allocationOf(entries string) (*Allocation, error) {
	env := map[string]string{}
	for entry := range strings.FieldsSeq(entries) {
		name, value, _ := strings.Cut(entry, "=")
		env["SLURM_"+name] = value
	}
	return readAllocation([]string{"a", "b", "c"}, func(name string) string { return env[name] })
}

func TestAllocationSlots(t *testing.T) {
	for entries, want := range map[string]string{
		"JOB_CPUS_PER_NODE=8(x2),4 TASKS_PER_NODE=1(x3)":                 "[{a 8} {b 8} {c 4}]",
		"JOB_CPUS_PER_NODE=8(x3) TASKS_PER_NODE=2,1(x2) NTASKS=4":        "[{a 2} {b 1} {c 1}]",
		"JOB_CPUS_PER_NODE=8(x3) TASKS_PER_NODE=2(x3) NTASKS_PER_NODE=2": "[{a 2} {b 2} {c 2}]",
		"JOB_CPUS_PER_NODE=8(x2)":                                        "", "JOB_CPUS_PER_NODE=8(x4)": "", "JOB_CPUS_PER_NODE=0(x3)": "", "": "",
	} {
		a, err := allocationOf(entries)
		if (err != nil) != (want == "") || err == nil && fmt.Sprint(a.Nodes) != want {
			t.Errorf("%s: got %v, %v; want %q", entries, a, err, want)
		}
	}
}

func FuzzAllocation(f *testing.F) {
	f.Add("8(x2),4")
	f.Fuzz(func(t *testing.T, counts string) {
		if a, err := allocationOf("JOB_CPUS_PER_NODE=" + counts); err == nil && (len(a.Nodes) != 3 || a.Nodes[2].Slots < 1) {
			t.Errorf("got %v", a.Nodes)
		}
	})
}
