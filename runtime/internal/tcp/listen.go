package tcp

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
)

// Loopback is the address for a job on one host.
var Loopback = []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1})}

// card is an address of one of the host's network interfaces.
type card struct {
	name    string
	address netip.Addr
}

// Addresses returns the addresses of this host that a selection names: a comma list of interface
// names and networks such as 10.1.0.0/16, in order of preference. An empty selection takes all but
// loopback, or that if there is no other.
func Addresses(selection string) ([]netip.Addr, error) {
	interfaces, err := net.Interfaces()
	if err != nil {
		return nil, err
	}
	var cards []card
	for _, i := range interfaces {
		addresses, err := i.Addrs()
		if err != nil {
			return nil, err
		}
		for _, a := range addresses {
			prefix, err := netip.ParsePrefix(a.String())
			// A link-local address of IPv6 means nothing without the caller's own interface.
			if address := prefix.Addr(); err == nil && i.Flags&net.FlagUp != 0 && (address.Is4() || !address.IsLinkLocalUnicast()) {
				cards = append(cards, card{i.Name, address})
			}
		}
	}
	return choose(cards, selection)
}

func choose(cards []card, selection string) ([]netip.Addr, error) {
	var chosen []netip.Addr
	take := func(wanted func(card) bool) {
		for _, c := range cards {
			if wanted(c) && !slices.Contains(chosen, c.address) {
				chosen = append(chosen, c.address)
			}
		}
	}
	if strings.TrimSpace(selection) == "" {
		take(func(c card) bool { return c.address.Is4() && !c.address.IsLoopback() })
		if take(func(c card) bool { return !c.address.IsLoopback() }); len(chosen) == 0 {
			return Loopback, nil
		}
		return chosen, nil
	}
	for word := range strings.SplitSeq(selection, ",") {
		word = strings.TrimSpace(word)
		network, err := netip.ParsePrefix(word)
		if err != nil && strings.Contains(word, "/") {
			return nil, fmt.Errorf("%q is not a network such as 10.1.0.0/16", word)
		}
		take(func(c card) bool { return c.name == word || c.address.String() == word || network.Contains(c.address) })
	}
	if len(chosen) == 0 {
		var have []string
		for _, c := range cards {
			have = append(have, fmt.Sprintf("%s (%v)", c.name, c.address))
		}
		return nil, fmt.Errorf("no interface matches %q; this host has %s", selection, strings.Join(have, ", "))
	}
	return chosen, nil
}

// Listener holds the sockets on which a rank accepts connections.
type Listener struct {
	// Addresses are where it listens.
	Addresses []netip.AddrPort
	sockets   []*net.TCPListener
	fds       []int32
}

// Listen opens a port on each of the addresses that allows it, and on no others.
func Listen(addresses []netip.Addr) (*Listener, error) {
	l := new(Listener)
	var failures []error
	for _, address := range addresses {
		failures = append(failures, l.add(address))
	}
	if len(l.sockets) == 0 {
		return nil, errors.Join(failures...)
	}
	return l, nil
}

func (l *Listener) add(address netip.Addr) error {
	socket, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(netip.AddrPortFrom(address, 0)))
	if err != nil {
		return err
	}
	l.sockets = append(l.sockets, socket)
	l.Addresses = append(l.Addresses, netip.AddrPortFrom(address, socket.Addr().(*net.TCPAddr).AddrPort().Port()))
	raw, err := socket.SyscallConn()
	if err != nil {
		return err
	}
	return raw.Control(func(fd uintptr) { l.fds = append(l.fds, int32(fd)) })
}

// Close stops listening.
func (l *Listener) Close() {
	for _, socket := range l.sockets {
		_ = socket.Close() // a listener has nothing to write back
	}
}
