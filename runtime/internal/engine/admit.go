package engine

import (
	"fmt"

	"github.com/gobench/gobench/runtime/internal/wire"
)

// admit checks a frame from a stream against what the protocols allow now, so that handle may trust
// it as it does one from a ring. A bad frame fails the job, and nothing after it is read.
func (e *Engine) admit(p *peer, header *wire.Header, payload []byte) bool {
	if e.Err() != nil {
		return false
	}
	if !e.allows(p, header, payload) {
		e.reject(p, fmt.Errorf("%w: %+v with %d bytes", wire.ErrMalformed, *header, len(payload)))
		return false
	}
	return true
}

func (e *Engine) reject(p *peer, cause error) {
	e.Fail(fmt.Errorf("from rank %d on host %s: %w", p.rank, e.placement.HostNames[e.placement.Island[p.rank]], cause))
}

func (e *Engine) allows(p *peer, header *wire.Header, payload []byte) bool {
	length, lent := int(header.Length), p.stream.Rest()
	if length < 0 || length > wire.LongestMessage {
		return false
	}
	switch data := len(payload) + lent; header.Kind {
	case kindEager:
		return header.Tag >= 0 && length <= e.limits.Credit && p.begin(length, data)
	case kindData:
		r := e.handles.find(uint32(header.Tag), p)
		return r != nil && r.receive && r.moved == 0 && p.begin(r.length, data)
	case kindMore:
		p.expected -= data
		return p.expected >= 0 && data > 0
	case kindNote:
		return lent == 0 && e.service != nil
	}
	if len(payload) < termsSize {
		return false
	}
	t, extra := termsIn(payload), len(payload)-termsSize
	switch header.Kind {
	case kindOffer, kindAttached:
		return header.Tag >= 0 && p.expected == 0 && t.send != 0 && t.place == place{} && p.offers[t.send] == nil &&
			(header.Kind == kindOffer || extra == length)
	case kindAccept, kindTaken, kindWithdrawn:
		r := e.handles.find(t.send, p)
		return r != nil && (r.phase == offered || r.phase == withdrawing) && length <= r.length
	case kindCredit:
		return length <= e.limits.Credit-p.credit
	}
	return header.Kind == kindCancel || header.Kind == kindRevoke
}

// begin notes the first data of a message, which must not come in the middle of another.
func (p *peer) begin(length, data int) bool {
	between := p.expected == 0
	p.expected = length - data
	return between && p.expected >= 0
}

// find is get for a number that a peer gave, and returns nil unless that peer has a part in the request.
func (t *handleTable) find(id uint32, p *peer) *request {
	if id == 0 || int(id) > len(t.requests) || t.get(id) == nil || t.get(id).from != p {
		return nil
	}
	return t.get(id)
}
