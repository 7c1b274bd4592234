package engine

import (
	"math/bits"
	"sync"
)

// mostSpare is how many values of a kind are kept for reuse.
const mostSpare = 16 << 10

// pool keeps a bounded number of values for reuse, under the engine's lock.
type pool[T any] struct{ spare []*T }

func (p *pool[T]) get() *T {
	last := len(p.spare) - 1
	if last < 0 {
		return new(T)
	}
	value := p.spare[last]
	p.spare = p.spare[:last]
	return value
}

func (p *pool[T]) put(value *T) {
	if len(p.spare) < mostSpare {
		p.spare = append(p.spare, value)
	}
}

// fifo is a queue in a circular buffer.
type fifo[T any] struct {
	items       []*T
	head, count int
}

func (q *fifo[T]) at(i int) **T { return &q.items[(q.head+i)&(len(q.items)-1)] }

func (q *fifo[T]) first() *T { return q.items[q.head] }

func (q *fifo[T]) push(item *T) {
	if q.count == len(q.items) {
		grown := make([]*T, max(8, 2*q.count))
		for i := range q.count {
			grown[i] = *q.at(i)
		}
		q.items, q.head = grown, 0
	}
	*q.at(q.count) = item
	q.count++
}

func (q *fifo[T]) pop() {
	q.items[q.head] = nil
	q.head = (q.head + 1) & (len(q.items) - 1)
	q.count--
}

// remove takes out an item, at a cost that grows with its distance from the nearer end.
func (q *fifo[T]) remove(item *T) {
	for front, back := 0, q.count-1; ; front, back = front+1, back-1 {
		switch item {
		case *q.at(front):
			for ; front > 0; front-- {
				*q.at(front) = *q.at(front - 1)
			}
			q.pop()
			return
		case *q.at(back):
			for q.count--; back < q.count; back++ {
				*q.at(back) = *q.at(back + 1)
			}
			return
		}
	}
}

// handleTable gives requests small numbers by which a peer can name them.
type handleTable struct {
	requests []*request
	free     []uint32
}

func (t *handleTable) add(r *request) {
	if r.id != 0 {
		return
	}
	if last := len(t.free) - 1; last >= 0 {
		r.id, t.free = t.free[last], t.free[:last]
		t.requests[r.id-1] = r
		return
	}
	t.requests = append(t.requests, r)
	r.id = uint32(len(t.requests))
}

func (t *handleTable) get(id uint32) *request { return t.requests[id-1] }

func (t *handleTable) remove(r *request) {
	t.requests[r.id-1] = nil
	t.free = append(t.free, r.id)
	r.id = 0
}

// Scratch is a borrowed buffer with any contents. The collector trims the spare ones.
type Scratch struct{ Bytes []byte }

var scratchPools [bits.UintSize]sync.Pool

// Borrow returns a buffer of size bytes, aligned for any element.
func Borrow(size int) *Scratch {
	const least = 64
	class := bits.Len(uint(max(size, least) - 1))
	if s, ok := scratchPools[class].Get().(*Scratch); ok {
		s.Bytes = s.Bytes[:size]
		return s
	}
	return &Scratch{make([]byte, size, 1<<class)}
}

// Return gives the buffer back.
func (s *Scratch) Return() { scratchPools[bits.Len(uint(cap(s.Bytes)-1))].Put(s) }
