package mpiio

import "sync"

// queue runs calls one at a time, in the order in which they were made.
type queue struct {
	mu              sync.Mutex
	turn            sync.Cond
	tickets, served uint64
	waiting         []job
}

// job is a non-blocking call.
type job struct {
	ticket uint64
	run    func()
}

// enter waits for the earlier calls, and keeps later ones waiting until leave.
func (q *queue) enter() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.await(q.take())
}

func (q *queue) leave() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.served++
	q.turn.Broadcast()
}

// drain waits for the earlier calls.
func (q *queue) drain() {
	q.enter()
	q.leave()
}

// start has run called in its turn. One goroutine serves all the jobs that are waiting.
func (q *queue) start(run func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.waiting = append(q.waiting, job{q.take(), run}); len(q.waiting) == 1 {
		go q.work()
	}
}

func (q *queue) work() {
	for more := true; more; {
		q.mu.Lock()
		next := q.waiting[0]
		q.await(next.ticket)
		q.mu.Unlock()
		next.run()
		q.leave()
		q.mu.Lock()
		q.waiting[0] = job{}
		q.waiting = q.waiting[1:]
		more = len(q.waiting) > 0
		q.mu.Unlock()
	}
}

func (q *queue) take() uint64 {
	if q.turn.L == nil {
		q.turn.L = &q.mu
	}
	q.tickets++
	return q.tickets - 1
}

func (q *queue) await(ticket uint64) {
	for q.served != ticket {
		q.turn.Wait()
	}
}
