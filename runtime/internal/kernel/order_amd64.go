package kernel

import "sync/atomic"

// Pause tells the CPU that the caller is spinning.
func Pause()

// Fence orders all earlier loads and stores before all later ones.
func Fence() {
	// A locked instruction on the stack is inlined, and cheaper than MFENCE.
	var word uint32
	atomic.AddUint32(&word, 0)
}
