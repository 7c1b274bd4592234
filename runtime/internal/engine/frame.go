package engine

import (
	"unsafe"

	"github.com/gobench/gobench/runtime/internal/shm"
	"github.com/gobench/gobench/runtime/internal/wire"
)

// The frames of the protocols. An eager message is kindEager and any number of kindMore.
// A rendezvous opens with kindOffer. The receiver then either asks for the data with kindAccept
// and gets kindData and kindMore, or copies it itself, perhaps with kindShare and kindShared,
// and ends with kindTaken.
const (
	kindEager     wire.Kind = iota + 1 // an envelope, the message's length, its first data
	kindMore                           // the next data of the message under way
	kindOffer                          // an envelope, the length, and terms; with kindAttached, the data too
	kindAttached                       // an offer that holds its data after the terms
	kindAccept                         // send Length bytes through the link
	kindData                           // the first data for the receive in Tag
	kindShare                          // write Length bytes into the receive buffer, uncached if Tag says so, if you claim the ticket in Context
	kindShared                         // Length bytes are written, or none could be
	kindTaken                          // the send is complete
	kindCancel                         // withdraw this offer if it is unmatched
	kindWithdrawn                      // the offer will never be matched
	kindRevoke                         // the communicator of Context has failed
	kindNote                           // for the service
	kindCredit                         // Length eager bytes were matched
)

// terms is the payload of every rendezvous frame.
type terms struct {
	send, receive uint32 // the requests' numbers on their ranks
	place
	offset int64 // into the message, in kindShare
}

// place says where a buffer lies. Both fields are zero if a neighbour cannot copy it directly.
type place struct {
	address uintptr
	shared  shm.Location
}

const termsSize = int(unsafe.Sizeof(terms{}))

func termsIn(payload []byte) *terms { return (*terms)(unsafe.Pointer(&payload[:termsSize][0])) }

// frame is a control frame.
type frame struct {
	wire.Header
	terms
}

func (m envelope) header(kind wire.Kind, length int) wire.Header {
	return wire.Header{Kind: kind, Tag: m.tag, Context: m.context, Length: int64(length)}
}

// reply sends a control frame now, or as soon as there is room.
func (e *Engine) reply(p *peer, f frame) {
	e.remote.urgent = true
	if len(p.replies) > 0 || !p.write(&f) {
		p.replies = append(p.replies, f)
		e.stall(p)
	}
}

func (p *peer) write(f *frame) bool {
	payload, ok := p.link.Reserve(termsSize)
	if ok {
		*termsIn(payload) = f.terms
		p.link.Commit(f.Header)
	}
	return ok
}

func (e *Engine) stall(p *peer) {
	if !p.stalled {
		p.stalled = true
		e.stalled = append(e.stalled, p)
	}
}
