// Package wire is the contract between the engine and a transport.
package wire

import (
	"errors"

	"golang.org/x/sys/unix"
)

// Kind says what a frame is for. The engine gives the values their meaning.
type Kind uint32

// Header precedes the payload of every frame.
type Header struct {
	Kind    Kind
	Tag     int32
	Context uint64
	Length  int64
}

// Link carries frames to and from one peer, reliably and in order. No method blocks, and the
// engine calls them from one goroutine at a time.
type Link interface {
	// MaxPayload is the most that one frame carries.
	MaxPayload() int
	// Reserve returns room for the payload of the next frame, aligned to 8 bytes. If there is
	// none now, the link wakes this rank when there is.
	Reserve(size int) (payload []byte, ok bool)
	// Commit sends the frame that was reserved last.
	Commit(Header)
	// Peek returns the oldest frame that has arrived, or a nil header.
	Peek() (*Header, []byte)
	// Release drops the frame that Peek returned.
	Release()
}

// The limits of a Stream, in bytes.
const (
	LongestAppend  = 65 << 10
	LongestMessage = 1 << 56
)

// ErrMalformed is a frame that no rank would send.
var ErrMalformed = errors.New("malformed frame")

// Stream is a Link to a rank that shares no memory. It keeps committed frames until its Network is
// flushed, so that several share a write. What it delivers has crossed a network, and is checked
// before use.
type Stream interface {
	Link
	// Append is a Reserve that never refuses, for a caller with flow control of its own. The payload
	// may be filled in after Commit, until the next call on the stream or its Network.
	Append(size int) []byte
	// Lend sends a frame of any size straight from payload, which must stay as it is until Returned
	// says true. One may be lent at a time.
	Lend(header Header, payload []byte)
	Returned() bool
	// Rest is how much of a lent payload is still to be read. Peek gives such a frame no payload, and
	// after its Release gives nothing until Read has taken it all.
	Rest() int
	Read(dst []byte) int
}

// Network is a rank's streams.
type Network interface {
	Stream(rank int) Stream
	// Flush writes what it can of the committed frames, and reports whether that was anything.
	Flush() bool
	// Idle reports whether every frame is written, and no connection is being made.
	Idle() bool
	// Ready returns the ranks that may have sent something. The result is good until the next call.
	Ready() []int
	// Watch appends the descriptors that a sleeping rank must watch.
	Watch([]unix.PollFd) []unix.PollFd
	// Woken takes what Watch appended, after a sleep. It needs no lock.
	Woken([]unix.PollFd)
	// Greeting reports whether goroutines are making connections, and need the processor.
	Greeting() bool
	Close()
}
