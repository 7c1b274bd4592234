package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/results/model"
	"github.com/gobench/gobench/runtime/simulate"
)

// machineFlags describe the machine of a prediction.
type machineFlags struct {
	from, onHost                 string
	perHost                      int
	parameters                   *pflag.FlagSet // those that stand in for a run
	latency, overhead, gap, call time.Duration
	bandwidth, copying, reducing timePerByte
}

// timePerByte is a flag that is typed as bytes a second, and held as microseconds a byte.
type timePerByte float64

func (t *timePerByte) Type() string   { return "rate" }
func (t *timePerByte) String() string { return fmt.Sprint(float64(*t)) }

func (t *timePerByte) Set(text string) error {
	rate, err := harness.ParseSize(strings.TrimSuffix(text, "/s"))
	if err != nil || rate <= 0 {
		return errors.New("give bytes a second, such as 12GB")
	}
	*t = timePerByte(harness.Microseconds(time.Second) / float64(rate))
	return nil
}

func addMachineFlags(flags *pflag.FlagSet) *machineFlags {
	f := &machineFlags{parameters: pflag.NewFlagSet("parameters", pflag.ContinueOnError)}
	flags.IntVar(&f.perHost, "ppn", 1, "`ranks` on each host; above 1, the two-level algorithms are ranked too")
	flags.StringVar(&f.onHost, "on-host", "", "with --ppn, a p2p `run` for the messages within a host (default: as between hosts)")
	flags.StringVar(&f.from, "from", "", "fit the machine to this p2p `run`: its folder or its results.csv")
	f.parameters.SortFlags = false
	f.parameters.DurationVar(&f.latency, "latency", 0, "L, a message's `time` on the way, such as 1.2us")
	f.parameters.Var(&f.bandwidth, "bandwidth", "1/G, in bytes a second, such as 12GB")
	f.parameters.DurationVar(&f.overhead, "overhead", 0, "o, a processor's `time` to send or to receive")
	f.parameters.DurationVar(&f.gap, "gap", 0, "g, the least `time` between two messages")
	f.parameters.DurationVar(&f.call, "call", 0, "the fixed `time` of a collective call")
	f.parameters.Var(&f.copying, "copy-rate", "bytes a second of a local copy (default: it is free)")
	f.parameters.Var(&f.reducing, "reduce-rate", "bytes a second of a local reduction (default: it is free)")
	flags.AddFlagSet(f.parameters)
	return f
}

// describedMachine is a machine, and where its figures come from.
type describedMachine struct {
	simulate.Machine
	origin   string
	fitted   *model.Model // nil if the figures were typed
	warnings []string
}

func (f *machineFlags) parse() (m describedMachine, err error) {
	typed := false
	f.parameters.VisitAll(func(flag *pflag.Flag) { typed = typed || flag.Changed })
	switch {
	case f.perHost < 1:
		return m, errors.New("--ppn must be 1 or more")
	case f.onHost != "" && f.perHost == 1:
		return m, errors.New("--on-host needs --ppn above 1")
	case f.from != "" && typed:
		return m, errors.New("give either --from or parameters such as --latency, not both")
	case f.from != "":
		if m.fitted, m.origin, err = m.fit(f.from); err != nil {
			return m, err
		}
		m.Machine = m.fitted.Machine()
	case !f.parameters.Changed("latency") || !f.parameters.Changed("bandwidth"):
		return m, errors.New("describe the machine: --from with a p2p run, or --latency and --bandwidth")
	case min(f.latency, f.overhead, f.gap, f.call) < 0:
		return m, errors.New("--latency, --overhead, --gap and --call cannot be negative")
	default:
		us := harness.Microseconds
		m.origin, m.Machine = "the parameters given", simulate.Machine{
			Network: simulate.LogGP(us(f.latency), us(f.overhead), us(f.gap), float64(f.bandwidth)),
			Call:    us(f.call), Copy: simulate.Line(0, float64(f.copying)), Reduce: simulate.Line(0, float64(f.reducing)),
		}
	}
	m.PerHost, m.OnHost = f.perHost, m.Network
	if f.onHost != "" {
		within, origin, err := m.fit(f.onHost)
		if err != nil {
			return m, err
		}
		m.OnHost, m.origin = within.Machine().Network, m.origin+", and within a host "+origin
	}
	return m, nil
}

// fit reads a run's model, and notes what it lacks.
func (m *describedMachine) fit(path string) (fitted *model.Model, origin string, err error) {
	models, err := model.Load(path)
	if err != nil {
		return nil, "", err
	}
	fitted, origin = new(model.Plainest(models)), "the fits of "+path
	if fitted.Name != "" {
		origin += " (" + fitted.Name + ")"
	}
	if missing := fitted.Missing(); len(missing) > 0 {
		m.warnings = append(m.warnings, fmt.Sprintf("%s has too little of %s, so the predictions are rougher.", path, strings.Join(missing, ", ")))
	}
	return fitted, origin, nil
}

func (m *describedMachine) announce() {
	for _, warning := range m.warnings {
		fmt.Fprintln(os.Stderr, "Warning:", warning)
	}
	fmt.Printf("Predictions, not measurements: a LogGP simulation on %s.\nEvery rank has a core and a link of its own.\n", m.origin)
}
