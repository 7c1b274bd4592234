package twophase

import (
	"cmp"
	"errors"
	"runtime"
	"slices"

	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/shape"
	"github.com/gobench/gobench/runtime/internal/store"
	"github.com/gobench/gobench/runtime/mpi"
)

const (
	runsTag = iota
	dataTag
)

// Exchange runs the two-phase calls on one file, one at a time.
type Exchange struct {
	comm    *mpi.Comm
	file    *store.Store
	domains Domains

	rounds   [2]round // the file is busy with one while the other is exchanged
	end      []int
	runs     []shape.Run // of the rank that is being served
	requests []mpi.Request
	replies  []mpi.Request
	stage    []byte // packed data of the ranks that are being served

	write     bool
	accessing bool
	accessed  chan error
	failure   error // of this rank's access to the file
}

// New returns the exchange of a file, over a communicator that carries no other messages.
func New(c *mpi.Comm, file *store.Store, d Domains) *Exchange {
	x := &Exchange{comm: c, file: file, domains: d, end: make([]int, 1), accessed: make(chan error, 1)}
	for i := range x.rounds {
		x.rounds[i].in, x.rounds[i].out = make([]header, d.Ranks), make([]header, d.Ranks)
	}
	return x
}

// Run carries out the prepared transfers of all ranks, which lie within all. It is collective.
// An error in one rank's access to the file ends the call on all, but only that rank returns it.
func (x *Exchange) Run(t store.Transfer, all store.Range) error {
	if slices.Contains(x.domains.Aggregators, x.comm.Rank()) {
		size := min(x.domains.Buffer, all.End)
		buffers := engine.Borrow(3 * size)
		defer buffers.Return()
		x.rounds[0].image, x.rounds[1].image, x.stage = buffers.Bytes[:size], buffers.Bytes[size:2*size], buffers.Bytes[2*size:]
	}
	x.write, x.failure = t.Write, nil
	err := x.runRounds(&t, all.Start)
	x.awaitAccess()
	for i := range x.rounds {
		x.rounds[i].dropParcels()
		x.rounds[i].image, x.stage = nil, nil
	}
	return cmp.Or(err, x.failure)
}

// runRounds overlaps each round's access to the file with the exchange of the next round of a
// write, or of the round before of a read.
func (x *Exchange) runRounds(t *store.Transfer, offset int) (err error) {
	r, previous := &x.rounds[0], &x.rounds[1]
	previous.wanted = store.Range{}
	for ; offset != finished; r, previous = previous, r {
		if offset, err = x.plan(r, t, offset); err != nil {
			return err
		}
		if x.write {
			if err := x.exchange(r); err != nil {
				return err
			}
		}
		x.awaitAccess()
		x.startAccess(r)
		if !x.write {
			if err := x.exchange(previous); err != nil {
				return err
			}
		}
	}
	if x.write {
		return nil
	}
	x.awaitAccess()
	return x.exchange(previous)
}

func (x *Exchange) startAccess(r *round) {
	switch {
	case r.wanted.Len() == 0 || x.failure != nil:
	case x.file.Kind == store.Local && runtime.GOMAXPROCS(0) == 1:
		// The page cache is a copy by this same core, so there is no wait to fill.
		x.failure = r.access(x.file, x.write)
	default:
		x.accessing = true
		go func() { x.accessed <- r.access(x.file, x.write) }()
	}
}

func (x *Exchange) awaitAccess() {
	if x.accessing {
		x.failure, x.accessing = <-x.accessed, false
	}
}

// exchange moves a round's data between the ranks' memory and the aggregators' images. Every rank
// posts its own parcels before it serves those of others, so that serving may block.
func (x *Exchange) exchange(r *round) error {
	var stage []byte
	if len(r.parcels) > 0 && r.parcels[0].Memory.Shape != nil {
		first, last := &r.parcels[0], &r.parcels[len(r.parcels)-1]
		scratch := engine.Borrow(last.At + last.Len - first.At)
		defer scratch.Return()
		stage = scratch.Bytes
	}
	var own *parcel
	x.requests = x.requests[:0]
	for i := range r.parcels {
		p := &r.parcels[i]
		p.packed, stage = p.Packed(stage), stage[min(p.Len, len(stage)):]
		switch {
		case p.owner == x.comm.Rank():
			own = p
		case x.write:
			x.requests = append(x.requests, mpi.Isend(x.comm, p.runs, p.owner, runsTag), mpi.Isend(x.comm, p.packed, p.owner, dataTag))
		default:
			x.requests = append(x.requests, mpi.Isend(x.comm, p.runs, p.owner, runsTag), mpi.Irecv(x.comm, p.packed, p.owner, dataTag))
		}
	}
	if err := errors.Join(x.serve(r, own), x.awaitReplies(), mpi.WaitAll(x.requests...)); err != nil {
		return err
	}
	for i := range r.parcels {
		r.parcels[i].Unpack(r.parcels[i].packed)
	}
	return nil
}

// serve handles the ranks one after another, so that its memory does not grow with their number.
func (x *Exchange) serve(r *round, own *parcel) error {
	if r.wanted.Len() == 0 {
		return nil
	}
	if x.write {
		r.cover.reset(r.wanted.End - r.base)
	} else if x.failure != nil {
		clear(r.image) // or the ranks would get what the buffer was last used for
	}
	free := x.stage
	for i := range r.in {
		// Aggregators start with different ranks, and leave themselves to the last.
		rank := (x.comm.Rank() + 1 + i) % len(r.in)
		h := &r.in[rank]
		if h.bytes == 0 || rank == x.comm.Rank() {
			continue
		}
		if h.bytes > len(free) {
			if err := x.awaitReplies(); err != nil {
				return err
			}
			free = x.stage
		}
		if err := x.serveRank(r, rank, free[:h.bytes]); err != nil {
			return err
		}
		if !x.write {
			free = free[h.bytes:]
		}
	}
	if own != nil {
		x.copyRuns(r, own.runs, own.packed)
	}
	return nil
}

func (x *Exchange) serveRank(r *round, rank int, packed []byte) error {
	x.runs = slices.Grow(x.runs[:0], r.in[rank].runs)[:r.in[rank].runs]
	if _, err := mpi.Recv(x.comm, x.runs, rank, runsTag); err != nil {
		return err
	}
	if x.write {
		if _, err := mpi.Recv(x.comm, packed, rank, dataTag); err != nil {
			return err
		}
	}
	x.copyRuns(r, x.runs, packed)
	if !x.write {
		x.replies = append(x.replies, mpi.Isend(x.comm, packed, rank, dataTag))
	}
	return nil
}

func (x *Exchange) awaitReplies() error {
	err := mpi.WaitAll(x.replies...)
	x.replies = x.replies[:0]
	return err
}

func (x *Exchange) copyRuns(r *round, runs []shape.Run, packed []byte) {
	for _, run := range runs {
		packed = store.CopyRun(r.image, run, packed, x.write)
		if x.write {
			r.cover.add(run)
		}
	}
}
