// Package wire is the contract between the engine and a transport.
package wire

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
