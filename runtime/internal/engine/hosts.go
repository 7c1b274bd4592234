package engine

import "github.com/gobench/gobench/runtime/internal/shm"

// Placement says where the ranks of a job run.
type Placement struct {
	// Island numbers, for each rank, its set of ranks that share memory.
	Island []int
	// HostNames has the name of each island's host.
	HostNames []string
}

// Hosts numbers the islands of the channel's ranks from 0, in order of first appearance.
func (c *Channel) Hosts() []int {
	hosts, numbers := make([]int, c.Group.Size()), map[int]int{}
	for rank, member := range c.Group.Members() {
		island := c.Engine.placement.Island[member]
		if _, seen := numbers[island]; !seen {
			numbers[island] = len(numbers)
		}
		hosts[rank] = numbers[island]
	}
	return hosts
}

// OneHost reports whether all ranks of the channel share memory.
func (c *Channel) OneHost() bool {
	for rank := range c.Group.Size() {
		if !c.Near(rank) {
			return false
		}
	}
	return true
}

// Near reports whether a rank of the channel shares memory with this one.
func (c *Channel) Near(rank int) bool {
	island := c.Engine.placement.Island
	return island[c.Group.Members()[rank]] == island[c.Engine.rank]
}

// HostName returns the name of the host that a rank of the channel runs on.
func (c *Channel) HostName(rank int) string {
	placement := &c.Engine.placement
	return placement.HostNames[placement.Island[c.Group.Members()[rank]]]
}

// Neighbour returns a rank of the job that shares memory with this one, or nil.
func (e *Engine) Neighbour(rank int) *shm.Neighbour { return e.peers[rank].neighbour }

// Calls returns the area for one-sided calls between two ranks of this host.
func (e *Engine) Calls(origin, target int) shm.CallArea {
	return e.host.Calls(e.peers[origin].local, e.peers[target].local)
}
