// Package model turns point-to-point measurements into cost models: alpha-beta
// lines for each range of sizes, the LogGP parameters, and from those,
// predictions for the collectives.
package model

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/montanaflynn/stats"

	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/simulate"
)

// The benchmarks of the p2p suite that a model is made of.
const (
	latencyBench = "latency"
	echoBench    = "echo"
	swapBench    = "swap"
	gapBench     = "gap"
	callBench    = "local_call"
	sumBench     = "local_sum"
	sendBench    = "send_overhead"
	recvBench    = "recv_overhead"
	flopBench    = "flop"
)

// heapBuffers is the default memory, which a benchmark without that axis reports too.
const heapBuffers = "heap"

var (
	sweptBenches = []string{latencyBench, echoBench, swapBench, gapBench, callBench, sumBench}
	// Benches lists every benchmark that a model draws on. Only latency is needed.
	Benches = append(slices.Clone(sweptBenches), sendBench, recvBench, flopBench)
)

// Fit is a piecewise alpha-beta model of one benchmark.
type Fit struct {
	Bench   string
	Curve   simulate.Curve
	Records []results.Record // by ascending size
	// MedianError and WorstError are the fit's distance from the records, as shares of their times.
	MedianError, WorstError float64
}

// Model is what one run says about messages under one setting.
type Model struct {
	// Name tells it from the other models of the same records. It is empty if there are none.
	Name string
	Fits []Fit // latency comes first
	// The overheads and the time of a floating-point operation are zero if they were not measured.
	SendOverheadUS, RecvOverheadUS, FlopUS float64

	setting results.Point
}

// Of returns a model for each setting under which the records have latency at three sizes or more.
func Of(records []results.Record) []Model {
	var settings []results.Point
	sweeps := map[results.Point][]results.Record{}
	for _, r := range records {
		if r.Suite != "p2p" || r.MedianUS <= 0 || !slices.Contains(Benches, r.Bench) {
			continue
		}
		key := r.Point
		if key.Bytes = 0; key.Bench == latencyBench && sweeps[key] == nil {
			settings = append(settings, key)
		}
		sweeps[key] = append(sweeps[key], r)
	}
	var models []Model
	for _, setting := range settings {
		if m, ok := assemble(setting, sweeps); ok {
			models = append(models, m)
		}
	}
	nameModels(models)
	return models
}

func assemble(setting results.Point, sweeps map[results.Point][]results.Record) (Model, bool) {
	sweep := func(bench string) []results.Record {
		key := setting
		if key.Bench = bench; bench == callBench || bench == sumBench || bench == flopBench {
			key.Protocol, key.Buffers = "", heapBuffers // these send nothing
		}
		return sweeps[key]
	}
	single := func(bench string) float64 {
		if found := sweep(bench); len(found) > 0 {
			return found[0].MedianUS
		}
		return 0
	}
	m := Model{setting: setting, SendOverheadUS: single(sendBench), RecvOverheadUS: single(recvBench), FlopUS: single(flopBench)}
	for _, bench := range sweptBenches {
		if fit, ok := newFit(sweep(bench)); ok {
			m.Fits = append(m.Fits, fit)
		}
	}
	return m, m.curve(latencyBench) != nil
}

func newFit(records []results.Record) (Fit, bool) {
	slices.SortStableFunc(records, func(a, b results.Record) int { return cmp.Compare(a.Bytes, b.Bytes) })
	records = slices.CompactFunc(slices.Clone(records), func(a, b results.Record) bool { return a.Bytes == b.Bytes })
	if len(records) < fewestSizes {
		return Fit{}, false
	}
	samples, misses := make([]sample, len(records)), make([]float64, len(records))
	for i, r := range records {
		samples[i] = sample{r.Bytes, r.MedianUS}
	}
	fit := Fit{Bench: records[0].Bench, Curve: piecewise(samples), Records: records}
	for i, s := range samples {
		misses[i] = math.Abs(fit.Curve.At(s.bytes)/s.us - 1)
	}
	fit.MedianError, fit.WorstError = median(misses), slices.Max(misses)
	return fit, true
}

// median is zero for no values.
func median(values []float64) float64 {
	middle, err := stats.Median(values)
	if err != nil {
		return 0
	}
	return middle
}

// nameModels names each model by the axes on which it differs from another.
func nameModels(models []Model) {
	for _, phrase := range []func(results.Point) string{
		func(p results.Point) string { return p.Run },
		func(p results.Point) string { return p.Transport },
		func(p results.Point) string { return withNoun(p.Protocol, "protocol") },
		func(p results.Point) string { return withNoun(p.Buffers, "buffers") },
		func(p results.Point) string { return results.RanksColumn.Phrase(&results.Record{Point: p}) },
	} {
		if slices.ContainsFunc(models, func(m Model) bool { return phrase(m.setting) != phrase(models[0].setting) }) {
			for i := range models {
				models[i].Name = strings.Trim(models[i].Name+", "+phrase(models[i].setting), ", ")
			}
		}
	}
}

func withNoun(value, noun string) string {
	if value == "" {
		return ""
	}
	return value + " " + noun
}

// curve is nil for a benchmark without a fit.
func (m *Model) curve(bench string) simulate.Curve {
	for _, fit := range m.Fits {
		if fit.Bench == bench {
			return fit.Curve
		}
	}
	return nil
}

// Missing lists the benchmarks that predictions would use and that the model lacks.
func (m *Model) Missing() []string {
	measured := map[string]bool{sendBench: m.SendOverheadUS > 0, recvBench: m.RecvOverheadUS > 0, flopBench: true}
	return slices.DeleteFunc(slices.Clone(Benches), func(bench string) bool { return measured[bench] || m.curve(bench) != nil })
}

// Machine returns the model as the simulator takes it. Latency stands in for a
// missing benchmark of messages, and any other that is missing costs nothing.
func (m *Model) Machine() simulate.Machine {
	oneWay := m.curve(latencyBench)
	orLatency := func(bench string) simulate.Curve {
		if curve := m.curve(bench); curve != nil {
			return curve
		}
		return oneWay
	}
	// The two ends may work at once, but the simulator runs them in turn, so together they get at most a message's time.
	overheads := m.SendOverheadUS + m.RecvOverheadUS
	share := 1.0
	if overheads > oneWay.At(0) {
		share = oneWay.At(0) / overheads
	}
	return simulate.Machine{
		Network: simulate.Network{
			Latency:      max(0, oneWay.At(0)-overheads),
			SendOverhead: share * m.SendOverheadUS, RecvOverhead: share * m.RecvOverheadUS,
			OneWay: oneWay, Gap: orLatency(gapBench), Swap: orLatency(swapBench), Forward: orLatency(echoBench),
		},
		Call: m.curve(callBench).At(0), Copy: beyondFixedCost(m.curve(callBench)), Reduce: beyondFixedCost(m.curve(sumBench)),
	}
}

// beyondFixedCost takes the cost of the call itself out of a curve of local work.
func beyondFixedCost(curve simulate.Curve) simulate.Curve {
	work := slices.Clone(curve)
	for i := range work {
		work[i].Alpha = max(0, work[i].Alpha-curve[0].Alpha)
	}
	return work
}
