package links

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/launch"
	"github.com/gobench/gobench/runtime/mpi"
	"github.com/gobench/gobench/runtime/mpitest"
)

func names(hosts int) (list []string) {
	for i := range hosts {
		list = append(list, fmt.Sprint("node", i))
	}
	return list
}

func TestTournamentMeetsEveryPairOnce(t *testing.T) {
	for hosts := 2; hosts < 40; hosts++ {
		rounds, met := tournament(hosts), map[Pair]bool{}
		for _, round := range rounds {
			busy := map[int]bool{}
			for _, p := range round {
				if met[p] || busy[p[0]] || busy[p[1]] || p[0] >= p[1] || p[1] >= hosts {
					t.Fatalf("%d hosts: %v in %v", hosts, p, round)
				}
				met[p], busy[p[0]], busy[p[1]] = true, true, true
			}
		}
		if len(met) != hosts*(hosts-1)/2 || len(rounds) > hosts {
			t.Errorf("%d hosts: %d pairs in %d rounds", hosts, len(met), len(rounds))
		}
	}
}

// faults are planted in a network whose measurements vary by a third, and of
// which one in five is ten times too slow unless it is taken alone.
type faults struct {
	hosts     int
	slowHosts []int
	slowLinks []Pair
	latency   bool // the faults add delay and leave bandwidth alone
}

func (f faults) survey(t *testing.T, seed uint64) *Survey {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 0))
	s, err := take(names(f.hosts), 2, func(round []Pair) (speeds []Speed, _ error) {
		for _, p := range round {
			noise := 1 + random.Float64()/3
			if len(round) > 1 && f.hosts > 5 && random.IntN(5) == 0 {
				noise = 10
			}
			speed := Speed{20 * noise, 1000 / noise}
			if slices.Contains(f.slowLinks, p) || slices.Contains(f.slowHosts, p[0]) || slices.Contains(f.slowHosts, p[1]) {
				if f.latency {
					speed.LatencyUS *= 3
				} else {
					speed.MBPerS /= 3
				}
			}
			speeds = append(speeds, speed)
		}
		return speeds, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestPlantedFaultsAreFoundAndNoOthers(t *testing.T) {
	for _, f := range []faults{
		{hosts: 2}, {hosts: 3}, {hosts: 16}, {hosts: 65},
		{hosts: 3, slowLinks: []Pair{{0, 2}}},
		{hosts: 3, slowHosts: []int{1}},
		{hosts: 4, slowHosts: []int{0, 3}},
		{hosts: 4, slowLinks: []Pair{{0, 1}, {0, 2}}},
		{hosts: 9, slowHosts: []int{4}, slowLinks: []Pair{{1, 7}}},
		{hosts: 40, slowHosts: []int{2, 30}, slowLinks: []Pair{{0, 1}, {5, 39}}},
	} {
		for seed := range uint64(20) {
			f.latency = seed%2 == 0
			d := f.survey(t, seed).Diagnose()
			var pairs []Pair
			for _, l := range d.Links {
				pairs = append(pairs, l.Pair)
			}
			if !slices.Equal(d.Hosts, f.slowHosts) || !slices.Equal(pairs, f.slowLinks) {
				t.Errorf("planted %+v, seed %d: found hosts %v and links %v", f, seed, d.Hosts, pairs)
			}
		}
	}
}

func TestRanksMeasureEveryPair(t *testing.T) {
	mpitest.Run(t, 3, func(world *mpi.Comm) error {
		if _, err := measure(world, 2); !errors.Is(err, errOneHost) {
			return fmt.Errorf("on one host: %w", errors.Join(errors.New("want errOneHost"), err))
		}
		s, err := newProber(world).survey(names(3), 1000)
		if err == nil && world.Rank() == 0 && (len(s.Links) != 3 || slices.ContainsFunc(s.Links, func(l Link) bool { return l.LatencyUS <= 0 || l.MBPerS <= 0 })) {
			return fmt.Errorf("measured %v", s.Links)
		}
		return err
	})
}

func TestReportSavesASurveyOnceAndFailsOnFaults(t *testing.T) {
	dir := t.TempDir()
	measure := func() (*Survey, error) {
		return faults{hosts: 6, slowHosts: []int{4}, slowLinks: []Pair{{0, 2}}}.survey(t, 1), nil
	}
	var out strings.Builder
	if _, slow := errors.AsType[*SlowError](report(&out, dir, measure)); !slow {
		t.Error("the faults were no error")
	}
	table, _ := os.ReadFile(filepath.Join(dir, tableFile))
	figure, _ := os.ReadFile(filepath.Join(dir, "links.svg"))
	for want, in := range map[string]string{
		"slow host node4:": out.String(), "slow link between node0 and node2:": out.String(),
		",slow link,1\nnode0,node3": string(table), ",slow host,1\nnode0,node5": string(table), ">node5<": string(figure),
	} {
		if !strings.Contains(in, want) {
			t.Errorf("no %q in %.500s", want, in)
		}
	}
	if rates, err := ReadRates(strings.NewReader(string(table))); err != nil || !slices.Equal(rates.Hosts, names(6)) {
		t.Errorf("read back %v, %v", rates, err)
	}
	if err := report(&out, dir, measure); !errors.Is(err, results.ErrHoldsRun) {
		t.Errorf("a second survey in the folder: %v", err)
	}
}

const resaved = "Our rack\r\nHost A;HOST_B;MB per s;Format version\r\na;b;0,5;1\r\n\r\nc;a;1.000;1\r\nb;c;4;1\r\n"

func TestRatesBecomeCosts(t *testing.T) {
	rates, err := ReadRates(strings.NewReader(resaved))
	if err != nil {
		t.Fatal(err)
	}
	costs, err := rates.Costs([]launch.Host{{Name: "me@C"}, {Name: "a"}, {Name: "b"}})
	if want := [][]float64{{0, 0.001, 0.25}, {0.001, 0, 2}, {0.25, 2, 0}}; err != nil || !reflect.DeepEqual(costs, want) {
		t.Errorf("got %v, %v", costs, err)
	}
	if _, err := rates.Costs([]launch.Host{{Name: "a"}, {Name: "d"}}); err == nil {
		t.Error("a link that was not measured has a cost")
	}
	for row, want := range map[string]string{"b;a;1;1": "given twice", "a;d;1;2": "reads version 1", "a;d;0;1": "above zero", "d;d;1;1": "different hosts"} {
		if _, err := ReadRates(strings.NewReader(resaved + row)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", row, err, want)
		}
	}
}

func FuzzReadRates(f *testing.F) {
	f.Add(resaved)
	f.Fuzz(func(t *testing.T, text string) {
		if rates, err := ReadRates(strings.NewReader(text)); err == nil {
			if costs, err := rates.Costs([]launch.Host{{Name: rates.Hosts[0]}, {Name: rates.Hosts[1]}}); err != nil || !(costs[0][1] > 0 && costs[0][1] <= 1e9) {
				t.Errorf("the first link costs %v, %v", costs, err)
			}
		}
	})
}
