package coll

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/mpi"
	"github.com/gobench/gobench/runtime/mpitest"
)

func TestACallThatDoesNothingFails(t *testing.T) {
	const ranks = 3
	for _, c := range Collectives {
		err := mpitest.Try(ranks, time.Minute, func(world *mpi.Comm) error {
			call := c.Prepare(&harness.B{Point: results.Point{Ranks: ranks, Bytes: 64}, World: world, Rank: world.Rank()})
			for root := range ranks {
				if err := call.Verify(root, func() error { return call.Run(root) }); err != nil {
					return errors.New("a real call failed its check")
				}
			}
			if err := mpi.Barrier(world); err != nil {
				return err
			}
			// The barrier's check needs the other ranks to get a turn in time, so it has many tries.
			for range 1000 {
				if err := call.Verify(1, func() error { return nil }); err != nil {
					return err
				}
			}
			return nil
		})
		if err == nil || !strings.Contains(err.Error(), harness.ErrWrongData.Error()) {
			t.Errorf("%s: got %v", c.Name, err)
		}
	}
}

func points(bench, algo, form string) ([]results.Point, error) {
	return harness.Catalog{Suite}.Points(harness.Request{
		Benches: []string{bench}, Axes: map[string][]string{"algo": {algo}, "form": {form}},
	})
}

func TestAlgorithmsKeepToTheirTransport(t *testing.T) {
	for transport, want := range map[string]string{
		"shm": "auto dissemination tree shm", "tcp": "auto dissemination tree", "mixed": "auto dissemination tree two_level",
	} {
		var got []string
		for _, p := range harness.Must(points("barrier", "all", blocking)) {
			if p.Transport = transport; !Collectives[0].cannotServe(p) {
				got = append(got, p.Algo)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v", transport, got)
		}
	}
}

func TestAlgorithmsBecomePoints(t *testing.T) {
	for _, c := range []struct {
		algo, form string
		want       int
	}{
		{"auto", blocking, 1},
		{"all", blocking, 5},   // auto, dissemination, tree, two_level and shm
		{"all", persistent, 4}, // shm cannot serve those
	} {
		got, err := points("barrier", c.algo, c.form)
		if err != nil || len(got) != c.want {
			t.Fatalf("%+v: got %d points, %v", c, len(got), err)
		}
		if got[0].Auto != results.Yes || options(got[0]) != nil {
			t.Errorf("%+v: the first point, %+v, is not a plain call", c, got[0])
		}
	}
	if _, err := points("bcast", "ring", blocking); err == nil || !strings.Contains(err.Error(), "binomial") {
		t.Errorf("another collective's algorithm gave %v", err)
	}
}

func TestPointsRecordWhatRan(t *testing.T) {
	mpitest.Run(t, 2, func(world *mpi.Comm) error {
		b := &harness.B{Point: results.Point{Ranks: 2, Form: blocking, Algo: results.Auto, Auto: results.Yes}, World: world}
		Collectives[0].begin(b)
		want, err := world.Explain(mpi.Case{Collective: Collectives[0].Name})
		if b.Algo != want.Algorithm || b.Multiple != 2 {
			t.Errorf("the point says %s in multiples of %d, and %s runs", b.Algo, b.Multiple, want.Algorithm)
		}
		return err
	})
}
