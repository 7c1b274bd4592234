package shm

import (
	"encoding/binary"

	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/wire"
)

// Link is the pair of rings between this rank and a neighbour. It implements [wire.Link].
type Link struct {
	out, in  ring
	bell     *Bell
	maxFrame int
	released uint64 // the last reading of out.control.released

	batons batons
	using  uint32 // the flags of the message under way, if that is in a baton

	// Of the frame that was reserved, and of the one that Peek returned.
	outSize, outEnd, outAt uint32
	inSize, inEnd          uint32
}

// A slot's size has these flags, and the number of its baton above batonShift. A frame in a baton has
// its offset there in the slot's inline bytes.
const (
	inBaton, passesBaton = 1 << 31, 1 << 30
	batonShift           = 20
	sizeMask             = 1<<batonShift - 1
)

func batonOf(size uint32) uint32 { return size &^ (inBaton | passesBaton) >> batonShift }

func newLink(out, in ring, lower bool, bell *Bell, maxFrame int) Link {
	return Link{out: out, in: in, bell: bell, maxFrame: maxFrame, batons: newBatons(out.batons, in.batons, lower)}
}

func (l *Link) baton(size uint32) []byte { return l.batons.buffers[batonOf(size)] }

// HasBaton reports whether a message of a length would go in a baton.
func (l *Link) HasBaton(length int) bool { return l.batons.fitting(length) != nil }

// FromBaton reports whether the frame that Peek returned lies in a baton.
func (l *Link) FromBaton() bool { return l.inSize&inBaton != 0 }

// MaxPayload is small enough for several frames to be under way at once.
func (l *Link) MaxPayload() int { return l.maxFrame }

// Reserve implements [wire.Link].
func (l *Link) Reserve(size int) ([]byte, bool) {
	r := &l.out
	var payload []byte
	l.outSize, l.outEnd = uint32(size), r.bytes
	if size <= inlineSize {
		payload = r.slot(r.frames).inline[:size]
	} else {
		var offset uint32
		offset, l.outEnd = NextPayload(r.bulk, r.bytes, uint32(size))
		payload = r.bulk[offset:][:size]
	}
	return payload, l.fits() || l.refresh()
}

// ReservePart is Reserve for the part of a message from at on. If it succeeds the frame must be
// committed, and the message's other parts must follow before any other message's.
func (l *Link) ReservePart(size, at, length int) ([]byte, bool) {
	if at > 0 && l.using == 0 || at == 0 && !l.HasBaton(length) {
		return l.Reserve(size)
	}
	r := &l.out
	if l.outEnd = r.bytes; !l.fits() && !l.refresh() {
		return nil, false
	}
	if at == 0 {
		l.using = inBaton | l.batons.take(length)<<batonShift
	}
	if l.outSize = uint32(size) | l.using; at+size == length {
		l.outSize, l.using = l.outSize|passesBaton, 0
	}
	l.outAt = uint32(at)
	return l.baton(l.outSize)[at:][:size], true
}

func (l *Link) fits() bool {
	return l.out.frames-uint32(l.released>>32) < uint32(len(l.out.slots)) &&
		l.outEnd-uint32(l.released) <= uint32(len(l.out.bulk))
}

func (l *Link) refresh() bool {
	control := l.out.control
	l.released = control.released.Load()
	if !l.fits() && control.starved.Load() == 0 {
		control.starved.Store(1)
		l.released = control.released.Load()
	}
	return l.fits()
}

// Commit implements [wire.Link].
func (l *Link) Commit(header wire.Header) {
	s := l.out.slot(l.out.frames)
	if l.out.bytes = l.outEnd; l.outSize&inBaton != 0 {
		binary.LittleEndian.PutUint32(s.inline[:], l.outAt)
	}
	l.publish(s, header, l.outSize)
	l.bell.Ring()
}

func (l *Link) publish(s *slot, header wire.Header, size uint32) {
	s.size, s.header.Kind, s.header.Tag, s.header.Context, s.header.Length = size, header.Kind, header.Tag, header.Context, header.Length
	l.out.frames++
	kernel.Publish32(&s.stamp, l.out.frames)
}

// Send is ReservePart, a copy and Commit, for a message of one frame.
func (l *Link) Send(header wire.Header, payload []byte) bool {
	if r := &l.out; len(payload) <= inlineSize && r.frames-uint32(l.released>>32) < uint32(len(r.slots)) {
		s := r.slot(r.frames)
		kernel.CopyShort(s.inline[:], payload)
		l.publish(s, header, uint32(len(payload)))
		l.bell.Ring()
		return true
	}
	room, ok := l.ReservePart(len(payload), 0, len(payload))
	if ok {
		l.Fill(room, payload)
		l.Commit(header)
	}
	return ok
}

// Fill copies data into the room that was reserved last.
func (l *Link) Fill(room, data []byte) {
	if l.outSize&inBaton != 0 {
		kernel.Copy(room, data)
	} else {
		kernel.Overwrite(room, data)
	}
}

// Arrived reports whether Peek has a frame.
func (l *Link) Arrived() bool { return l.in.slot(l.in.frames).stamp.Load() == l.in.frames+1 }

// Peek implements [wire.Link].
func (l *Link) Peek() (*wire.Header, []byte) {
	r := &l.in
	s := r.slot(r.frames)
	if s.stamp.Load() != r.frames+1 {
		return nil, nil
	}
	switch l.inSize = s.size; {
	case l.inSize <= inlineSize:
		return &s.header, s.inline[:l.inSize]
	case l.FromBaton():
		return &s.header, l.baton(l.inSize)[binary.LittleEndian.Uint32(s.inline[:]):][:l.inSize&sizeMask]
	}
	var offset uint32
	offset, l.inEnd = NextPayload(r.bulk, r.bytes, l.inSize)
	return &s.header, r.bulk[offset:][:l.inSize]
}

// Release implements [wire.Link].
func (l *Link) Release() {
	r := &l.in
	r.frames++
	r.bytes = l.inEnd
	if l.inSize&passesBaton != 0 {
		l.batons.receive(batonOf(l.inSize))
	}
	kernel.Publish64(&r.control.released, uint64(r.frames)<<32|uint64(r.bytes))
	if r.control.starved.Load() != 0 {
		r.control.starved.Store(0)
		l.bell.Ring()
	}
}

// Slow reports what the neighbour last said with SetSlow.
func (l *Link) Slow() bool { return l.out.control.slow.Load() }

// SetSlow tells the neighbour whether its frames are slow to read.
func (l *Link) SetSlow(slow bool) {
	if flag := &l.in.control.slow; flag.Load() != slow {
		flag.Store(slow)
	}
}

// Offered returns the claims on work that this rank offers to the neighbour.
func (l *Link) Offered() *Claims { return &l.out.control.claims }

// Asked returns the claims on work that the neighbour offers to this rank.
func (l *Link) Asked() *Claims { return &l.in.control.claims }
