package plan

import "slices"

// Transport says how the ranks of a communicator lie on hosts, by what carries their messages.
type Transport string

// The transports.
const (
	Shm   Transport = "shm"   // all ranks are on one host
	TCP   Transport = "tcp"   // several ranks, each on a host of its own
	Mixed Transport = "mixed" // several hosts, some with several ranks
)

// Known reports whether t is one of the transports.
func (t Transport) Known() bool { return t == Shm || t == TCP || t == Mixed }

// TransportOf returns the transport of so many ranks on so many hosts.
func TransportOf(ranks, hosts int) Transport {
	switch hosts {
	case 1:
		return Shm
	case ranks:
		return TCP
	}
	return Mixed
}

// Hosts says which ranks share a host. It is immutable.
//
// Host order lists the ranks of host 0, then those of host 1, and so on, each in rank order.
type Hosts struct {
	of     []int // each rank's host
	place  []int // each rank's position in host order
	ranks  []int // in host order
	starts []int // where each host begins in host order, and where the last ends
	// consecutive says that host order is rank order.
	consecutive bool
}

// NewHosts takes each rank's host, counted from 0 without gaps. It keeps the slice.
func NewHosts(of []int) *Hosts {
	h := &Hosts{
		of: of, place: make([]int, len(of)), ranks: make([]int, len(of)),
		starts: make([]int, slices.Max(of)+2), consecutive: slices.IsSorted(of),
	}
	for _, host := range of {
		h.starts[host+1]++
	}
	for host := range h.count() {
		h.starts[host+1] += h.starts[host]
	}
	next := slices.Clone(h.starts)
	for rank, host := range of {
		h.place[rank], h.ranks[next[host]] = next[host], rank
		next[host]++
	}
	return h
}

func (h *Hosts) count() int { return len(h.starts) - 1 }

// places returns the positions of a host's ranks in host order.
func (h *Hosts) places(host int) span { return span{h.starts[host], h.starts[host+1]} }
