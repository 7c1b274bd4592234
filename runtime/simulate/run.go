package simulate

import (
	"errors"
	"slices"
)

// sendsPerTurn keeps ranks in step, and so the messages under way few. It has no effect on times.
const sendsPerTurn = 16

type message struct {
	arrival     float64 // of its head
	from        int32
	busy, fresh bool
}

// sender is when a rank's processor and its outgoing link are next free, and when its last message left.
type sender struct{ cpu, link, left float64 }

// send queues a message for the link, and returns when its head arrives.
func (s *sender) send(n *Network, bytes int) float64 {
	start := max(s.cpu, s.link)
	s.cpu, s.link, s.left = s.cpu+n.SendOverhead, start+n.Gap.At(bytes), start+n.SendOverhead
	return s.left + n.Latency
}

// rank runs a program. In each round it starts its sends, does its local work, and
// then takes its messages in the order in which it asked for them.
type rank struct {
	program
	sender
	id, host int
	linkIn   float64 // when the next message may come in
	inbox    []message

	nextSend, nextRecv, roundEnd int
	// A round's sends are charged when it begins, and replayed to deliver them a few at a time.
	replay          sender
	sends, hasOther bool // the round has sends, and steps that are not
}

type simulation struct {
	machine *Machine
	ranks   []rank
}

// run returns when the last rank finishes.
func (s *simulation) run() (finish float64, err error) {
	running := make([]*rank, len(s.ranks))
	for i := range running {
		running[i] = &s.ranks[i]
	}
	for len(running) > 0 {
		moved, left := false, running[:0]
		for _, r := range running {
			before := r.nextSend + r.nextRecv
			if s.turn(r) {
				finish, moved = max(finish, r.cpu), true
			} else {
				left, moved = append(left, r), moved || r.nextSend+r.nextRecv != before
			}
		}
		if running = left; !moved {
			return 0, errors.New("its ranks wait for each other for ever")
		}
	}
	return finish, nil
}

// turn moves a rank on, and reports whether it has finished.
func (s *simulation) turn(r *rank) bool {
	for budget := sendsPerTurn; ; s.beginRound(r) {
		for ; r.nextSend < r.roundEnd && budget > 0; r.nextSend++ {
			if o := r.at(r.nextSend); o.kind == opSend {
				peer, network := s.link(r, o)
				peer.inbox = append(peer.inbox, message{r.replay.send(network, int(o.amount)), int32(r.id), r.hasOther, o.fresh})
				budget--
			}
		}
		if !s.receive(r) || r.nextSend < r.roundEnd {
			return false
		}
		if r.cpu = max(r.cpu, r.left); r.roundEnd == r.length {
			return true
		}
	}
}

func (s *simulation) link(r *rank, o *op) (*rank, *Network) {
	id := r.id + int(o.ahead)
	if id >= len(s.ranks) {
		id -= len(s.ranks)
	}
	peer := &s.ranks[id]
	if s.machine.PerHost > 1 && peer.host == r.host {
		return peer, &s.machine.OnHost
	}
	return peer, &s.machine.Network
}

func (s *simulation) beginRound(r *rank) {
	r.replay, r.sends, r.hasOther = r.sender, false, false
	for ended := false; !ended; r.roundEnd++ {
		o := r.at(r.roundEnd)
		switch o.kind {
		case opSend:
			_, network := s.link(r, o)
			r.send(network, int(o.amount))
		case opWork:
			r.cpu += o.time()
		}
		r.sends, r.hasOther, ended = r.sends || o.kind == opSend, r.hasOther || o.kind != opSend, o.endsRound
	}
}

// receive takes the round's messages as far as they have been sent, and reports whether that was all.
func (s *simulation) receive(r *rank) bool {
	for ; r.nextRecv < r.roundEnd; r.nextRecv++ {
		switch o := r.at(r.nextRecv); o.kind {
		case opWorkOnRecv:
			r.cpu += o.time()
		case opRecv:
			peer, network := s.link(r, o)
			i := slices.IndexFunc(r.inbox, func(m message) bool { return int(m.from) == peer.id })
			if i < 0 {
				return false
			}
			m, bytes := r.inbox[i], int(o.amount)
			r.inbox = slices.Delete(r.inbox, i, i+1)
			start := max(r.cpu, r.linkIn, m.arrival)
			r.cpu, r.linkIn = start+network.receiving(bytes, m.busy || r.sends, m.fresh), start+network.Gap.At(bytes)
		}
	}
	return true
}
