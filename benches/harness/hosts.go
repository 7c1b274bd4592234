package harness

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/mpi"
)

// transport returns that of the plan's jobs of a size.
func (plan Plan) transport(ranks int) string {
	if plan.foreign != nil {
		return plan.foreign.world.Transport()
	}
	return plan.Cluster.TransportOf(ranks)
}

func allShareMemory(world *mpi.Comm) bool { return slices.Max(world.Hosts()) == 0 }

// busiestShare returns the largest part of a job's ranks that one host has.
func (plan Plan) busiestShare(ranks int) (float64, error) {
	if plan.foreign != nil {
		counts := make([]int, ranks)
		for _, host := range plan.foreign.world.Hosts() {
			counts[host]++
		}
		return float64(slices.Max(counts)) / float64(ranks), nil
	}
	hosts, err := plan.Cluster.Place(ranks)
	if hosts == nil {
		return 1, err
	}
	most := 0
	for _, host := range hosts.Hosts() {
		most = max(most, host.Slots)
	}
	return float64(most) / float64(ranks), nil
}

// leaveOutByTransport drops the points that their benches skip once the transport is known.
func (s *Session) leaveOutByTransport(catalog Catalog) (err error) {
	s.Points = pointsWhere(s.Points, func(p results.Point) bool {
		p.Transport = s.transport(p.Ranks)
		bench, unknown := catalog.find(p)
		if unknown != nil || bench.Skip == nil || !bench.Skip(p) {
			return true
		}
		err = fmt.Errorf("%s does not apply where the transport is %s", describe(p), p.Transport)
		return false
	})
	if len(s.Points) > 0 {
		return nil
	}
	return err
}

// leaveOutSharing drops the points that need shared memory where ranks have none.
func (s *Session) leaveOutSharing(catalog Catalog) error {
	var names []string
	s.Points = pointsWhere(s.Points, func(p results.Point) bool {
		bench, err := catalog.find(p)
		if err != nil || bench.Shares == nil || !bench.Shares(p) || s.transport(p.Ranks) == string(mpi.Shm) {
			return true
		}
		names = append(names, p.Bench)
		return false
	})
	if names == nil {
		return nil
	}
	which := english.WordSeries(distinct(names), "and")
	if len(s.Points) == 0 {
		return fmt.Errorf("with these flags, %s needs memory that all ranks share: use one host and --transport auto", which)
	}
	s.warn([]string{fmt.Sprintf("Left out %s of %s, for lack of memory that all ranks share.", english.Plural(len(names), "point", ""), which)})
	return nil
}
