//go:build amd64 && !race

package kernel

import (
	"sync/atomic"
	"unsafe"
)

// Neither amd64 nor the compiler moves a store before earlier loads and stores,
// so a plain store releases. An atomic one would be XCHG, a full fence.

// Publish32 stores v so that whoever loads it sees all earlier stores too.
// Later loads may pass it, unless a [Fence] follows.
func Publish32(p *atomic.Uint32, v uint32) { *(*uint32)(unsafe.Pointer(p)) = v }

// Publish64 is [Publish32] for 64 bits.
func Publish64(p *atomic.Uint64, v uint64) { *(*uint64)(unsafe.Pointer(p)) = v }
