package tune

import (
	"strings"
	"testing"

	"github.com/gobench/gobench/runtime/launch"
	"github.com/gobench/gobench/runtime/mpi"
)

func TestWinnersGovernOnlyTheTransportThatTheyRanOn(t *testing.T) {
	config := quiet("allreduce")
	config.Only = append(config.Only, Thresholds)
	config.Cluster = launch.Cluster{Hosts: []launch.Host{{Name: "a", Slots: 4}, {Name: "b", Slots: 4}}}
	config.survey = func(int) (site, error) { return site{Transport: mpi.Mixed}, nil }
	start := planted(func(_ cell, chosen choice) float64 {
		if chosen == (choice{Algorithm: "two_level_rabenseifner"}) {
			return 1
		}
		return 2
	}, nil)
	old := &mpi.Profile{Rules: []mpi.Rule{{Collective: "allreduce", Algorithm: "reduce_bcast"}}}
	if _, err := config.tune(start, old); err == nil || !strings.Contains(err.Error(), "thresholds") {
		t.Errorf("thresholds over hosts gave %v", err)
	}
	config.Only = config.Only[:1]
	found, err := config.tune(start, old)
	if err != nil {
		t.Fatal(err)
	}
	for where, want := range map[site]string{
		{false, mpi.Mixed}: "two_level_rabenseifner",
		{true, mpi.Mixed}:  "reduce_bcast", {false, mpi.TCP}: "reduce_bcast", {false, mpi.Shm}: "reduce_bcast",
	} {
		got, err := cell{"allreduce", 8, 512, where.Crowded, where.Transport}.under(found.profile())
		if err != nil || got.Algorithm != want {
			t.Errorf("%+v: got %v, %v; want %s", where, got, err, want)
		}
	}
}
