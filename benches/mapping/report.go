package mapping

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/launch"
)

// Outcome is a placement, and how it compares with block and cyclic.
type Outcome struct {
	Placement launch.HostMap

	traffic               *Traffic
	cluster               Cluster
	block, cyclic, mapped []int
}

// Map places the ranks on the hosts. cost is as in [Cluster], in microseconds for a byte.
func (t *Traffic) Map(hosts []launch.Host, cost [][]float64) (*Outcome, error) {
	slots, err := launch.Capacities(hosts, t.Ranks())
	if err != nil {
		return nil, err
	}
	o := &Outcome{traffic: t, cluster: Cluster{slots, cost}}
	if o.block, err = t.placeBy(launch.Block, hosts); err != nil {
		return nil, err
	}
	if o.cyclic, err = t.placeBy(launch.Cyclic, hosts); err != nil {
		return nil, err
	}
	o.mapped = t.Place(o.cluster, o.block, o.cyclic)
	for _, host := range o.mapped {
		o.Placement = append(o.Placement, hosts[host].Name)
	}
	return o, nil
}

func (t *Traffic) placeBy(rule func([]launch.Host, int) (launch.HostMap, error), hosts []launch.Host) (hostOf []int, err error) {
	index := map[string]int{}
	for i, host := range hosts {
		index[host.Name] = i
	}
	names, err := rule(hosts, t.Ranks())
	for _, name := range names {
		hostOf = append(hostOf, index[name])
	}
	return hostOf, err
}

// Report writes a table of the traffic between hosts under each placement.
func (o *Outcome) Report(w io.Writer) error {
	var text strings.Builder
	t, total := o.traffic, o.traffic.Bytes()
	fmt.Fprintf(&text, "%d ranks exchange %s, and are placed on %d of %d hosts.\n\n", t.Ranks(), formatVolume(total), len(o.Placement.Hosts()), len(o.cluster.Slots))
	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	header := "placement\tbetween hosts\tshare"
	if o.cluster.Cost != nil {
		header += "\ttime on links"
	}
	lines := []string{header}
	for i, hostOf := range [][]int{o.block, o.cyclic, o.mapped} {
		between, share := t.Cost(Cluster{}, hostOf), 0.0
		if between > 0 {
			share = 100 * between / total
		}
		line := fmt.Sprintf("%s\t%s\t%.1f%%", []string{"block", "cyclic", "mapped"}[i], formatVolume(between), share)
		if o.cluster.Cost != nil {
			line += "\t" + results.FormatTime(t.Cost(o.cluster, hostOf))
		}
		lines = append(lines, line)
	}
	if _, err := fmt.Fprintln(table, strings.Join(lines, "\n")); err != nil {
		return err
	}
	if err := table.Flush(); err != nil {
		return err
	}
	if len(t.graph[0]) == 0 {
		text.WriteString("\nRank 0 has no traffic. In a list of pairs, ranks count from 0.\n")
	}
	if t.Ranks() > launch.MaxRanks {
		fmt.Fprintf(&text, "\ngobench itself starts at most %d ranks.\n", launch.MaxRanks)
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func formatVolume(bytes float64) string { return humanize.SIWithDigits(bytes, 2, "B") }
