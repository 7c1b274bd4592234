package mpi_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/layout"
	"github.com/gobench/gobench/runtime/mpi"
)

// The sends of a random program are fixed by its seed, so every rank knows them all. Each rank
// chooses its receives as it goes; see model_test.go.

// modelMessage is one send. Its ranks are the world's.
type modelMessage struct {
	id, round      int
	comm, from, to int
	tag, count     int
	mode           sendMode
}

type sendMode int

const (
	standardMode sendMode = iota
	synchronousMode
	bufferedMode
	readyMode
)

// roundKind is how the sends and receives of a round are ordered in time.
type roundKind int

const (
	interleaved   roundKind = iota // a rank mixes its sends with non-blocking receives
	sendsFirst                     // every message is unexpected
	receivesFirst                  // as many receives as is safe are posted before any send
	twoGoroutines                  // one sends while the other receives, so the last send can block
	roundKinds
)

// The communicators of a program.
const (
	onWorld = iota
	onDuplicate
	onHalf // the ranks of one parity, in reverse order
	modelComms
)

type modelProgram struct {
	rounds   []roundKind
	messages []modelMessage // those of one sender are in the order of sending
}

func newModelProgram(r *rand.Rand, ranks, elem int, limits engine.Limits) modelProgram {
	var p modelProgram
	for round := range 6 {
		p.rounds = append(p.rounds, roundKind(r.IntN(int(roundKinds))))
		tags := oneOf(r, 1, 3, 20)
		// Traffic to one rank makes queues deep enough to be indexed, and uses up credit.
		receivers, favourite := oneOf(r, 1, ranks), r.IntN(ranks)
		for range oneOf(r, 3, 20, 60) {
			m := modelMessage{
				id: len(p.messages), round: round, comm: r.IntN(modelComms),
				from: r.IntN(ranks), to: (favourite + r.IntN(receivers)) % ranks,
				tag:   oneOf(r, r.IntN(tags), r.IntN(tags), mpi.MaxTag),
				count: randomLength(r, limits)/elem + r.IntN(2),
				mode:  oneOf(r, standardMode, standardMode, synchronousMode, bufferedMode),
			}
			if m.comm == onHalf && m.from%2 != m.to%2 {
				m.comm = onWorld
			}
			if m.mode == standardMode && r.IntN(4) == 0 {
				m.mode = readyMode // the runtime documents that a broken promise does no harm
			}
			p.messages = append(p.messages, m)
		}
	}
	return p
}

// randomLength favours the neighbourhood of the engine's thresholds, and of the powers of two at
// which the rings have theirs.
func randomLength(r *rand.Rand, limits engine.Limits) int {
	near := func(n int) int { return max(0, n+oneOf(r, -1, 0, 1, -r.IntN(80))) }
	switch draw := r.IntN(200); {
	case draw == 0:
		return near(limits.Stride * oneOf(r, 1, 2))
	case draw < 40:
		return near(oneOf(r, limits.Eager, limits.SharedEager, limits.SingleCopy, limits.Split))
	case draw < 90:
		return near(min(1<<r.IntN(17), 4*limits.SingleCopy))
	case draw < 140:
		return r.IntN(70)
	}
	return int(math.Pow(float64(4*limits.SingleCopy), r.Float64()))
}

// modelNoise is what all payloads are cut from.
var modelNoise = sync.OnceValue(func() []byte {
	noise := make([]byte, 5<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	return noise
})

func (m modelMessage) payload(elem int) []byte { return modelNoise()[m.id*101:][:m.count*elem] }

// randomLayout returns nil, or a layout of count elements that has no overlap.
func randomLayout(r *rand.Rand, count int) *layout.Layout {
	block := oneOf(r, 1, 2, 7, 300) * (1 + count/5000)
	blocks := count / block
	var l *layout.Layout
	switch r.IntN(8) {
	case 0:
		return layout.Indexed([]int{count}, []int{r.IntN(9)}, nil) // contiguous, at any alignment
	case 1:
		l = layout.Strided(blocks, block, block+1+r.IntN(3), nil)
	case 2:
		column := layout.Resized(1, layout.Strided(blocks, 1, block, nil))
		l = layout.Contiguous(block, column)
	case 3:
		l = layout.Indexed(slices.Repeat([]int{1}, blocks), r.Perm(blocks), layout.Resized(block+1, layout.Contiguous(block, nil)))
	default:
		return nil
	}
	return layout.Concat(layout.Resized(l.Span(), l), layout.Contiguous(count-l.Size(), nil))
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// modelPattern is what a receive or a probe asks for.
type modelPattern struct{ comm, from, tag int }

func (p modelPattern) accepts(m modelMessage) bool {
	return p.comm == m.comm && (p.from == mpi.AnySource || p.from == m.from) && (p.tag == mpi.AnyTag || p.tag == m.tag)
}

// modelInbox is the model of matching: the messages for one rank that no receive has taken yet.
type modelInbox []modelMessage

// match applies MPI's rule, for receives taken in the order of posting: each gets the earliest
// message that it accepts from its sender. Which sender AnySource picks is the runtime's choice.
func (in *modelInbox) match(p modelPattern, sender int, take bool) (modelMessage, bool) {
	i := slices.IndexFunc(*in, func(m modelMessage) bool { return m.from == sender && p.accepts(m) })
	if i < 0 {
		return modelMessage{}, false
	}
	m := (*in)[i]
	if take {
		*in = slices.Delete(*in, i, i+1)
	}
	return m, true
}

// due returns the messages that are sent by the end of a round.
func (in *modelInbox) due(round int) []modelMessage {
	if i := slices.IndexFunc(*in, func(m modelMessage) bool { return m.round > round }); i >= 0 {
		return (*in)[:i]
	}
	return *in
}
