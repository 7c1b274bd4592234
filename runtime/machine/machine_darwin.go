package machine

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// macOS has no affinity masks.
func affinity() []int { return nil }

func availableMemory() (int64, error) {
	percent, err := unix.SysctlUint32("kern.memorystatus_level")
	if err != nil {
		return 0, fmt.Errorf("reading the share of free memory: %w", err)
	}
	return sysctlBytes("hw.memsize") / 100 * int64(percent), nil
}

func hardware() Description {
	model, _ := unix.Sysctl("machdep.cpu.brand_string")
	cores, _ := unix.SysctlUint32("hw.physicalcpu")
	threads, _ := unix.SysctlUint32("hw.logicalcpu")
	d := Description{CPUModel: model, Cores: int(cores), Threads: int(threads), NUMANodes: 1, Memory: sysctlBytes("hw.memsize")}
	for i, name := range []string{"hw.l1dcachesize", "hw.l2cachesize", "hw.l3cachesize"} {
		if size := sysctlBytes(name); size > 0 {
			d.Caches = append(d.Caches, Cache{Level: i + 1, Bytes: size})
		}
	}
	return d
}

func sysctlBytes(name string) int64 {
	n, _ := unix.SysctlUint64(name)
	return int64(n)
}
