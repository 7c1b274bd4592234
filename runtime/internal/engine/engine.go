// Package engine moves messages between ranks: matching, protocols, progress, waiting and failure.
//
// One lock guards an engine. Whoever waits makes progress for everyone, and a background
// goroutine does so while nobody waits.
package engine

import (
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gobench/gobench/runtime/internal/shm"
	"github.com/gobench/gobench/runtime/internal/spin"
	"github.com/gobench/gobench/runtime/internal/sys"
	"github.com/gobench/gobench/runtime/internal/wire"
)

// Limits are the thresholds of the protocols, in bytes. Ranks need not agree on any but Credit.
type Limits struct {
	// Eager is the longest message that is sent before its receive is known. On a stream, where
	// asking costs far more, it is streamFactor times that.
	Eager int
	// SharedEager takes its place for a message in a shared buffer, if it is lower.
	SharedEager int
	// SingleCopy is the shortest message that always goes straight from one private buffer to
	// another. Shorter ones do where that is faster, even below Eager; see singleCopyPlace.
	SingleCopy int
	// Split is the shortest single copy of which the sender is offered half.
	Split int
	// Stride is how much of a single copy is done between two looks at other work.
	Stride int
	// Credit bounds the eager data from one sender that a receiver holds unmatched.
	Credit int
}

const streamFactor = 16

// AlwaysEager is the eager limit that sends all messages eagerly, as far as credit allows.
const AlwaysEager = math.MaxInt

// DefaultLimits returns the thresholds for a job of the given size.
func DefaultLimits(ranks int) Limits {
	return Limits{
		Eager:       64 << 10,
		SharedEager: 4 << 10,
		SingleCopy:  128 << 10,
		Split:       16 << 10,
		Stride:      2 << 20,
		Credit:      min(16<<20, max(128<<10, 64<<20/ranks)),
	}
}

// Config describes one rank to its engine.
type Config struct {
	Rank      int
	Placement Placement
	Host      *shm.Host
	Limits    Limits
	// Crowding is the number of ranks for each usable core of this machine, rounded up.
	Crowding int
	// AnyCrowded says that it is above 1 on some machine of the job.
	AnyCrowded bool
	// Network and Pipe are nil if all ranks share memory. The rank's bell must use the pipe.
	Network wire.Network
	Pipe    *sys.Pipe
	// OneProcess says that the ranks are goroutines of this process.
	OneProcess bool
}

// Service is work beside messages that a rank does whenever it makes progress.
type Service interface {
	// Serve reports whether there was anything to do. It runs under the engine's lock.
	Serve() bool
	// Receive takes what another rank gave to [Engine.Note] or [Engine.Knock]. It runs under the
	// lock too, and returns an error if the note is malformed.
	Receive(from int, note []byte) error
}

// Engine is one rank's end of a job.
type Engine struct {
	mu         spin.Mutex
	rank       int
	limits     Limits
	peers      []peer
	host       *shm.Host
	placement  Placement
	bell       *shm.Bell
	near       []*peer // the other ranks that share memory
	remote     remote
	anyCrowded bool

	posted     queue[request]
	unexpected queue[message]
	stalled    []*peer       // those with frames that found no room
	copying    fifo[request] // receives in the middle of a single copy
	chores     fifo[request] // long local copies of tasks
	ready      []*task
	spareReady []*task
	failing    []*Channel // of tasks with a failed transfer
	service    Service
	polls      uint32

	spare      *request
	spareCount int
	messages   pool[message]
	tasks      pool[task]
	handles    handleTable

	huge        hugePages
	sendBuffer  struct{ size, used int }
	revoked     map[uint64]struct{}
	anyRevoked  atomic.Bool
	failure     atomic.Pointer[error]
	closed      chan struct{}
	pacing      pacing
	parked      parkedList
	attachments sync.Map
}

// peer is this rank's state for one other rank.
type peer struct {
	rank       int
	link       wire.Link // nil for this rank itself; otherwise ring or stream
	maxFrame   int
	shortLimit int // the longest message for sendShort

	replies []frame       // control frames that found no room; they go first
	backlog fifo[request] // sends with frames still to write
	stalled bool
	credit  int                 // eager bytes that we may still send
	owed    int                 // eager bytes matched since we last returned credit
	offers  map[uint32]*message // unexpected ones, by their sender's number

	// At most one of these takes the data frames that continue a message.
	filling *request
	keeping *message

	// If it shares memory with this rank.
	ring       *shm.Link
	neighbour  *shm.Neighbour
	bell       *shm.Bell
	local      int    // its number on this host
	offered    uint64 // shares of single copies that it has been offered
	lent       int    // sends that it may be copying
	frames     uint32 // that continued a message
	slowFrames uint32 // timed in a row
	retries    uint32 // messages that a slow ring could have carried

	// If it shares none.
	stream    wire.Stream
	expected  int // bytes still to come of the message under way
	lastIsend time.Duration
}

// New starts the engine of a rank. All ranks must have joined the host.
func New(config Config) *Engine {
	islands := config.Placement.Island
	e := &Engine{
		rank: config.Rank, limits: config.Limits, peers: make([]peer, len(islands)), host: config.Host,
		placement: config.Placement, anyCrowded: config.AnyCrowded, closed: make(chan struct{}),
		remote: remote{network: config.Network, pipe: config.Pipe},
	}
	e.pacing.init(config)
	locals := 0
	for rank := range e.peers {
		p := &e.peers[rank]
		p.rank, p.credit = rank, e.limits.Credit
		if islands[rank] != islands[e.rank] {
			p.stream = config.Network.Stream(rank)
			p.link, p.maxFrame = p.stream, p.stream.MaxPayload()
			continue
		}
		p.local, p.neighbour, p.bell = locals, e.host.Neighbour(locals), e.host.Neighbour(locals).Bell()
		if locals++; rank != e.rank {
			p.ring = &p.neighbour.Link
			p.link, p.maxFrame = p.ring, p.ring.MaxPayload()
			e.near = append(e.near, p)
		}
	}
	e.setShortLimits()
	e.bell = e.peers[e.rank].bell
	if len(e.peers) > 1 {
		go e.attend()
	}
	return e
}

// Close stops the engine's background work, and fails any call that still waits.
func (e *Engine) Close() {
	e.Fail(ErrFinished)
	close(e.closed)
	if e.remote.network == nil {
		return
	}
	// A rank that panicked, in a user's operation for instance, may have kept the lock.
	for b, deadline := spin.Backoff(0), time.Now().Add(time.Second); time.Now().Before(deadline); b.Pause() {
		if e.mu.TryLock() {
			e.remote.network.Close()
			e.remote.pipe.Close()
			e.mu.Unlock()
			return
		}
	}
}

// Fail makes every wait, now and later, return err.
func (e *Engine) Fail(err error) {
	if e.failure.CompareAndSwap(nil, &err) {
		e.bell.Ring()
	}
}

// Err returns the cause of the job's failure, or nil.
func (e *Engine) Err() error {
	if err := e.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// Rank returns this rank's number in the job.
func (e *Engine) Rank() int { return e.rank }

// Size returns the number of ranks in the job.
func (e *Engine) Size() int { return len(e.peers) }

// Host returns the shared memory of this rank's host.
func (e *Engine) Host() *shm.Host { return e.host }

// Crowded reports whether ranks outnumber the cores. All ranks of a host agree on it.
func (e *Engine) Crowded() bool { return e.pacing.crowding > 1 }

// AnyCrowded reports whether any machine of the job is crowded. All ranks agree on it.
func (e *Engine) AnyCrowded() bool { return e.anyCrowded }

// Limits returns the thresholds in force.
func (e *Engine) Limits() Limits {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.limits
}

// Adjust changes the thresholds, all but Credit.
func (e *Engine) Adjust(change func(*Limits)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	change(&e.limits)
	e.setShortLimits()
}

// SetService installs the rank's service.
func (e *Engine) SetService(service Service) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.service = service
}

// Attachment returns the one value of type T that a higher layer keeps for this rank.
func Attachment[T any](e *Engine) *T {
	value, ok := e.attachments.Load((*T)(nil))
	if !ok {
		value, _ = e.attachments.LoadOrStore((*T)(nil), new(T))
	}
	return value.(*T)
}
