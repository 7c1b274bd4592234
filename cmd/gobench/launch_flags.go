package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gobench/gobench/runtime/launch"
)

// hostFlags are the flags that name hosts.
type hostFlags struct {
	flags      *pflag.FlagSet
	list, file string
	perHost    int
}

func addHostFlags(flags *pflag.FlagSet) *hostFlags {
	f := &hostFlags{flags: flags}
	flags.StringVar(&f.list, "hosts", "", "a `list` of hosts, such as a,b or, with their slots, a:8,b:4")
	flags.StringVar(&f.file, "hostfile", "", "a `file` of hosts, with lines such as \"a:8\" or \"a slots=8\"")
	flags.IntVar(&f.perHost, "ppn", 0, "the `number` of ranks that each host takes, in place of its slots")
	return f
}

// hosts returns the hosts with --ppn applied, or nil if none are named.
func (f *hostFlags) hosts() (hosts []launch.Host, err error) {
	switch {
	case f.flags.Changed("ppn") && (f.perHost < 1 || f.perHost > maxPerHost):
		return nil, fmt.Errorf("--ppn must be from 1 to %d", maxPerHost)
	case f.flags.Changed("hosts") && f.flags.Changed("hostfile"):
		return nil, errors.New("--hosts and --hostfile both name the hosts: give one of them")
	case f.flags.Changed("hosts"):
		if hosts, err = launch.ParseHosts(f.list); err != nil {
			return nil, fmt.Errorf("--hosts: %w", err)
		}
	case f.flags.Changed("hostfile"):
		if hosts, err = readNamed(f.file, launch.ReadHostFile); err != nil {
			return nil, fmt.Errorf("--hostfile: %w", err)
		}
	}
	return launch.Cluster{Hosts: hosts, PerHost: f.perHost}.CountedHosts(), nil
}

// maxPerHost is far more ranks than a host has threads.
const maxPerHost = 1 << 16

func readNamed[T any](path string, read func(io.Reader) (T, error)) (content T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return content, err
	}
	defer func() { _ = file.Close() }() // it was only read
	if content, err = read(file); err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return content, err
}

// launchFlags are the flags of every command that starts ranks.
type launchFlags struct {
	*hostFlags
	cluster            launch.Cluster
	mapping, ssh, bind string
	local              bool
}

func addLaunchFlags(flags *pflag.FlagSet) *launchFlags {
	f := &launchFlags{hostFlags: addHostFlags(flags)}
	flags.StringVar(&f.mapping, "map", "block", "`how` ranks go to hosts: block, cyclic or a file from \"gobench map\"")
	flags.BoolVar(&f.local, "local", false, "inside a Slurm allocation, start the ranks on this host and not through srun")
	flags.StringVar(&f.ssh, "ssh", "ssh", "the `command` that reaches a host, with its options")
	flags.StringVar(&f.cluster.Transport, "transport", "", "`auto` (the default) uses shared memory within a host; tcp uses sockets even there")
	flags.StringVar(&f.cluster.Interfaces, "interfaces", "", "a `list` of the network interfaces or CIDR networks to use")
	flags.DurationVar(&f.cluster.HostTimeout, "host-timeout", 0, "a dead or cut-off host ends the job within this `time` (default 30s)")
	flags.StringVar(&f.bind, "bind", "auto", "`where` each rank runs: core, numa or none; auto is core while ranks fit")
	return f
}

// parse returns what the flags say, once their set is parsed.
func (f *launchFlags) parse() (c launch.Cluster, bind launch.Binding, err error) {
	c = f.cluster
	c.PerHost, c.Transport = f.perHost, strings.ToLower(strings.TrimSpace(c.Transport))
	if bind, err = launch.ParseBinding(f.bind); err != nil {
		return c, bind, err
	}
	if c.Hosts, err = f.hosts(); err != nil {
		return c, bind, err
	}
	if c.Hosts == nil && !f.local {
		if c.Slurm, err = launch.FindAllocation(context.Background()); err != nil {
			return c, bind, fmt.Errorf("%w; --local stays on this host", err)
		}
	}
	if c.Slurm != nil {
		c.Hosts = c.Slurm.Nodes
	}
	if f.flags.Changed("ssh") {
		c.SSH = strings.Fields(f.ssh)
	}
	if f.flags.Changed("host-timeout") && c.HostTimeout == 0 {
		return c, bind, errors.New("--host-timeout must be a time above zero, such as 10s or 2m")
	}
	switch strings.ToLower(f.mapping) {
	case "block":
	case "cyclic":
		c.Cyclic = true
	default:
		if c.Map, err = f.readMap(c.CountedHosts()); err != nil {
			return c, bind, fmt.Errorf("--map takes block, cyclic or a placement file: %w", err)
		}
	}
	if c.Hosts == nil && c.Map == nil && (c.PerHost > 0 || c.Cyclic) {
		return c, bind, errors.New("--ppn and --map place ranks on hosts: name those with --hosts or --hostfile")
	}
	if f.local && (c.Hosts != nil || c.Map != nil) {
		return c, bind, errors.New("--local keeps the ranks on this host: leave out either it or the hosts")
	}
	return c, bind, c.Check()
}

// readMap holds a placement to the hosts, if those are named too.
func (f *launchFlags) readMap(hosts []launch.Host) (launch.HostMap, error) {
	placement, err := readNamed(f.mapping, launch.ReadHostMap)
	if err != nil {
		return nil, err
	}
	for _, used := range placement.Hosts() {
		slots := f.perHost
		if hosts != nil {
			at := slices.IndexFunc(hosts, func(h launch.Host) bool { return strings.EqualFold(h.Name, used.Name) })
			if at < 0 {
				return nil, fmt.Errorf("%s uses %s, which is not among the hosts", f.mapping, used.Name)
			}
			slots = hosts[at].Slots
		}
		if slots > 0 && used.Slots > slots {
			return nil, fmt.Errorf("%s puts %d ranks on %s, which takes %d", f.mapping, used.Slots, used.Name, slots)
		}
	}
	return placement, nil
}
