package shm

import "sync/atomic"

// CallSlot is a request that the target answers in place, so that a round trip moves one cache
// line there and back.
type CallSlot struct {
	// Stamp is twice the call's number once it is posted, and one more once it is answered.
	Stamp atomic.Uint64
	Body  [LineSize - 8]byte
}

// CallArea carries one-sided calls from one rank to another. Both lengths are powers of two.
type CallArea struct {
	Claims   *Claims
	Slots    []CallSlot
	Bulk     []byte
	MaxPiece int
}

func placeCalls(p *Plan, g Geometry) (area CallArea) {
	if claims := Place[Claims](p, 1); claims != nil {
		area.Claims = &claims[0]
	}
	area.Slots, area.MaxPiece = Place[CallSlot](p, g.Slots), min(g.MaxFrame, 16<<10)
	area.Bulk = placeBulk(p, g.Bulk)
	return area
}

// ReserveCalls backs the areas through which this rank calls others. Jobs that make no such
// calls never pay for them.
func (h *Host) ReserveCalls() error {
	size := (len(h.members) - 1) * h.callSize
	return h.segment.Reserve(h.callsAt+h.rank*size, size)
}

// Calls returns the area between two distinct ranks.
func (h *Host) Calls(origin, target int) CallArea {
	p := Plan{h.segment.Bytes, h.callsAt + h.pair(origin, target)*h.callSize}
	return placeCalls(&p, h.geometry)
}
