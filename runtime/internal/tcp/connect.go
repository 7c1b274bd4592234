package tcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// The states of a link. If two ranks call each other at once, the call of the lower one is used.
const (
	unconnected int32 = iota
	calling
	connected
)

const (
	// headStart is how long an address has before the next is tried beside it.
	headStart = 100 * time.Millisecond
	// mostCallers is how many unproven connections are kept, beyond one for each rank. The oldest
	// makes way, and a rank that is turned away so calls again.
	mostCallers = 64
)

func (l *link) connect() {
	if n := l.network; l.state.Load() == unconnected && l.state.CompareAndSwap(unconnected, calling) {
		n.calling.Add(1)
		go func() {
			defer n.config.Wake()
			defer n.calling.Add(-1)
			if err := n.callRank(l); err != nil && l.state.Load() != connected {
				n.fail(l.rank, err)
			}
		}()
	}
}

// callRank tries a rank's addresses side by side. Only the handshake tells which is right: one may
// be silent, and another may belong to a different host.
func (n *Network) callRank(l *link) error {
	ctx, cancel := context.WithTimeout(n.closed, n.config.Timeout)
	defer cancel()
	addresses, err := n.config.LookUp(l.rank)
	if err != nil {
		return err
	}
	outcomes := make(chan error, len(addresses))
	var failures []error
	for next := 0; len(failures) < len(addresses); {
		var hurry <-chan time.Time
		if next < len(addresses) {
			address := addresses[next]
			go func() { outcomes <- n.insist(ctx, l, address) }()
			next++
			hurry = time.After(headStart)
		}
		select {
		case <-hurry:
		case err := <-outcomes:
			if err == nil {
				return nil
			}
			failures = append(failures, err)
		}
	}
	return fmt.Errorf("none of its addresses leads to it:\n%w", errors.Join(failures...))
}

// insist calls again if the listener hangs up, as it does on its oldest caller when strangers crowd it.
func (n *Network) insist(ctx context.Context, l *link, address netip.AddrPort) error {
	for pause := time.Millisecond; ; pause = min(2*pause, headStart) {
		err := n.callAddress(ctx, l, address)
		if !errors.Is(err, io.EOF) && !errors.Is(err, unix.ECONNRESET) && !errors.Is(err, unix.EPIPE) {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(pause):
		}
	}
}

func (n *Network) callAddress(ctx context.Context, l *link, address netip.AddrPort) error {
	conn, err := new(net.Dialer).DialTCP(ctx, "tcp", netip.AddrPort{}, address)
	if err != nil {
		return err
	}
	defer conn.Close() //nolint:errcheck // the engine has a descriptor of its own
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Unix(1, 0)) })()
	taken, err := n.config.Secret.call(conn, n.config.Rank, l.rank)
	switch {
	case err != nil:
		return fmt.Errorf("%v: %w", address, err)
	case taken:
		l.state.Store(connected)
		n.established(l.rank, conn)
	}
	// If it was not taken, then another call is: the peer's, or ours to another of its addresses.
	for l.state.Load() != connected {
		select {
		case <-ctx.Done():
			return fmt.Errorf("%v: it answered, but its own call never came", address)
		case <-time.After(time.Millisecond):
		}
	}
	return nil
}

func (n *Network) acceptAll(socket *net.TCPListener) {
	var callers []*caller
	// Waits make way for a handshake. Strangers must not be able to keep them at that.
	favours, lastFavour := len(n.links), time.Now()
	for n.closed.Err() == nil {
		conn, err := socket.AcceptTCP()
		if err != nil { // out of descriptors, for instance, which may pass
			time.Sleep(10 * time.Millisecond)
			continue
		}
		callers = slices.DeleteFunc(callers, func(c *caller) bool { return c.Err() != nil })
		if len(callers) >= mostCallers+len(n.links) {
			callers[0].dismiss()
		}
		c := new(caller)
		c.Context, c.dismiss = context.WithTimeout(n.closed, n.config.Timeout)
		callers = append(callers, c)
		if favours > 0 || time.Since(lastFavour) > 10*headStart {
			favours, lastFavour = favours-1, time.Now()
			n.answering.Add(1)
			go func() {
				select {
				case <-c.Done():
				case <-time.After(headStart):
				}
				n.answering.Add(-1)
			}()
		}
		go n.answer(c, conn)
	}
}

type caller struct {
	context.Context
	dismiss context.CancelFunc
}

func (n *Network) answer(c *caller, conn *net.TCPConn) {
	defer c.dismiss()
	defer conn.Close() //nolint:errcheck // the engine has a descriptor of its own
	stop := context.AfterFunc(c, func() { _ = conn.SetDeadline(time.Unix(1, 0)) })
	from, err := n.config.Secret.answer(conn, n.config.Rank, len(n.links))
	if !stop() || err != nil {
		return
	}
	state := &n.links[from].state
	taken := state.CompareAndSwap(unconnected, connected) || from < n.config.Rank && state.CompareAndSwap(calling, connected)
	if err := send(conn, taken); taken && err != nil {
		n.fail(from, err)
	} else if taken {
		n.established(from, conn)
	}
}

// detach returns a descriptor for conn that Go's poller does not watch. The kernel is told to
// probe an idle peer: its answers come from the peer's kernel, however long the rank there computes.
func detach(conn *net.TCPConn, timeout time.Duration) (fd int, err error) {
	const probes = 4
	period := max(time.Second, timeout/(probes+1))
	count := max(1, int(timeout/period)-1)
	if err := conn.SetKeepAliveConfig(net.KeepAliveConfig{Enable: true, Idle: period, Interval: period, Count: count}); err != nil {
		return 0, err
	}
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, err
	}
	failure := raw.Control(func(socket uintptr) {
		if err = limitSilence(int(socket), timeout-period/2); err == nil {
			fd, err = unix.FcntlInt(socket, unix.F_DUPFD_CLOEXEC, 0)
		}
	})
	return fd, errors.Join(failure, err)
}
