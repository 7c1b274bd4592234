//go:build !amd64 || race

package kernel

import "sync/atomic"

// Publish32 stores v so that whoever loads it sees all earlier stores too.
// Later loads may pass it, unless a [Fence] follows.
func Publish32(p *atomic.Uint32, v uint32) { p.Store(v) }

// Publish64 is [Publish32] for 64 bits.
func Publish64(p *atomic.Uint64, v uint64) { p.Store(v) }
