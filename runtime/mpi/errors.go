package mpi

import (
	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/shm"
)

// The causes that an [Error] wraps. Test for them with [errors.Is].
var (
	// ErrArgument is a rank, tag, length, layout or option that the call cannot take.
	ErrArgument = comm.ErrArgument
	// ErrType is an element type that holds pointers, that an operation is not defined on, or
	// that does not divide the message.
	ErrType = engine.ErrType
	// ErrTruncated is a message longer than its receive buffer. The buffer holds the start of the
	// message, the send succeeds, and the communicator still works. In a collective it is any
	// disagreement about a length.
	ErrTruncated = engine.ErrTruncated
	// ErrCancelled is the result of a receive that [Request.Cancel] ended.
	ErrCancelled = engine.ErrCancelled
	// ErrRevoked is a call on a communicator on which a collective failed or was cancelled.
	ErrRevoked = engine.ErrRevoked
	// ErrSendBuffer is a buffered send that does not fit; see [SetSendBuffer].
	ErrSendBuffer = engine.ErrSendBuffer
	// ErrNoMemory is an allocation that the host cannot back.
	ErrNoMemory = shm.ErrNoMemory
	// ErrFreed is a call on a communicator or a window that was freed.
	ErrFreed = comm.ErrFreed
	// ErrAborted is a wait that ended because another rank failed. Only ranks in a test see it:
	// ranks that are processes are ended.
	ErrAborted = engine.ErrAborted
)

// Error is a failed call. Op names the call, Rank is the caller's rank in the communicator, and
// Err is the cause. Peer and Tag are negative if the call has none, or has a wildcard.
type Error = engine.Error
