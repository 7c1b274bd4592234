// Package kernel holds the runtime's innermost loops: reductions, copies and
// memory ordering.
//
// Every loop has a Go form, which defines its result. Where the CPU has AVX2,
// AVX-512 or NEON, an assembly form that gives the same bits takes over, except
// under the race detector, which cannot see what assembly touches.
//
// No call allocates, and operands may have any alignment. Assembly cannot be
// preempted, so long inputs reach it in pieces.
package kernel

// maxPiece is the most bytes handled without giving the collector a chance to
// stop the goroutine.
const maxPiece = 256 << 10
