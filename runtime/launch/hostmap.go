package launch

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// The first line of a placement file.
const (
	placementFormat  = "gobench-placement"
	placementVersion = "1"
)

// HostMap names the host of each rank.
type HostMap []string

// Block fills each host's slots with consecutive ranks before it takes the
// next host. Hosts without counts share the ranks evenly.
func Block(hosts []Host, ranks int) (HostMap, error) {
	slots, err := Capacities(hosts, ranks)
	if err != nil {
		return nil, err
	}
	var m HostMap
	for i, host := range hosts {
		m = append(m, slices.Repeat([]string{host.Name}, min(slots[i], ranks-len(m)))...)
	}
	return m, nil
}

// Cyclic deals ranks to the hosts in turn, passing over those that are full.
func Cyclic(hosts []Host, ranks int) (HostMap, error) {
	slots, err := Capacities(hosts, ranks)
	if err != nil {
		return nil, err
	}
	var m HostMap
	for i := 0; len(m) < ranks; i = (i + 1) % len(hosts) {
		if slots[i] > 0 {
			slots[i]--
			m = append(m, hosts[i].Name)
		}
	}
	return m, nil
}

// Capacities returns how many of the ranks each host may take: its slots or,
// if it has no count, an even share. It is an error if the ranks do not fit.
func Capacities(hosts []Host, ranks int) ([]int, error) {
	if ranks < 1 {
		return nil, fmt.Errorf("cannot place %d ranks", ranks)
	}
	slots, total := make([]int, len(hosts)), 0
	for i, host := range hosts {
		slots[i] = cmp.Or(host.Slots, (ranks+len(hosts)-1-i)/len(hosts))
		total += slots[i]
	}
	if total < ranks {
		return nil, fmt.Errorf("%d ranks do not fit in the hosts' %d slots: add hosts, or raise their counts or --ppn", ranks, total)
	}
	return slots, nil
}

// Hosts returns the hosts in order of their first rank, with their numbers of ranks.
func (m HostMap) Hosts() []Host {
	var hosts []Host
	index := map[string]int{}
	for _, name := range m {
		if _, seen := index[name]; !seen {
			index[name], hosts = len(hosts), append(hosts, Host{Name: name})
		}
		hosts[index[name]].Slots++
	}
	return hosts
}

// ranksOn returns a host's ranks, ascending.
func (m HostMap) ranksOn(host string) []int {
	var ranks []int
	for rank, name := range m {
		if name == host {
			ranks = append(ranks, rank)
		}
	}
	return ranks
}

// String describes the map in one line.
func (m HostMap) String() string {
	var parts []string
	for _, host := range m.Hosts() {
		parts = append(parts, numbered("rank", m.ranksOn(host.Name))+" on "+host.Name)
	}
	return strings.Join(parts, "; ")
}

// Write writes the map as a placement file.
func (m HostMap) Write(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, placementFormat, placementVersion)
	for rank, host := range m {
		fmt.Fprintln(out, rank, host)
	}
	return out.Flush()
}

// ReadHostMap reads a placement file: the line "gobench-placement 1", then one
// line "RANK HOST" for each rank, in any order. "#" starts a comment.
func ReadHostMap(r io.Reader) (HostMap, error) {
	var hosts map[int]string // nil before the first line
	spelling := map[string]string{}
	err := readLines(r, func(line string) error {
		words := strings.Fields(line)
		if hosts == nil {
			hosts = map[int]string{}
			return checkPlacementHeader(words)
		}
		rank, err := strconv.Atoi(words[0])
		switch {
		case err != nil || rank < 0 || len(words) != 2:
			return fmt.Errorf("%.80q: want a rank and a host, as in \"0 node1\"", line)
		case hosts[rank] != "":
			return fmt.Errorf("rank %d is placed twice", rank)
		}
		key := strings.ToLower(words[1])
		spelling[key] = cmp.Or(spelling[key], words[1])
		hosts[rank] = spelling[key]
		return checkHostName(words[1])
	})
	if err != nil {
		return nil, err
	}
	if len(hosts) == 0 {
		return nil, errors.New("no rank is placed")
	}
	m := make(HostMap, len(hosts))
	for rank := range m {
		if m[rank] = hosts[rank]; m[rank] == "" {
			return nil, fmt.Errorf("rank %d has no host", rank)
		}
	}
	return m, nil
}

func checkPlacementHeader(words []string) error {
	switch {
	case len(words) != 2 || !strings.EqualFold(words[0], placementFormat):
		return fmt.Errorf("a placement file starts with \"%s %s\"", placementFormat, placementVersion)
	case words[1] != placementVersion:
		return fmt.Errorf("the placement file has version %.20q, and this gobench reads version %s", words[1], placementVersion)
	}
	return nil
}
