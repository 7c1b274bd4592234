package engine

// envelope is what messages and receives are matched by. A receive's may hold wildcards.
type envelope struct {
	context uint64
	source  int32 // a world rank
	tag     int32
}

func (e envelope) accepts(message envelope) bool {
	return e.context == message.context &&
		(e.source == message.source || e.source == AnySource) &&
		(e.tag == message.tag || e.tag == AnyTag)
}

// The four patterns that accept an envelope are numbered by their wildcards.
const (
	anySourceBit = 1
	anyTagBit    = 2
	patternCount = 4
)

func (e envelope) widen(wildcards int) envelope {
	if wildcards&anySourceBit != 0 {
		e.source = AnySource
	}
	if wildcards&anyTagBit != 0 {
		e.tag = AnyTag
	}
	return e
}

func (e envelope) wildcards() (w int) {
	if e.source == AnySource {
		w |= anySourceBit
	}
	if e.tag == AnyTag {
		w |= anyTagBit
	}
	return w
}

// entry is the place of a receive or a message in a queue.
type entry[T any] struct {
	envelope
	item  *T
	where placement
	age   uint64
	links [patternCount]struct{ prev, next *entry[T] } // among recent entries, only the first
}

type placement uint8

const (
	unqueued placement = iota
	recent
	indexed
)

// chain is a list of entries, oldest first, through one of their links.
type chain[T any] struct{ head, tail *entry[T] }

func (c *chain[T]) push(e *entry[T], link int) {
	e.links[link].prev, e.links[link].next = c.tail, nil
	if c.tail == nil {
		c.head = e
	} else {
		c.tail.links[link].next = e
	}
	c.tail = e
}

func (c *chain[T]) remove(e *entry[T], link int) {
	prev, next := e.links[link].prev, e.links[link].next
	if prev == nil {
		c.head = next
	} else {
		prev.links[link].next = next
	}
	if next == nil {
		c.tail = prev
	} else {
		next.links[link].prev = prev
	}
}

// queue holds posted receives or unexpected messages. Most programs match near the head, so
// entries start in a plain list. Those that a search has to pass over move to a hashed index,
// once each, which keeps matching at constant cost on average. Every indexed entry is older
// than every recent one.
type queue[T any] struct {
	recent  chain[T]
	index   map[envelope]chain[T]
	count   int
	indexed int
	moved   uint64
	// forms counts the index's entries by the wildcards of their key. A message is filed under
	// all four patterns that accept it, and a receive under its own.
	forms [patternCount]int
}

const scanLimit = 8

func (q *queue[T]) add(e *entry[T]) {
	e.where = recent
	q.recent.push(e, 0)
	q.count++
}

func (q *queue[T]) remove(e *entry[T], isMessage bool) {
	if e.where == recent {
		q.recent.remove(e, 0)
	} else {
		q.refile(e, isMessage, -1)
		q.indexed--
	}
	e.where = unqueued
	q.count--
}

// removeOldest is remove for the head of a queue with nothing indexed.
func (q *queue[T]) removeOldest() {
	e := q.recent.head
	next := e.links[0].next
	if q.recent.head = next; next == nil {
		q.recent.tail = nil
	} else {
		next.links[0].prev = nil
	}
	e.where = unqueued
	q.count--
}

// refile adds an entry to the index, or takes it out.
func (q *queue[T]) refile(e *entry[T], isMessage bool, change int) {
	for w := range patternCount {
		if !isMessage && w != e.wildcards() {
			continue
		}
		key := e.widen(w)
		c := q.index[key]
		if change > 0 {
			c.push(e, w)
		} else {
			c.remove(e, w)
		}
		if q.forms[w] += change; c.head == nil {
			delete(q.index, key)
		} else {
			q.index[key] = c
		}
	}
}

func (q *queue[T]) indexOldest(isMessage bool) {
	if q.index == nil {
		q.index = map[envelope]chain[T]{}
	}
	e := q.recent.head
	q.recent.remove(e, 0)
	q.moved++
	q.indexed++
	e.where, e.age = indexed, q.moved
	q.refile(e, isMessage, +1)
}

// findReceive returns the oldest receive that accepts a message.
func (q *queue[T]) findReceive(message envelope) (found *entry[T]) {
	if q.indexed > 0 {
		for w, count := range q.forms {
			if count == 0 {
				continue
			}
			if e := q.index[message.widen(w)].head; e != nil && (found == nil || e.age < found.age) {
				found = e
			}
		}
		if found != nil {
			return found
		}
	}
	passed := 0
	for found = q.recent.head; found != nil && !found.accepts(message); found = found.links[0].next {
		passed++
	}
	q.indexPassed(passed, false)
	return found
}

// findMessage returns the oldest message that a pattern accepts.
func (q *queue[T]) findMessage(pattern envelope) (found *entry[T]) {
	if q.indexed > 0 {
		if found = q.index[pattern].head; found != nil {
			return found
		}
	}
	passed := 0
	for found = q.recent.head; found != nil && !pattern.accepts(found.envelope); found = found.links[0].next {
		passed++
	}
	q.indexPassed(passed, true)
	return found
}

func (q *queue[T]) indexPassed(passed int, isMessage bool) {
	if passed > scanLimit {
		for range passed {
			q.indexOldest(isMessage)
		}
	}
}

// where returns the items whose entries satisfy keep, in no order. It takes linear time.
func (q *queue[T]) where(isMessage bool, keep func(*entry[T]) bool) (items []*T) {
	collect := func(c chain[T], link int) {
		for e := c.head; e != nil; e = e.links[link].next {
			if keep(e) {
				items = append(items, e.item)
			}
		}
	}
	collect(q.recent, 0)
	for key, c := range q.index {
		if w := key.wildcards(); w == 0 || !isMessage {
			collect(c, w)
		}
	}
	return items
}
