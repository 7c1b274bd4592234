package mpi_test

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/testjob"
	"github.com/gobench/gobench/runtime/layout"
	"github.com/gobench/gobench/runtime/mpi"
)

var modelSeeds = flag.Int("model.seeds", 14, "random programs for each configuration")

func TestRandomProgramsAgreeWithModel(t *testing.T) {
	programs := []func(*mpi.Comm, uint64) error{runModel[byte], runModel[uint64], runModel[[3]uint16]}
	for _, config := range testjob.All {
		for seed := range *modelSeeds {
			t.Run(fmt.Sprintf("%s/seed=%d", config.Name, seed), func(t *testing.T) {
				config.Run(t, 2+seed%7, func(world *mpi.Comm) error {
					return programs[seed%len(programs)](world, uint64(seed))
				})
			})
		}
	}
}

// modelRank runs one rank of a random program, and checks each result against the model.
type modelRank[T any] struct {
	world *mpi.Comm
	comms [modelComms]*mpi.Comm
	elem  int
	round int

	// The two halves may run on different goroutines.
	sendRandom, recvRandom *rand.Rand
	sending                []func() error // each waits for a send
	inbox                  modelInbox
	pending                []pendingReceive // not yet checked, in the order of posting
}

type pendingReceive struct {
	modelPattern
	check func() error
}

func runModel[T any](world *mpi.Comm, seed uint64) error {
	rank := uint64(world.Rank())
	r := modelRank[T]{
		world: world, elem: len(kernel.Bytes(make([]T, 1))),
		sendRandom: rand.New(rand.NewPCG(seed, 2*rank+1)), recvRandom: rand.New(rand.NewPCG(seed, 2*rank+2)),
	}
	duplicate, dupErr := world.Dup()
	half, splitErr := world.Split(world.Rank()%2, -world.Rank())
	if err := cmp.Or(dupErr, splitErr, mpi.SetSendBuffer(world, math.MaxInt32)); err != nil {
		return err
	}
	r.comms = [...]*mpi.Comm{onWorld: world, onDuplicate: duplicate, onHalf: half}
	limits := (*comm.Comm)(world).State().Messages.Engine.Limits()
	program := newModelProgram(rand.New(rand.NewPCG(seed, 0)), world.Size(), r.elem, limits)
	r.inbox = slices.DeleteFunc(slices.Clone(program.messages), func(m modelMessage) bool { return m.to != world.Rank() })
	for round, kind := range program.rounds {
		r.round = round
		mpi.SetEagerLimit(world, oneOf(r.sendRandom, limits.Eager, limits.Eager, limits.Eager, -1, math.MaxInt))
		sends := slices.DeleteFunc(slices.Clone(program.messages), func(m modelMessage) bool {
			return m.from != world.Rank() || m.round != round
		})
		if err := r.runRound(kind, sends); err != nil {
			return fmt.Errorf("round %d: %w", round, err)
		}
	}
	return r.checkNothingLeft()
}

func (r *modelRank[T]) runRound(kind roundKind, sends []modelMessage) (err error) {
	sent := make(chan error, 1)
	switch kind {
	case interleaved:
		for _, m := range sends {
			err = cmp.Or(err, r.send(m, kind, false), r.postReceives(r.recvRandom.IntN(3)))
		}
	case sendsFirst:
		err = cmp.Or(mpi.Barrier(r.world), r.sendAll(sends, kind), mpi.Barrier(r.world))
	case receivesFirst:
		err = cmp.Or(r.postReceives(100), mpi.Barrier(r.world), r.sendAll(sends, kind))
	default:
		go func() { sent <- r.sendAll(sends, kind) }()
	}
	if err != nil {
		return err
	}
	if err = r.receiveAll(); err == nil && kind == twoGoroutines {
		err = <-sent
	}
	for err == nil && len(r.sending) > 0 {
		err, r.sending = r.sending[0](), r.sending[1:]
	}
	return err
}

func (r *modelRank[T]) checkNothingLeft() error {
	if err := mpi.Barrier(r.world); err != nil {
		return err
	}
	for _, c := range r.comms {
		if status, found, err := mpi.Iprobe[T](c, mpi.AnySource, mpi.AnyTag); found || err != nil {
			return errors.Join(fmt.Errorf("a message is left over: %+v", status), err)
		}
	}
	return nil
}

// rankIn translates a world rank, or AnySource.
func (r *modelRank[T]) rankIn(c *mpi.Comm, rank int) int {
	if rank == mpi.AnySource {
		return rank
	}
	return r.world.Group().Translate(rank, c.Group())
}

// modelBuffer is a slice with a margin after the elements that its layout selects.
type modelBuffer[T any] struct {
	whole, data []T
	count       int
	layout      *layout.Layout
	release     func() error
}

const modelPoison = 0xa5

func poisoned[T any](s []T) []T {
	copy(kernel.Bytes(s), bytes.Repeat([]byte{modelPoison}, len(kernel.Bytes(s))))
	return s
}

func (r *modelRank[T]) newBuffer(random *rand.Rand, count int) (b modelBuffer[T], err error) {
	const margin = 16
	span := count
	if b.count, b.layout = count, randomLayout(random, count); b.layout != nil {
		span = b.layout.Span()
	}
	if random.IntN(3) == 0 {
		if b.whole, err = mpi.Alloc[T](r.world, span+margin); err != nil {
			return b, err
		}
		b.release = func() error { return mpi.Free(r.world, poisoned(b.whole)) }
	} else {
		b.whole = make([]T, span+margin)
		b.release = func() error { poisoned(b.whole); return nil }
	}
	b.data = poisoned(b.whole)[:span]
	return b, nil
}

// holding returns what the whole buffer must be once it holds a payload, or the start of one.
func (b modelBuffer[T]) holding(payload []byte) ([]T, error) {
	packed, whole := poisoned(make([]T, b.count)), poisoned(make([]T, len(b.whole)))
	copy(kernel.Bytes(packed), payload)
	_, err := layout.Unpack(whole[:len(b.data)], packed, b.layout)
	return whole, err
}

func (r *modelRank[T]) sendAll(sends []modelMessage, kind roundKind) error {
	for i, m := range sends {
		if err := r.send(m, kind, kind == twoGoroutines && i == len(sends)-1); err != nil {
			return err
		}
	}
	return nil
}

// send poisons its buffer as soon as the send is complete, which shows any later read.
func (r *modelRank[T]) send(m modelMessage, kind roundKind, mayBlock bool) error {
	b, err := r.newBuffer(r.sendRandom, m.count)
	if err != nil {
		return err
	}
	filled, err := b.holding(m.payload(r.elem))
	if err != nil {
		return err
	}
	copy(b.whole, filled)
	c := r.comms[m.comm]
	to, from := r.rankIn(c, m.to), mpi.From(b.layout)
	var request mpi.Request
	switch form := r.sendRandom.IntN(4); {
	case mayBlock || m.mode == bufferedMode && form > 1:
		send := [...]func(*mpi.Comm, []T, int, int, ...mpi.Option) error{mpi.Send[T], mpi.Ssend[T], mpi.Bsend[T], mpi.Rsend[T]}
		return cmp.Or(send[m.mode](c, b.data, to, m.tag, from), b.release())
	case form == 0:
		prepare := [...]func(*mpi.Comm, []T, int, int, ...mpi.Option) (*mpi.Persistent, error){
			mpi.SendInit[T], mpi.SsendInit[T], mpi.BsendInit[T], mpi.RsendInit[T],
		}
		persistent, err := prepare[m.mode](c, b.data, to, m.tag, from)
		if err != nil {
			return err
		}
		request = persistent.Start()
	default:
		start := [...]func(*mpi.Comm, []T, int, int, ...mpi.Option) mpi.Request{mpi.Isend[T], mpi.Issend[T], mpi.Ibsend[T], mpi.Irsend[T]}
		request = start[m.mode](c, b.data, to, m.tag, from)
	}
	if _, done, err := request.Test(); done {
		if kind == sendsFirst && m.mode == synchronousMode {
			return errors.Join(fmt.Errorf("%+v was complete before any receive", m), err)
		}
		return cmp.Or(err, b.release())
	}
	r.sending = append(r.sending, func() error { return cmp.Or(mpi.WaitAll(request), b.release()) })
	return nil
}

// choose returns a pattern, and about how long its message will be. It fails unless the pattern is
// sure of a message whichever ones the pending receives take: that keeps programs free of deadlock.
func (r *modelRank[T]) choose() (p modelPattern, count int, ok bool) {
	due := r.inbox.due(r.round)
	if len(due) == 0 {
		return p, 0, false
	}
	m := due[r.recvRandom.IntN(len(due))]
	p = modelPattern{m.comm, oneOf(r.recvRandom, m.from, m.from, mpi.AnySource), oneOf(r.recvRandom, m.tag, m.tag, mpi.AnyTag)}
	accepted := slices.DeleteFunc(slices.Clone(due), func(m modelMessage) bool { return !p.accepts(m) })
	spare := len(accepted)
	for _, earlier := range r.pending {
		if slices.ContainsFunc(accepted, earlier.accepts) {
			spare--
		}
	}
	longest := slices.MaxFunc(accepted, func(a, b modelMessage) int { return a.count - b.count }).count
	return p, oneOf(r.recvRandom, longest, longest, longest+5, accepted[0].count, accepted[0].count*2/3), spare > 0
}

// postReceives tries so many times to start a receive, and never waits.
func (r *modelRank[T]) postReceives(tries int) error {
	for range tries {
		if p, count, ok := r.choose(); ok {
			if err := r.receive(p, count, receiveForm(r.recvRandom.IntN(int(firstBlockingForm)))); err != nil {
				return err
			}
		}
	}
	return nil
}

// receiveAll receives and checks every message that is due.
func (r *modelRank[T]) receiveAll() (err error) {
	for err == nil && (len(r.pending) > 0 || len(r.inbox.due(r.round)) > 0) {
		if p, count, ok := r.choose(); ok {
			err = r.receive(p, count, receiveForm(r.recvRandom.IntN(int(receiveForms))))
		} else {
			oldest := r.pending[0]
			r.pending = r.pending[1:]
			err = oldest.check()
		}
	}
	return err
}

type receiveForm int

const (
	byIrecv receiveForm = iota
	byPersistent
	byIrecvAndCancel
	byRecv
	byMprobe
	byProbe
	byIprobe
	receiveForms
	firstBlockingForm = byRecv
)

// receive starts a receive or a probe, and leaves its check pending.
func (r *modelRank[T]) receive(p modelPattern, count int, form receiveForm) error {
	if form == byProbe || form == byIprobe {
		return r.probe(p, form)
	}
	b, err := r.newBuffer(r.recvRandom, count)
	if err != nil {
		return err
	}
	c := r.comms[p.comm]
	from, into := r.rankIn(c, p.from), mpi.Into(b.layout)
	var wait func() (mpi.Status, error)
	switch form {
	case byRecv:
		status, err := mpi.Recv(c, b.data, from, p.tag, into)
		wait = func() (mpi.Status, error) { return status, err }
	case byPersistent:
		persistent, err := mpi.RecvInit(c, b.data, from, p.tag, into)
		if err != nil {
			return err
		}
		wait = persistent.Start().Wait
	case byMprobe:
		message, err := mpi.Mprobe[T](c, from, p.tag)
		if err != nil {
			return err
		}
		wait = func() (mpi.Status, error) { return message.Recv(b.data, into) }
	default:
		request := mpi.Irecv(c, b.data, from, p.tag, into)
		if wait = request.Wait; form == byIrecvAndCancel && request.Cancel() {
			if _, err := wait(); !errors.Is(err, mpi.ErrCancelled) {
				return errors.Join(fmt.Errorf("%+v was cancelled, but its request does not say so", p), err)
			}
			return b.release()
		}
	}
	r.pending = append(r.pending, pendingReceive{p, func() error {
		status, err := wait()
		return cmp.Or(r.checkReceive(p, b, status, err), b.release())
	}})
	return nil
}

func (r *modelRank[T]) probe(p modelPattern, form receiveForm) (err error) {
	c := r.comms[p.comm]
	status, found := mpi.Status{}, true
	if form == byProbe {
		status, err = mpi.Probe[T](c, r.rankIn(c, p.from), p.tag)
	} else {
		status, found, err = mpi.Iprobe[T](c, r.rankIn(c, p.from), p.tag)
	}
	if found {
		r.pending = append(r.pending, pendingReceive{p, func() error {
			_, err := r.checkStatus(p, status, math.MaxInt, false)
			return err
		}})
	}
	return err
}

// checkStatus returns the message that the model matches, given the sender that the status names.
func (r *modelRank[T]) checkStatus(p modelPattern, status mpi.Status, room int, take bool) (modelMessage, error) {
	m, ok := r.inbox.match(p, r.comms[p.comm].Group().Translate(status.Source, r.world.Group()), take)
	if !ok || status.Tag != m.tag || status.Count != min(m.count, room) {
		return m, fmt.Errorf("%+v got %+v, but the model matches %+v (any match: %t)", p, status, m, ok)
	}
	return m, nil
}

func (r *modelRank[T]) checkReceive(p modelPattern, b modelBuffer[T], status mpi.Status, result error) error {
	if result != nil && !errors.Is(result, mpi.ErrTruncated) {
		return result
	}
	m, err := r.checkStatus(p, status, b.count, true)
	if err != nil {
		return err
	}
	if truncated := result != nil; truncated != (m.count > b.count) {
		return fmt.Errorf("%+v into %d elements: truncated is %t", m, b.count, truncated)
	}
	want, err := b.holding(m.payload(r.elem))
	if err == nil && !bytes.Equal(kernel.Bytes(b.whole), kernel.Bytes(want)) {
		return fmt.Errorf("%+v into %d elements (laid out: %t): wrong data", m, b.count, b.layout != nil)
	}
	return err
}
