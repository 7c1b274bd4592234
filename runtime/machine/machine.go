// Package machine reports facts about this host: which CPUs the process may
// use and how they share cores and memory, how much memory is left, and what
// the hardware is. Limits set by control groups (v1 and v2) count, so that the
// answers hold inside a container or a batch job.
package machine

import (
	"os"
	"runtime"
	"sync"

	"golang.org/x/sys/unix"
)

// Description says what a host is. A fact that the system does not reveal is
// left at its zero value.
type Description struct {
	Hostname  string  `json:"hostname"`
	OS        string  `json:"os"`     // as runtime.GOOS
	Arch      string  `json:"arch"`   // as runtime.GOARCH
	Kernel    string  `json:"kernel"` // the kernel's release
	CPUModel  string  `json:"cpu_model"`
	Cores     int     `json:"cores"`        // physical cores of the whole host
	Threads   int     `json:"threads"`      // hardware threads of the whole host
	NUMANodes int     `json:"numa_nodes"`   // nodes that have CPUs
	Caches    []Cache `json:"caches"`       // the first CPU's data caches, nearest first
	Memory    int64   `json:"memory_bytes"` // bytes installed
}

// Cache is one level of data cache.
type Cache struct {
	Level int   `json:"level"`
	Bytes int64 `json:"bytes"`
}

// Describe returns the description of this host.
func Describe() Description {
	d := hardware()
	d.OS, d.Arch = runtime.GOOS, runtime.GOARCH
	d.Hostname, _ = os.Hostname()
	var name unix.Utsname
	if unix.Uname(&name) == nil {
		d.Kernel = unix.ByteSliceToString(name.Release[:])
	}
	return d
}

// AllowedCPUs returns the CPUs that this process may run on, in ascending
// order. In a rank that is bound to a core, these are that core's threads.
func AllowedCPUs() []int {
	if cpus := affinity(); len(cpus) > 0 {
		return cpus
	}
	cpus := make([]int, runtime.NumCPU())
	for i := range cpus {
		cpus[i] = i
	}
	return cpus
}

// UsableCores returns how many CPUs this process can keep busy: the allowed
// CPUs, capped by CPUQuota.
func UsableCores() float64 {
	return min(float64(len(AllowedCPUs())), CPUQuota())
}

// CPUQuota returns the CPU time, in CPUs, that the control group grants to all
// of its processes together, or +Inf if it sets no limit.
func CPUQuota() float64 { return ownGroups().cpuQuota() }

// AvailableMemory returns how many more bytes this process can use without
// swapping or passing a control group's limit. It reads a few small files.
func AvailableMemory() (int64, error) { return availableMemory() }

// Topology returns the allowed CPUs with their cores and NUMA nodes, in
// ascending order.
func Topology() []CPU { return system.topology(AllowedCPUs()) }

var (
	system    = files{os.DirFS("/")}
	ownGroups = sync.OnceValue(system.controlGroups)
)
