//go:build !amd64 && !arm64

package kernel

import "sync/atomic"

// Pause is a hint that this architecture goes without.
func Pause() {}

// Fence orders all earlier loads and stores before all later ones.
func Fence() {
	// Some architectures fence before an atomic store and after an atomic load only.
	var word atomic.Uint32
	word.Store(1)
	word.Load()
}
