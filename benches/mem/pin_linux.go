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

// populate only saves time: one call takes the place of a fault for each page.
func populate(pages []byte) { _ = unix.Madvise(pages, unix.MADV_POPULATE_WRITE) }

const canPin = true
