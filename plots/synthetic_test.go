package plots

import (
	"math"
	"math/rand/v2"

	"github.com/gobench/gobench/results"
)

// sweepModel builds measurements from a latency-and-bandwidth model, with seeded noise.
type sweepModel struct {
	noise        *rand.Rand
	measurements []results.Measurement
}

func newSweepModel() *sweepModel { return &sweepModel{noise: rand.New(rand.NewPCG(1, 2))} }

func (m *sweepModel) add(p results.Point, startUS, bytesPerUS float64) {
	p.Buffers, p.Transport = "heap", "shm"
	for launch := 1; launch <= 5; launch++ {
		m.measurements = append(m.measurements, results.Measurement{
			Point: p, Launch: launch, Volume: p.Bytes,
			SamplesUS: []float64{(startUS + float64(p.Bytes)/bytesPerUS) * math.Exp(0.07*m.noise.NormFloat64())},
			Extras:    results.Extras{FloorLineUS: 0.045, FloorCopyUS: 0.003 + float64(p.Bytes)/48e3},
		})
	}
}

func rmaRecords(windows ...string) []results.Record {
	m := newSweepModel()
	for w, window := range windows {
		for s, sync := range []string{"flush", "lock", "fence", "pscw"} {
			p := results.Point{Suite: "rma", Bench: "fop", Sync: sync, Window: window, Ranks: 2, OpsPerEpoch: 1, Bytes: 8}
			start := 0.015 * float64((1+s*s)*(1+2*w))
			m.add(p, start, 4e4)
			for p.Bench, p.Bytes = "put", 0; p.Bytes <= 4<<20; p.Bytes = max(1, 2*p.Bytes) {
				m.add(p, start, 4e4/float64(1+w))
			}
		}
	}
	return results.Aggregate(m.measurements)
}

func collRecords(ranks ...int) []results.Record {
	m := newSweepModel()
	for _, n := range ranks {
		p := results.Point{Suite: "coll", Bench: "allreduce", Ranks: n}
		for p.Bytes = 4; p.Bytes <= 1<<20; p.Bytes *= 2 {
			for a, algo := range []string{"recursive_doubling", "rabenseifner", "ring"} {
				start, rate := 0.1*math.Pow(float64(n), 1+0.7*float64(a)), 9e3*float64(1+a)/float64(n)
				p.Algo, p.Auto = algo, results.No
				m.add(p, start, rate)
				if (a == 0 && p.Bytes <= 32<<10) || (a == 2 && p.Bytes > 32<<10) {
					p.Auto = results.Yes
					m.add(p, start, rate)
				}
			}
		}
	}
	return results.Aggregate(m.measurements)
}
