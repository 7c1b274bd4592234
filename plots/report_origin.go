package plots

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/dustin/go-humanize"

	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/machine"
)

// origin says where and how a source was measured.
type origin struct {
	Label, Tool string
	Facts       []fact
	Command     string // for a shell; empty if unknown
}

type fact struct{ Name, Value string }

// originOf describes a source and lists its warnings. Its figures stand without
// a description, so a damaged one is only another warning.
func originOf(source results.Source) (origin, []string) {
	o := origin{Label: source.Label, Tool: source.Tool}
	run, err := source.Run()
	if run == nil {
		warnings := slices.Concat(source.Warnings, results.Disagreement(source.Records))
		if err != nil {
			warnings = append(warnings, err.Error())
		}
		return o, warnings
	}
	o.Command = shellescape.QuoteCommand(withoutOut(run.Command))
	o.Facts = slices.DeleteFunc(append(machineFacts(run.Machine),
		fact{"Binding", run.Binding},
		fact{"Transport", run.Transport},
		fact{"Launches", strconv.Itoa(run.Launches)},
		fact{"Started", run.Started.Format("2006-01-02 15:04:05 -07:00")},
		fact{"Took", time.Duration(run.Seconds * float64(time.Second)).Round(100 * time.Millisecond).String()},
		fact{"Built from", "gobench " + run.Version + ", " + run.GoVersion},
	), func(f fact) bool { return f.Value == "" })
	return o, slices.Concat(source.Warnings, run.Warnings)
}

func machineFacts(m *machine.Description) []fact {
	if m == nil {
		return nil
	}
	var caches []string
	for _, cache := range m.Caches {
		caches = append(caches, fmt.Sprintf("L%d %s", cache.Level, results.FormatBytes(int(cache.Bytes))))
	}
	return []fact{
		{"Host", m.Hostname},
		{"Processor", m.CPUModel},
		{"Cores", fmt.Sprintf("%d (hardware threads: %d, NUMA nodes: %d)", m.Cores, m.Threads, m.NUMANodes)},
		{"Caches", strings.Join(caches, ", ")},
		{"Memory", humanize.IBytes(uint64(m.Memory))},
		{"System", m.OS + "/" + m.Arch + " " + m.Kernel},
	}
}

// withoutOut drops --out, since a second run into the same folder is refused.
func withoutOut(command []string) (kept []string) {
	for i := 0; i < len(command); i++ {
		if command[i] == "--out" {
			i++
		} else if !strings.HasPrefix(command[i], "--out=") {
			kept = append(kept, command[i])
		}
	}
	return kept
}
