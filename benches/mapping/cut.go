package mapping

import (
	"container/heap"
	"math"
	"slices"
)

const (
	maxPasses = 8
	patience  = 100 // moves without a new best, before a pass gives up
)

// cut puts each vertex of a bisection on side 0 or 1.
type cut struct {
	bisection
	side      []int
	gain      []float64 // by how much the cost falls if the vertex changes sides
	load      [2]int
	cost      float64
	tolerance int // the overload that is allowed, as merged vertices cannot balance exactly
}

type score struct {
	overload int
	cost     float64
}

func (s score) beats(other score) bool {
	const rounding = 1e-9
	return s.overload < other.overload || (s.overload == other.overload && s.cost < other.cost-rounding*math.Abs(other.cost))
}

func (c *cut) score() score {
	return score{max(0, c.excess(0)-c.tolerance, c.excess(1)-c.tolerance), c.cost}
}

func (c *cut) excess(side int) int { return c.load[side] - c.room[side] }

// refine improves the sides, in place, by the method of Fiduccia and Mattheyses.
func (b bisection) refine(side []int) *cut {
	c := &cut{bisection: b, side: side, gain: make([]float64, len(side)), tolerance: slices.Max(b.weight) - 1}
	for v, edges := range b.graph {
		var toward [2]float64
		for _, e := range edges {
			toward[side[e.to]] += float64(e.bytes)
		}
		own := side[v]
		c.load[own] += b.weight[v]
		c.cost += toward[1-own]/2 - float64(own)*b.pull[v]
		c.gain[v] = toward[1-own] - toward[own] + float64(1-2*own)*b.pull[v]
	}
	for range maxPasses {
		if !c.pass() {
			break
		}
	}
	return c
}

// pass moves each vertex at most once, best first and also at a loss, and then
// goes back to the best cut that it saw. It reports whether that is a new one.
func (c *cut) pass() bool {
	waiting := c.newQueues()
	var moved []int
	best, kept := c.score(), 0
	for len(moved)-kept < patience {
		from, ok := c.nextSide(waiting)
		if !ok {
			break
		}
		v := heap.Pop(waiting[from]).(int)
		moved = append(moved, v)
		c.move(v, func(neighbour int) { waiting[c.side[neighbour]].update(neighbour, len(moved)) })
		if now := c.score(); now.beats(best) {
			best, kept = now, len(moved)
		}
	}
	for _, v := range moved[kept:] {
		c.move(v, func(int) {})
	}
	return kept > 0
}

// nextSide chooses the side that gives up a vertex: an overloaded one, or else the one with more to gain.
func (c *cut) nextSide(waiting [2]*queue) (side int, ok bool) {
	const leeway = 1 // lets a pass trade two vertices for two
	switch {
	case c.excess(0) > c.tolerance+leeway || waiting[1].Len() == 0:
		side = 0
	case c.excess(1) > c.tolerance+leeway || waiting[0].Len() == 0:
		side = 1
	case c.gain[waiting[1].vertices[0]] > c.gain[waiting[0].vertices[0]]:
		side = 1
	}
	return side, waiting[side].Len() > 0
}

func (c *cut) move(v int, changed func(neighbour int)) {
	from := c.side[v]
	c.load[from] -= c.weight[v]
	c.load[1-from] += c.weight[v]
	c.side[v], c.cost, c.gain[v] = 1-from, c.cost-c.gain[v], -c.gain[v]
	for _, e := range c.graph[v] {
		c.gain[e.to] += float64(2-4*(c.side[e.to]^from)) * float64(e.bytes)
		changed(int(e.to))
	}
}

// queue is a heap of one side's unmoved vertices, by gain. Among equals the one
// touched last comes first, so that a pass follows a border instead of hopping about.
type queue struct {
	vertices       []int
	gain           []float64
	place, touched []int // by vertex
}

func (c *cut) newQueues() (queues [2]*queue) {
	place, touched := make([]int, len(c.side)), make([]int, len(c.side))
	for side := range queues {
		queues[side] = &queue{make([]int, 0, len(c.side)), c.gain, place, touched}
	}
	for v, side := range c.side {
		place[v], queues[side].vertices = queues[side].Len(), append(queues[side].vertices, v)
	}
	heap.Init(queues[0])
	heap.Init(queues[1])
	return queues
}

func (q *queue) update(v, now int) {
	if q.place[v] != outside {
		q.touched[v] = now
		heap.Fix(q, q.place[v])
	}
}

func (q *queue) Len() int { return len(q.vertices) }

func (q *queue) Less(i, j int) bool {
	u, v := q.vertices[i], q.vertices[j]
	return q.gain[u] > q.gain[v] || (q.gain[u] == q.gain[v] && q.touched[u] > q.touched[v])
}

func (q *queue) Swap(i, j int) {
	q.vertices[i], q.vertices[j] = q.vertices[j], q.vertices[i]
	q.place[q.vertices[i]], q.place[q.vertices[j]] = i, j
}

func (q *queue) Push(v any) { q.place[v.(int)], q.vertices = q.Len(), append(q.vertices, v.(int)) }

func (q *queue) Pop() any {
	v := q.vertices[q.Len()-1]
	q.vertices, q.place[v] = q.vertices[:q.Len()-1], outside
	return v
}
