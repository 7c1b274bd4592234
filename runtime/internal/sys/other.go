//go:build !linux

package sys

import (
	"errors"
	"os"
	"runtime"
	"sync/atomic"
	"time"
)

// Sleep blocks while word holds value, for a short time.
func Sleep(word *atomic.Uint32, value uint32, timeout time.Duration) {
	if word.Load() == value {
		time.Sleep(min(timeout, time.Millisecond))
	}
}

// Wake does nothing: Sleep ends by itself.
func Wake(*atomic.Uint32) {}

// Yield lets another goroutine run.
func Yield() { runtime.Gosched() }

// HasSharedMemory says whether processes can share segments on this system.
const HasSharedMemory = false

// CreateMemory is not supported.
func CreateMemory(int) (*os.File, FileID, error) { return nil, FileID{}, errors.ErrUnsupported }

// OpenFile is not supported.
func OpenFile(FileID) (*os.File, error) { return nil, errors.ErrUnsupported }

// Map is not supported.
func Map(*os.File, int) ([]byte, error) { return nil, errors.ErrUnsupported }

// Seal is not supported.
func Seal([]byte) error { return errors.ErrUnsupported }

// Unmap does nothing: nothing can be mapped.
func Unmap([]byte) {}

// Reserve is not supported.
func Reserve(*os.File, int, int) error { return errors.ErrUnsupported }

// Discard is not supported.
func Discard(*os.File, int, int) error { return errors.ErrUnsupported }

// AdmitDescendants does nothing.
func AdmitDescendants(int) {}

// ReadPeer is not supported.
func ReadPeer(int, []byte, Span) (int, error) { return 0, errors.ErrUnsupported }

// WritePeer is not supported.
func WritePeer(int, []byte, Span) (int, error) { return 0, errors.ErrUnsupported }

// Collapse does nothing.
func Collapse(uintptr) bool { return false }
