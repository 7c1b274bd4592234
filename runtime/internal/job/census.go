package job

import (
	"fmt"
	"math"
	"os"
	"strings"

	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/shm"
	"github.com/gobench/gobench/runtime/internal/sys"
	"github.com/gobench/gobench/runtime/internal/tcp"
	"github.com/gobench/gobench/runtime/machine"
)

// whereabouts is what a rank tells rank 0 about itself.
type whereabouts struct {
	Host string
	// Kernel is the same for ranks that compete for cores, Node for those that loopback joins, and
	// Island for those that share memory.
	Kernel, Node, Island string
	CPUs                 []int
	Quota                float64 // in cores
}

func locate(host string, rank int, alone bool) whereabouts {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // without it, the name has to do
	w := whereabouts{Host: host, Kernel: strings.TrimSpace(string(boot)), CPUs: machine.AllowedCPUs()}
	if w.Kernel == "" {
		w.Kernel = host
	}
	network, _ := os.Readlink("/proc/self/ns/net")
	w.Node = host + " " + w.Kernel + network
	// Ranks open each other's memory through /proc, which takes the same user and the same view of it.
	processes, _ := os.Readlink("/proc/self/ns/pid")
	users, _ := os.Readlink("/proc/self/ns/user")
	if w.Island = fmt.Sprint(host, w.Kernel, processes, users, os.Getuid()); alone || !sys.HasSharedMemory {
		w.Island = fmt.Sprint(rank)
	}
	w.Quota = min(machine.CPUQuota(), math.MaxInt32)
	return w
}

// census is what every rank knows about the whole job.
type census struct {
	engine.Placement
	// Crowding is, for each island, the ranks for each core of its machine, rounded up.
	Crowding []int
	// Node numbers the node of each island from 0.
	Node   []int
	Secret tcp.Secret
}

func takeCensus(ranks []whereabouts) (c census, err error) {
	type load struct {
		ranks int
		cpus  map[int]bool
		quota float64
	}
	loads, islands, nodes := map[string]*load{}, map[string]int{}, map[string]int{}
	var kernels []string
	var sizes []int
	for _, w := range ranks {
		if loads[w.Kernel] == nil {
			loads[w.Kernel] = &load{cpus: map[int]bool{}}
		}
		l := loads[w.Kernel]
		l.ranks, l.quota = l.ranks+1, max(l.quota, w.Quota)
		for _, cpu := range w.CPUs {
			l.cpus[cpu] = true
		}
		island, seen := islands[w.Island]
		if !seen {
			island = len(islands)
			islands[w.Island] = island
			if _, seen := nodes[w.Node]; !seen {
				nodes[w.Node] = len(nodes)
			}
			c.Node = append(c.Node, nodes[w.Node])
			c.HostNames, kernels, sizes = append(c.HostNames, w.Host), append(kernels, w.Kernel), append(sizes, 0)
		}
		c.Island = append(c.Island, island)
		if sizes[island]++; sizes[island] > shm.MaxRanks {
			return c, fmt.Errorf("host %s has more than the %d ranks that one takes", w.Host, shm.MaxRanks)
		}
	}
	for _, kernel := range kernels {
		l := loads[kernel]
		c.Crowding = append(c.Crowding, int(math.Ceil(float64(l.ranks)/max(1, min(l.quota, float64(len(l.cpus)))))))
	}
	c.Secret = tcp.NewSecret()
	return c, nil
}

// neighbours returns the ranks that share memory with one, itself included.
func (c *census) neighbours(rank int) (ranks []int) {
	for other, island := range c.Island {
		if island == c.Island[rank] {
			ranks = append(ranks, other)
		}
	}
	return ranks
}

func (c *census) hostOfEachRank() []string {
	hosts := make([]string, len(c.Island))
	for rank, island := range c.Island {
		hosts[rank] = c.HostNames[island]
	}
	return hosts
}

// watched returns the rank to which one keeps a connection so that the loss of a host is noticed,
// or -1. The first rank of each node watches that of the next.
func (c *census) watched(rank int) int {
	var firsts []int
	for other, island := range c.Island {
		if c.Node[island] == len(firsts) {
			firsts = append(firsts, other)
		}
	}
	for i, first := range firsts {
		if first == rank && len(firsts) > 1 {
			return firsts[(i+1)%len(firsts)]
		}
	}
	return -1
}
