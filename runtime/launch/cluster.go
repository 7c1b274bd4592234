package launch

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/gobench/gobench/runtime/internal/pmi"

	"github.com/gobench/gobench/runtime/internal/plan"
)

// The variables by which ranks learn how to reach each other.
const (
	transportVariable  = "GOBENCH_TRANSPORT"
	interfacesVariable = "GOBENCH_INTERFACES"
	hostNameVariable   = "GOBENCH_HOST_NAME"
)

// Cluster says on which hosts ranks run, and how they reach each other.
// The zero value is this host alone.
type Cluster struct {
	Hosts   []Host
	PerHost int     // if above 0, replaces the Slots of every host
	Cyclic  bool    // place ranks by [Cyclic], not by [Block]
	Map     HostMap // if set, replaces the three fields above

	// Slurm, if set, starts the ranks through srun and not through ssh. Hosts or
	// Map must then name nodes of it, on which the program has the same path.
	Slurm *Allocation

	// SSH is the command that reaches a host, and its options. It must take
	// OpenSSH's arguments. Nil means ssh, or no login at all for this host.
	SSH []string

	// Zero values leave these three to GOBENCH_TRANSPORT, GOBENCH_INTERFACES
	// and GOBENCH_HOST_TIMEOUT.
	Transport   string        // "auto" or "tcp"
	Interfaces  string        // names and CIDR networks, with commas
	HostTimeout time.Duration // a dead or cut-off host ends the job within this time
}

// Place returns the host of each rank, or nil if the cluster names no hosts.
func (c Cluster) Place(ranks int) (HostMap, error) {
	switch {
	case c.Map != nil && len(c.Map) != ranks:
		return nil, fmt.Errorf("the placement is for %d ranks, and the job has %d", len(c.Map), ranks)
	case c.Map != nil:
		return c.Map, nil
	case c.Hosts == nil:
		return nil, nil
	case c.Cyclic:
		return Cyclic(c.CountedHosts(), ranks)
	}
	return Block(c.CountedHosts(), ranks)
}

// CountedHosts returns the hosts with PerHost applied.
func (c Cluster) CountedHosts() []Host {
	hosts := slices.Clone(c.Hosts)
	for i := range hosts {
		hosts[i].Slots = cmp.Or(max(c.PerHost, 0), hosts[i].Slots)
	}
	return hosts
}

// Slots returns how many ranks fill the cluster, or 0 if it has no counts.
func (c Cluster) Slots() int {
	if c.Map != nil {
		return len(c.Map)
	}
	total := 0
	for _, host := range c.CountedHosts() {
		total += host.Slots
	}
	return total
}

// Describe says in one line where the ranks of a job would run.
func (c Cluster) Describe(ranks int, b Binding) (string, error) {
	if err := checkShape(ranks, b); err != nil {
		return "", err
	}
	hosts, err := c.Place(ranks)
	if err != nil {
		return "", err
	}
	if c.Slurm != nil {
		return fmt.Sprintf("%v through srun (%v)", b, hosts), nil
	}
	if hosts != nil {
		return fmt.Sprintf("%v within each host (%v)", b, hosts), nil
	}
	placement, err := Place(ranks, b)
	return placement.String(), err
}

// TransportOf returns what a job's world would name as its transport: "shm", "tcp" or "mixed".
func (c Cluster) TransportOf(ranks int) string {
	hosts, _ := c.Place(ranks) // a job that cannot be placed is refused when it starts
	apart := max(1, len(hosts.Hosts()))
	if cmp.Or(c.Transport, os.Getenv(transportVariable)) == "tcp" {
		apart = ranks
	}
	return string(plan.TransportOf(ranks, apart))
}

// Environment returns the NAME=value entries that pass the settings to ranks.
func (c Cluster) Environment() []string {
	var env []string
	if c.Transport != "" {
		env = append(env, transportVariable+"="+c.Transport)
	}
	if c.Interfaces != "" {
		env = append(env, interfacesVariable+"="+c.Interfaces)
	}
	if c.HostTimeout != 0 {
		env = append(env, pmi.HostTimeoutVariable+"="+c.HostTimeout.String())
	}
	return env
}

// Check refuses settings with which no job can run.
func (c Cluster) Check() error {
	if !slices.Contains([]string{"", "auto", "tcp"}, c.Transport) {
		return fmt.Errorf("unknown transport %q: choose auto or tcp", c.Transport)
	}
	if c.Slurm != nil && c.Hosts == nil && c.Map == nil {
		return errors.New("no node of the Slurm allocation is named")
	}
	if c.SSH != nil && len(c.SSH) == 0 {
		return errors.New("the ssh command is empty")
	}
	for _, host := range slices.Concat(c.Hosts, c.Map.Hosts()) {
		if err := checkHostName(host.Name); err != nil {
			return err
		}
	}
	_, err := c.hostTimeout()
	return err
}

func (c Cluster) hostTimeout() (time.Duration, error) {
	return pmi.HostTimeout(c.HostTimeout)
}
