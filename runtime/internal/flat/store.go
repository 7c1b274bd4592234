package flat

import (
	"context"
	"errors"
	"math/bits"
	"sync"
	"unsafe"

	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/kernel"
	"github.com/gobench/gobench/runtime/internal/shm"
	"github.com/gobench/gobench/runtime/internal/sys"
)

const (
	// cellsInFlight is how many of its longest cells a bulk area must hold: the one being read,
	// the one being written, and what is lost where the area wraps.
	cellsInFlight = 4
	// A much-used bulk area grows to ampleBulk, while the rank's areas take less than bulkBudget.
	// Lines that have left the reader's own cache are cheaper to write again. Ranks that share
	// cores share those caches too, and need the room.
	ampleBulk, ampleCrowdedBulk, bulkBudget = 1 << 20, 128 << 10, 16 << 20
	mostSpareHeads                          = 64
)

var errUnmapped = errors.New("cannot map another rank's shared memory")

// store holds what the boards of one rank take from its shared heap.
type store struct {
	mu        sync.Mutex
	bulkBytes int
	spare     [][]byte
	closed    []*Board // that other ranks may still read
}

// Open returns this rank's board, and its place for the other ranks.
func Open(channel *engine.Channel) (*Board, shm.Location, error) {
	heap := &channel.Engine.Host().Heap
	s := engine.Attachment[store](channel.Engine)
	memory, err := s.takeHead(heap)
	if err != nil {
		return nil, 0, err
	}
	ample := ampleBulk
	if channel.Engine.Crowded() {
		ample = ampleCrowdedBulk
	}
	return &Board{
		ample:   ample,
		channel: channel, store: s, rank: channel.Rank, size: channel.Group.Size(), crowded: channel.Engine.Crowded(),
		own: &kernel.Slice[head](memory)[0],
	}, heap.Locate(memory), nil
}

// Connect takes the places of all ranks' boards.
func (b *Board) Connect(places []shm.Location) error {
	for rank, member := range b.channel.Group.Members() {
		neighbour := b.channel.Engine.Neighbour(member)
		h := b.own
		if rank != b.rank {
			memory := neighbour.View(places[rank], int(unsafe.Sizeof(head{})))
			if memory == nil {
				return errUnmapped
			}
			h = &kernel.Slice[head](memory)[0]
		}
		b.heads, b.neighbours = append(b.heads, h), append(b.neighbours, neighbour)
	}
	return nil
}

// Close ends this rank's use of the boards. Its own is given back once all ranks have closed.
func (b *Board) Close() {
	for _, h := range b.heads {
		h.left.Add(1)
	}
	s := b.store
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = append(s.closed, b)
	s.sweep(&b.channel.Engine.Host().Heap)
}

// sweep looks at a few closed boards, more than each call adds.
func (s *store) sweep(heap *shm.Heap) {
	for range min(4, len(s.closed)) {
		b := s.closed[0]
		s.closed[0], s.closed = nil, s.closed[1:]
		if b.own.left.Load() < uint64(b.size) {
			s.closed = append(s.closed, b)
			continue
		}
		s.dropBulk(heap, b)
		if memory := kernel.Bytes(unsafe.Slice(b.own, 1)); len(s.spare) < mostSpareHeads {
			clear(memory)
			s.spare = append(s.spare, memory)
		} else {
			_ = heap.Free(memory) // at worst the page stays in use
		}
	}
}

func (s *store) takeHead(heap *shm.Heap) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sweep(heap)
	last := len(s.spare) - 1
	if last < 0 {
		return heap.Alloc(int(unsafe.Sizeof(head{})))
	}
	memory := s.spare[last]
	s.spare = s.spare[:last]
	return memory, nil
}

func (s *store) dropBulk(heap *shm.Heap, b *Board) {
	if b.bulk != nil {
		_ = heap.Free(b.bulk) // at worst the pages stay in use
		s.bulkBytes -= len(b.bulk)
		b.bulk = nil
	}
}

// provide makes sure, between two collectives, that the bulk area takes cells of a size.
func (b *Board) provide(ctx context.Context, cell int) error {
	needed := cellsInFlight * sys.RoundUp(cell, shm.LineSize)
	if cell <= inlineSize || needed <= len(b.bulk) && (!b.lapped || len(b.bulk) >= b.ample) {
		return nil
	}
	return b.grow(ctx, needed)
}

func (b *Board) grow(ctx context.Context, needed int) error {
	s, heap := b.store, &b.channel.Engine.Host().Heap
	size := max(len(b.bulk), 1<<bits.Len(uint(needed-1)))
	s.mu.Lock()
	if b.lapped && s.bulkBytes < bulkBudget {
		size = max(size, min(8*len(b.bulk), b.ample))
	}
	s.mu.Unlock()
	if b.lapped = false; size == len(b.bulk) {
		return nil
	}
	if err := b.awaitFinished(ctx, b.posted); err != nil {
		return err
	}
	bulk, err := heap.Alloc(size)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dropBulk(heap, b)
	s.bulkBytes += size
	b.bulk, b.bulkAt, b.position = bulk, heap.Locate(bulk), 0
	return nil
}
