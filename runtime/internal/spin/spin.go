// Package spin waits for things that are held only briefly.
package spin

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/sys"
)

// Backoff paces a loop that waits for a holder who will wake nobody.
type Backoff int

// Pause spins at first, then makes way for a holder that lost its CPU, and at last sleeps.
func (b *Backoff) Pause() {
	const spins, yields = 64, 1024
	switch *b++; {
	case *b < spins:
		kernel.Pause()
	case *b < spins+yields:
		runtime.Gosched()
		sys.Yield()
	default:
		time.Sleep(50 * time.Microsecond)
	}
}

// Mutex is a lock that works in shared memory too. Unlike sync.Mutex it is released by a plain
// store, which does not wait for the writes before it to reach another core.
type Mutex struct{ held atomic.Uint32 }

// Lock waits for the lock.
func (m *Mutex) Lock() {
	if !m.held.CompareAndSwap(0, 1) {
		m.contend()
	}
}

func (m *Mutex) contend() {
	for b := Backoff(0); m.Held() || !m.TryLock(); {
		b.Pause()
	}
}

// TryLock takes the lock if it is free.
func (m *Mutex) TryLock() bool { return m.held.CompareAndSwap(0, 1) }

// Held reports whether anyone has the lock.
func (m *Mutex) Held() bool { return m.held.Load() != 0 }

// Unlock releases the lock.
func (m *Mutex) Unlock() { kernel.Publish32(&m.held, 0) }
