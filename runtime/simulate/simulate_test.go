package simulate

import (
	"math"
	"strings"
	"testing"

	"github.com/gobench/gobench/runtime/internal/plan"
	"github.com/gobench/gobench/runtime/internal/tuning"
)

const alpha, beta, gamma = 3.0, 0.001, 0.0003

// textbook is the machine of the algorithms' cost formulas: a rank takes one message at a time, for α + nβ.
func textbook() *Machine {
	message := Line(alpha, beta)
	return &Machine{
		Network: Network{RecvOverhead: alpha, Gap: message, OneWay: message, Swap: message, Forward: message},
		Reduce:  Line(0, gamma),
	}
}

func expectTime(t *testing.T, m *Machine, call Call, algorithm string, want float64) {
	t.Helper()
	got, err := m.Time(call, algorithm)
	if err != nil || math.Abs(got-want) > 1e-9*want {
		t.Errorf("%+v by %s: got %v, %v; want %v", call, algorithm, got, err, want)
	}
}

// closedForms gives the costs for n bytes on p ranks, a power of the default radix.
func closedForms(p, n float64) map[string]map[string]float64 {
	const k, segment = plan.DefaultRadix, 64 << 10
	lg, share := math.Log2(p), n*(p-1)/p
	levels, segments := lg/math.Log2(k), math.Ceil(n/segment)
	message, reduced := alpha+n*beta, alpha+n*beta+n*gamma
	doubling, rabenseifner := lg*alpha+(p-1)*n*beta, 2*lg*alpha+(2*beta+gamma)*share
	return map[string]map[string]float64{
		"barrier": {"dissemination": lg * alpha, "tree": 2 * (k - 1) * levels * alpha},
		"bcast": {
			"flat": (p - 1) * message, "binomial": lg * message, "knomial": (k - 1) * levels * message,
			"chain": (p - 2 + segments) * (alpha + n*beta/segments), "scatter_allgather": (lg+p-1)*alpha + 2*beta*share,
		},
		"reduce": {"flat": (p - 1) * reduced, "binomial": lg * reduced, "rabenseifner": rabenseifner},
		"allreduce": {
			"reduce_bcast": lg * (reduced + message), "recursive_doubling": lg * reduced,
			"ring": 2*(p-1)*alpha + (2*beta+gamma)*share, "rabenseifner": rabenseifner,
		},
		"scan":    {"linear": (p - 1) * reduced, "recursive_doubling": lg * reduced},
		"exscan":  {"linear": message + (p-2)*reduced, "recursive_doubling": message + lg*reduced},
		"gather":  {"flat": (p - 1) * message, "binomial": doubling},
		"scatter": {"flat": (p - 1) * message, "binomial": doubling},
		"allgather": {
			"gather_bcast": doubling + lg*(alpha+p*n*beta), "ring": (p - 1) * message, "recursive_doubling": doubling,
			"bruck": doubling + (lg-1)*alpha, // after the first round, a run that wraps is two messages
		},
		"alltoall":       {"flat": (p - 1) * message, "pairwise": (p - 1) * message, "bruck": lg * (alpha + n*beta*p/2)},
		"reduce_scatter": {"ring": (p - 1) * reduced, "pairwise": (p - 1) * reduced, "recursive_halving": doubling + (p-1)*n*gamma},
	}
}

func TestEveryPlanCostsItsClosedForm(t *testing.T) {
	m := textbook()
	for _, ranks := range []int{4, 16, 256} {
		for _, bytes := range []int{4 << 10, 1 << 20} {
			forms := closedForms(float64(ranks), float64(bytes))
			for c := range plan.NeighborAllgather {
				call := Call{c.String(), ranks, bytes}
				algorithms, err := m.Algorithms(call)
				if err != nil {
					t.Fatal(err)
				}
				for _, a := range algorithms {
					if a.Obstacle == "" {
						expectTime(t, m, call, a.Name, forms[strings.TrimSuffix(call.Collective, "v")][a.Name])
					}
				}
			}
		}
	}
}

func TestPlainLogGP(t *testing.T) {
	const l, o, perByte, n, p = 5.0, 1.0, 0.01, 100, 9
	for _, g := range []float64{0, 4} {
		m := &Machine{Network: LogGP(l, o, g, perByte), Call: 0.25}
		lone := m.Call + o + l + n*perByte + o
		expectTime(t, m, Call{"bcast", 2, n}, "flat", lone)
		expectTime(t, m, Call{"bcast", p, n}, "flat", lone+(p-2)*max(o, g+n*perByte))
		expectTime(t, m, Call{"gather", p, n}, "flat", lone+(p-2)*(max(o, g)+n*perByte))
		expectTime(t, m, Call{"allgather", p, n}, "ring", m.Call+(p-1)*(lone-m.Call))
	}
}

func TestEachCurveCountsWhereItApplies(t *testing.T) {
	m := &Machine{
		Network: Network{OneWay: Curve{{0, 1, 0}, {1000, 2, 0}}, Swap: Line(10, 0), Forward: Line(101, 0)},
		Copy:    Line(1000, 0), Reduce: Line(10000, 0),
	}
	expectTime(t, m, Call{"reduce", 2, 996}, "flat", 1+10000)
	expectTime(t, m, Call{"reduce", 2, 1000}, "flat", 2+10000)
	expectTime(t, m, Call{"allgather", 2, 8}, "ring", 1000+10)
	expectTime(t, m, Call{"allreduce", 2, 8}, "reduce_bcast", 1+10000+101)
}

func TestTwoLevelsUseBothNetworks(t *testing.T) {
	m := &Machine{Network: LogGP(100, 0, 0, 0), OnHost: LogGP(1, 0, 0, 0), PerHost: 2}
	expectTime(t, m, Call{"bcast", 16, 8}, "two_level", 3*100+1)
	expectTime(t, m, Call{"allreduce", 16, 8}, "two_level", 1+3*100+1)
}

func TestEveryPlanFinishesOnAnyRanks(t *testing.T) {
	m := textbook()
	m.OnHost, m.PerHost = m.Network, 3
	for c := range plan.NeighborAllgather {
		for _, ranks := range []int{2, 3, 7, 50} {
			for _, bytes := range []int{0, 44, 200000} {
				call := Call{c.String(), ranks, bytes}
				algorithms, _ := m.Algorithms(call)
				for _, a := range algorithms {
					if got, err := m.Time(call, a.Name); (err == nil && got >= alpha) != (a.Obstacle == "") {
						t.Errorf("%+v by %+v: %v, %v", call, a, got, err)
					}
				}
			}
		}
	}
}

func TestQuadraticPlansTakeLinearMemory(t *testing.T) {
	const ranks = 1000
	m := textbook()
	for collective, algorithms := range map[string][]string{"alltoall": {"flat", "pairwise"}, "allreduce": {"ring"}} {
		facts, _ := m.facts(Call{collective, ranks, 6000})
		for _, name := range algorithms {
			algorithm, _ := facts.Collective.Find(name)
			s := m.load(facts, tuning.Choice{Algorithm: algorithm})
			if _, err := s.run(); err != nil {
				t.Fatal(err)
			}
			chunks, messages := map[*chunk]bool{}, 0
			for _, r := range s.ranks {
				messages += cap(r.inbox)
				for _, c := range r.chunks {
					chunks[c] = true
				}
			}
			if len(chunks) > 4*ranks || messages > 8*sendsPerTurn*ranks {
				t.Errorf("%s %s holds %d chunks and room for %d messages", collective, name, len(chunks), messages)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, call := range map[string]Call{
		"1 to 4096 ranks": {"bcast", MaxRanks + 1, 8}, "sizes up to": {"bcast", 2, MaxBytes + 1},
		"topology": {"neighbor_alltoall", 2, 8}, "no collective": {"cast", 2, 8},
	} {
		if _, err := textbook().Time(call, "flat"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", call, err, want)
		}
	}
}
