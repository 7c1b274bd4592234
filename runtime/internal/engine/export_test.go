package engine

import "github.com/gobench/gobench/runtime/internal/wire"

// Inject sends a frame past the protocols.
func (e *Engine) Inject(rank int, header wire.Header, payload []byte) {
	e.Lock()
	defer e.Unlock()
	copy(e.peers[rank].stream.Append(len(payload)), payload)
	e.peers[rank].stream.Commit(header)
	e.Hurry()
}
