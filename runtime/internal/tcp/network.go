// Package tcp is the transport between ranks that share no memory.
//
// Connections open on demand, and only between ranks that prove to each other that they know the
// job's secret. After that the waiting rank reads and writes its sockets itself, without Go's
// network poller. Traffic is not encrypted.
package tcp

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gobench/gobench/runtime/internal/wire"
)

// Config describes a rank to its network.
type Config struct {
	Rank int
	// Hosts names the host of every rank of the job.
	Hosts []string
	// LookUp returns where a rank listens.
	LookUp func(rank int) ([]netip.AddrPort, error)
	Secret Secret
	// Timeout is how long a host may be silent.
	Timeout time.Duration
	// Wake ends a Sleep. Fail is told of a connection that cannot be made, or is lost.
	Wake func()
	Fail func(error)
	// MaxFrame, if not 0, shrinks frames and buffers for tests.
	MaxFrame int
}

// Network is one rank's connections. It implements [wire.Network].
type Network struct {
	config   Config
	listener *Listener
	closed   context.Context
	close    context.CancelFunc
	links    []link

	// These belong to whoever holds the engine's lock.
	open     []*link
	unsent   []*link
	ready    []int
	watching []unix.PollFd

	calling, answering atomic.Int32 // handshakes under way
	fresh              atomic.Bool
	mu                 sync.Mutex
	arrived            []connection // not yet taken into open
}

type connection struct{ rank, fd int }

// New starts to accept the connections of other ranks.
func New(listener *Listener, config Config) *Network {
	n := &Network{config: config, listener: listener, links: make([]link, len(config.Hosts))}
	n.closed, n.close = context.WithCancel(context.Background())
	for rank := range n.links {
		l := &n.links[rank]
		l.network, l.rank, l.fd, l.maxFrame = n, rank, -1, defaultFrame
		if config.MaxFrame > 0 {
			l.maxFrame = config.MaxFrame
		}
	}
	for _, socket := range listener.sockets {
		go n.acceptAll(socket)
	}
	return n
}

// Stream implements [wire.Network].
func (n *Network) Stream(rank int) wire.Stream { return &n.links[rank] }

// Connect opens the connection to a rank now, so that the loss of its host is noticed.
func (n *Network) Connect(rank int) { n.links[rank].connect() }

// Flush implements [wire.Network].
func (n *Network) Flush() (wrote bool) {
	if len(n.unsent) == 0 {
		return false
	}
	n.adopt()
	n.unsent = slices.DeleteFunc(n.unsent, func(l *link) bool {
		wrote = l.write() || wrote
		l.listed = l.pending() > 0
		return !l.listed
	})
	return wrote
}

// Idle implements [wire.Network].
func (n *Network) Idle() bool { return len(n.unsent) == 0 && n.calling.Load() == 0 }

// Ready implements [wire.Network].
func (n *Network) Ready() []int {
	n.adopt()
	n.ready = n.ready[:0]
	if len(n.open) == 1 { // reading is as cheap as asking
		n.open[0].readable = true
	} else if len(n.open) > 1 {
		_, _ = unix.Poll(n.watching, 0) // after a failure the next call will do
	}
	for i, l := range n.open {
		if n.watching[i].Revents != 0 {
			l.readable = true
		}
		if l.readable || l.buffered() > 0 {
			n.ready = append(n.ready, l.rank)
		}
	}
	return n.ready
}

// adopt takes over the connections whose handshakes have finished.
func (n *Network) adopt() {
	if !n.fresh.Load() {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.fresh.Store(false)
	for _, c := range n.arrived {
		n.links[c.rank].fd = c.fd
		n.open = append(n.open, &n.links[c.rank])
		n.watching = append(n.watching, unix.PollFd{Fd: int32(c.fd), Events: unix.POLLIN})
	}
	n.arrived = nil
}

// Watch implements [wire.Network].
func (n *Network) Watch(fds []unix.PollFd) []unix.PollFd {
	for _, l := range n.open {
		events := int16(unix.POLLIN)
		if l.pending() > 0 {
			events |= unix.POLLOUT
		}
		if !l.broken {
			fds = append(fds, unix.PollFd{Fd: int32(l.fd), Events: events})
		}
	}
	for _, fd := range n.listener.fds {
		fds = append(fds, unix.PollFd{Fd: fd, Events: unix.POLLIN})
	}
	return fds
}

// Woken implements [wire.Network].
func (n *Network) Woken(fds []unix.PollFd) {
	if slices.ContainsFunc(fds[len(fds)-len(n.listener.fds):], func(fd unix.PollFd) bool { return fd.Revents != 0 }) {
		time.Sleep(time.Microsecond) // somebody calls, which Go sees once its processor is idle
	}
}

// Greeting implements [wire.Network].
func (n *Network) Greeting() bool { return n.calling.Load()+n.answering.Load() > 0 }

// Close implements [wire.Network].
func (n *Network) Close() {
	n.close()
	n.listener.Close()
	n.adopt()
	for _, l := range n.open {
		l.broken = true
		_ = unix.Close(l.fd) // nobody waits for what it holds
	}
	n.open, n.watching = nil, nil
}

// established hands a connection over from Go's poller to the engine.
func (n *Network) established(rank int, conn *net.TCPConn) {
	fd, err := detach(conn, n.config.Timeout)
	if err != nil {
		n.fail(rank, err)
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.closed.Err() != nil {
		_ = unix.Close(fd) // nothing was sent on it
		return
	}
	n.arrived = append(n.arrived, connection{rank, fd})
	n.fresh.Store(true)
	n.config.Wake()
}

// ErrClosed says that a peer closed its connection, which it does when its process ends.
var ErrClosed = errors.New("it closed the connection")

func (n *Network) fail(rank int, cause error) {
	switch {
	case n.closed.Err() != nil:
		return
	case errors.Is(cause, unix.ECONNRESET), errors.Is(cause, unix.EPIPE):
		cause = ErrClosed
	case errors.Is(cause, unix.ETIMEDOUT):
		cause = fmt.Errorf("the host has not answered for %v", n.config.Timeout)
	}
	n.config.Fail(fmt.Errorf("lost rank %d on host %s: %w", rank, n.config.Hosts[rank], cause))
}
