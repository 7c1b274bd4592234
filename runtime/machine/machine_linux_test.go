package machine

import (
	"reflect"
	"testing"
)

func TestHardware(t *testing.T) {
	contents := map[string]string{
		"proc/cpuinfo":        "processor\t: 0\nmodel\t\t: 1\nmodel name\t: Some CPU @ 2GHz",
		"proc/meminfo":        "MemTotal:       2048 kB",
		cpuFolder + "/online": "0-2",
		cpuFolder + "/cpu1/topology/thread_siblings_list": "0-1",
	}
	for index, cache := range map[string][3]string{"0": {"1", "Data", "48K"}, "1": {"1", "Instruction", "32K"}, "2": {"2", "Unified", "2048K"}} {
		for i, name := range []string{"level", "type", "size"} {
			contents[cpuFolder+"/cpu0/cache/index"+index+"/"+name] = cache[i]
		}
	}
	want := Description{CPUModel: "Some CPU @ 2GHz", Cores: 2, Threads: 3, NUMANodes: 1, Caches: []Cache{{1, 48 << 10}, {2, 2 << 20}}, Memory: 2 << 20}
	if got := tree(contents).hardware(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got := cpuModel("CPU implementer\t: 0x41\nCPU part\t: 0xd0c\n"); got != "Arm implementer 0x41 part 0xd0c" {
		t.Errorf("got %q for arm64", got)
	}
}
