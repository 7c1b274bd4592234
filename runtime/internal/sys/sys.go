// Package sys wraps the system calls that the runtime needs: futexes, nameless shared memory,
// and access to another process's memory. Where a system lacks one, the call fails with
// [errors.ErrUnsupported] and the runtime takes another path.
package sys

import (
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// PageSize is the unit in which memory is mapped.
var PageSize = os.Getpagesize()

// HugePageSize is the size and alignment that a transparent huge page needs.
const HugePageSize = 2 << 20

// RoundUp returns the first multiple of unit that is at least n.
func RoundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// Address returns where b starts. The caller keeps b alive, and on the heap, for as long as
// the address is in use.
func Address(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }

// Span names memory of another process: Count pieces of Len bytes, Stride apart.
type Span struct {
	Address            uintptr
	Len, Stride, Count int
}

// FileID lets another process of the same user open a file that has no name.
type FileID struct {
	PID, FD int32
	Inode   uint64
}

// Overlap reports whether two slices share a byte.
func Overlap(a, b []byte) bool {
	return len(a) > 0 && len(b) > 0 && Address(a) < Address(b)+uintptr(len(b)) && Address(b) < Address(a)+uintptr(len(a))
}

// CPUTime returns how long this process has run.
func CPUTime() time.Duration {
	var used unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &used) // every supported system has this clock
	return time.Duration(used.Nano())
}
