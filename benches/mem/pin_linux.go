package mem

import (
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// confine keeps the calling thread on the given CPUs.
func confine(cpus ...int) error {
	set := unix.NewCPUSet(slices.Max(cpus) + 1)
	for _, cpu := range cpus {
		set.Set(cpu)
	}
	return os.NewSyscallError("sched_setaffinity", unix.SchedSetaffinityDynamic(0, set))
}

const canPin = true
