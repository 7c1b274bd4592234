package simulate

import (
	"math"

	"github.com/gobench/gobench/runtime/internal/plan"
)

type opKind uint8

const (
	opSend opKind = iota
	opRecv
	opWork       // local work, done before the round's receives
	opWorkOnRecv // the reduction of the message just received
)

// op is what timing needs of a step. It has no floats and no padding, so that chunks hash quickly.
type op struct {
	amount    uint64 // a message's bytes, or the bits of work's time
	ahead     int32  // how far round the ring of ranks the peer is
	kind      opKind
	fresh     bool // the data sent was written during this call
	endsRound bool
	_         uint8
}

func work(kind opKind, time float64) op { return op{kind: kind, amount: math.Float64bits(time)} }

func (o *op) time() float64 { return math.Float64frombits(o.amount) }

const chunkOps = 64

type chunk [chunkOps]op

// program is one rank's ops. Some plans have p² steps in all, but seen from each
// rank they look much alike, so ranks share the chunks that are equal.
type program struct {
	chunks []*chunk
	length int
}

func (p *program) at(i int) *op { return &p.chunks[uint(i)/chunkOps][uint(i)%chunkOps] }

// compiler turns the plans of one call into programs.
type compiler struct {
	machine *Machine
	element int // bytes
	ranks   int
	shared  map[chunk]*chunk
	ops     []op
}

func (c *compiler) compile(rank int, steps []plan.Step) program {
	ops, local := c.ops[:0], 0.0
	for i := range steps {
		step := &steps[i]
		bytes := step.Count * c.element
		ahead := step.Peer - rank
		if ahead < 0 {
			ahead += c.ranks
		}
		switch step.Kind {
		case plan.Send:
			ops = append(ops, op{kind: opSend, amount: uint64(bytes), ahead: int32(ahead), fresh: step.A.Area != plan.Source})
		case plan.Recv:
			ops = append(ops, op{kind: opRecv, amount: uint64(bytes), ahead: int32(ahead)})
		case plan.RecvReduce:
			ops = append(ops, op{kind: opRecv, amount: uint64(bytes), ahead: int32(ahead)}, work(opWorkOnRecv, c.machine.Reduce.At(bytes)))
		case plan.Combine:
			local += c.machine.Reduce.At(bytes)
		case plan.Copy:
			local += c.machine.Copy.At(bytes)
		}
		if step.EndsRound {
			if step.Kind == plan.Combine || step.Kind == plan.Copy { // local steps come last
				ops, local = append(ops, work(opWork, local)), 0
			}
			ops[len(ops)-1].endsRound = true
		}
	}
	c.ops = ops
	return c.share(ops)
}

func (c *compiler) share(ops []op) program {
	p := program{length: len(ops), chunks: make([]*chunk, 0, (len(ops)+chunkOps-1)/chunkOps)}
	for len(ops) > 0 {
		var next chunk
		ops = ops[copy(next[:], ops):]
		known := c.shared[next]
		if known == nil {
			known = new(next)
			c.shared[next] = known
		}
		p.chunks = append(p.chunks, known)
	}
	return p
}
