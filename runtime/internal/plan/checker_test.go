package plan

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
)

// value is a symbolic element: one position of the input, reduced over some ranks.
type value struct {
	ranks    uint64 // a bit for each rank that has contributed; none: not yet written
	position int
	shuffled bool   // operands were combined out of rank order
	shape    uint64 // a hash of the expression, brackets included
}

func input(rank, position int) value {
	return value{ranks: 1 << rank, position: position, shape: uint64(rank + 1)}
}

func combine(left, right value) (value, error) {
	if left.position != right.position || left.ranks&right.ranks != 0 {
		return value{}, fmt.Errorf("bad operands %+v and %+v", left, right)
	}
	shape := (bits.RotateLeft64(left.shape, 23) + 1) * 0x9e3779b97f4a7c15
	return value{
		ranks:    left.ranks | right.ranks,
		position: left.position,
		shuffled: left.shuffled || right.shuffled || bits.Len64(left.ranks) > bits.TrailingZeros64(right.ranks),
		shape:    (shape ^ shape>>29 ^ right.shape) * 0xbf58476d1ce4e5b9,
	}, nil
}

// cell is one element of a rank's memory.
type cell struct {
	value
	want   value // what it must hold in the end; no ranks: it must not be written
	writer *Step // the last step to write it
	round  int   // the round of that step
}

// process is one rank in the checker.
type process struct {
	steps   []Step
	areas   [Incoming][]cell
	round   int
	waiting []*Step // messages of this round that have not met their other end
	heard   uint64  // the ranks known, through messages, to have entered the call
}

// check runs the processes' plans without any buffering, and then compares their
// destinations with what is wanted there.
func check(world []process, commutative bool) error {
	for rank := range world {
		world[rank].heard = 1 << rank
	}
	for progress := true; progress; {
		progress = false
		for rank := range world {
			moved, err := advance(world, rank)
			if err != nil {
				return fmt.Errorf("rank %d, round %d: %w", rank, world[rank].round, err)
			}
			progress = progress || moved
		}
	}
	for rank, p := range world {
		if len(p.waiting) > 0 {
			return fmt.Errorf("deadlock: rank %d waits in %+v", rank, *p.waiting[0])
		}
	}
	for rank, p := range world {
		for i, c := range p.areas[Dest] {
			switch {
			case c.want.ranks == 0:
			case c.ranks != c.want.ranks || c.position != c.want.position:
				return fmt.Errorf("wrong result: rank %d has %+v at %d, want %+v", rank, c.value, i, c.want)
			case c.shuffled && !commutative:
				return fmt.Errorf("wrong operand order: rank %d at %d", rank, i)
			}
		}
	}
	return nil
}

// advance starts a rank's next round if it can, and delivers the sends whose
// receives are posted.
func advance(world []process, rank int) (moved bool, err error) {
	p := &world[rank]
	if len(p.waiting) == 0 && len(p.steps) > 0 {
		if err := p.startRound(len(world)); err != nil {
			return false, err
		}
		moved = true
	}
	for i := 0; i < len(p.waiting); i++ {
		send := p.waiting[i]
		if send.Kind != Send {
			continue
		}
		peer := &world[send.Peer]
		recv := peer.take(func(s *Step) bool { return s.Kind != Send && s.Peer == rank })
		if recv == nil {
			continue
		}
		p.take(func(s *Step) bool { return s == send })
		if recv.Count != send.Count {
			return false, fmt.Errorf("mismatch: %+v meets %+v", *send, *recv)
		}
		peer.heard |= p.heard
		if err := peer.execute(recv, p.cells(send.A, send.Count)); err != nil {
			return false, err
		}
		moved, i = true, -1
	}
	return moved, nil
}

// take removes and returns the first waiting step that matches.
func (p *process) take(matches func(*Step) bool) *Step {
	for i, s := range p.waiting {
		if matches(s) {
			p.waiting = append(p.waiting[:i], p.waiting[i+1:]...)
			return s
		}
	}
	return nil
}

func (p *process) startRound(size int) error {
	n := 1
	for ; !p.steps[n-1].EndsRound; n++ {
		if n == len(p.steps) {
			return errors.New("the last round does not end")
		}
	}
	round := p.steps[:n]
	p.steps = p.steps[n:]
	p.round++
	for i := range round {
		if err := p.claimWrites(&round[i]); err != nil {
			return err
		}
	}
	local := false
	for i := range round {
		s := &round[i]
		if err := p.checkReads(s); err != nil {
			return err
		}
		switch {
		case s.Kind == Combine || s.Kind == Copy:
			local = true
			if err := p.execute(s, nil); err != nil {
				return err
			}
		case local:
			return fmt.Errorf("message %+v follows a local step", *s)
		case s.Peer < 0 || s.Peer >= size:
			return fmt.Errorf("no such peer: %+v", *s)
		case s.Kind == RecvReduce && slices.ContainsFunc(p.waiting, func(s *Step) bool { return s.Kind == RecvReduce }):
			return errors.New("two reducing receives in one round")
		default:
			p.waiting = append(p.waiting, s)
		}
	}
	return nil
}

// cells returns nil for a range that is out of bounds.
func (p *process) cells(r Ref, count int) []cell {
	if r.Offset < 0 || r.Offset+count > len(p.areas[r.Area]) {
		return nil
	}
	return p.areas[r.Area][r.Offset:][:count]
}

func (p *process) claimWrites(s *Step) error {
	if s.Kind == Send {
		return nil
	}
	dst := p.cells(s.Dst, s.Count)
	if len(dst) != s.Count {
		return fmt.Errorf("out of bounds: %+v", *s)
	}
	for i := range dst {
		switch c := &dst[i]; {
		case s.Dst.Area == Source || (s.Dst.Area == Dest && c.want.ranks == 0):
			return fmt.Errorf("%+v writes read-only memory", *s)
		case c.round == p.round:
			return fmt.Errorf("conflict: %+v and %+v write the same memory", *s, *c.writer)
		default:
			c.writer, c.round = s, p.round
		}
	}
	return nil
}

func operands(s *Step) []Ref {
	switch s.Kind {
	case Recv:
		return []Ref{{Area: Incoming}}
	case Send, Copy:
		return []Ref{s.A}
	}
	return []Ref{s.A, s.B}
}

func (p *process) checkReads(s *Step) error {
	for _, operand := range operands(s) {
		if operand.Area == Incoming {
			continue
		}
		read := p.cells(operand, s.Count)
		if len(read) != s.Count {
			return fmt.Errorf("out of bounds: %+v", *s)
		}
		for i := range read {
			c := &read[i]
			if c.ranks == 0 {
				return fmt.Errorf("%+v reads unwritten memory", *s)
			}
			if c.round == p.round && (c.writer != s || s.Kind == Copy || c != &p.cells(s.Dst, s.Count)[i]) {
				return fmt.Errorf("conflict: %+v reads what %+v writes", *s, *c.writer)
			}
		}
	}
	return nil
}

func (p *process) execute(s *Step, incoming []cell) (err error) {
	var from [2][]cell
	for i, operand := range operands(s) {
		from[i] = incoming
		if operand.Area != Incoming {
			from[i] = p.cells(operand, s.Count)
		}
	}
	dst := p.cells(s.Dst, s.Count)
	for i := 0; i < len(dst) && err == nil; i++ {
		if from[1] == nil {
			dst[i].value = from[0][i].value
		} else {
			dst[i].value, err = combine(from[0][i].value, from[1][i].value)
		}
	}
	return err
}

// checkAgreement requires that all ranks have computed the same expressions.
func checkAgreement(world []process) error {
	for rank, p := range world {
		for i, c := range p.areas[Dest] {
			if c.shape != world[0].areas[Dest][i].shape {
				return fmt.Errorf("association differs: ranks 0 and %d at %d", rank, i)
			}
		}
	}
	return nil
}

// checkBarrier requires that every rank has heard of every other.
func checkBarrier(world []process) error {
	for rank, p := range world {
		if p.heard != 1<<len(world)-1 {
			return fmt.Errorf("left early: rank %d has heard only of ranks %b", rank, p.heard)
		}
	}
	return nil
}
