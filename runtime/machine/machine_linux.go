package machine

import (
	"fmt"
	"io/fs"
	"strings"

	"golang.org/x/sys/unix"
)

func affinity() []int {
	set := unix.NewCPUSet(maxCPUs)
	if unix.SchedGetaffinityDynamic(0, set) != nil {
		return nil
	}
	var cpus []int
	for id, count := 0, set.Count(); len(cpus) < count; id++ {
		if set.IsSet(id) {
			cpus = append(cpus, id)
		}
	}
	return cpus
}

func availableMemory() (int64, error) { return ownGroups().availableMemory() }

func hardware() Description { return system.hardware() }

func (f files) hardware() Description {
	online := parseCPUList(f.text(cpuFolder + "/online"))
	cores, nodes := map[int]bool{}, map[int]bool{}
	for _, cpu := range f.topology(online) {
		cores[cpu.Core], nodes[cpu.Node] = true, true
	}
	kib, _ := leadingNumber(entry(f.text("proc/meminfo"), "MemTotal"))
	return Description{
		CPUModel:  cpuModel(f.text("proc/cpuinfo")),
		Cores:     len(cores),
		Threads:   len(online),
		NUMANodes: len(nodes),
		Caches:    f.caches(),
		Memory:    kib << 10,
	}
}

func cpuModel(info string) string {
	// An arm64 kernel gives the maker's and the design's numbers, not a name.
	if part := entry(info, "CPU part"); part != "" {
		return fmt.Sprintf("Arm implementer %s part %s", entry(info, "CPU implementer"), part)
	}
	return entry(info, "model name")
}

func (f files) caches() []Cache {
	var caches []Cache
	folders, _ := fs.Glob(f.FS, cpuFolder+"/cpu0/cache/index[0-9]")
	for _, folder := range folders {
		level, _ := f.number(folder + "/level")
		kib, ok := leadingNumber(strings.TrimSuffix(f.text(folder+"/size"), "K"))
		if ok && f.text(folder+"/type") != "Instruction" {
			caches = append(caches, Cache{Level: int(level), Bytes: kib << 10})
		}
	}
	return caches
}
