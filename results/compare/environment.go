package compare

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/gobench/gobench/results"
)

// fact is one circumstance of a run.
type fact struct{ name, value string }

// circumstances returns what the source records about where and how it ran.
func circumstances(source results.Source) ([]fact, error) {
	facts := []fact{{"tool", source.Tool}}
	run, err := source.Run()
	if run == nil {
		return facts, err
	}
	facts = append(facts, fact{"gobench version", run.Version}, fact{"Go version", run.GoVersion}, fact{"binding", run.Binding},
		fact{"launches", strconv.Itoa(run.Launches)}, fact{"stopped early", string(results.FlagOf(run.Interrupted))})
	if m := run.Machine; m != nil {
		var caches []string
		for _, cache := range m.Caches {
			caches = append(caches, fmt.Sprintf("L%d %s", cache.Level, results.FormatBytes(int(cache.Bytes))))
		}
		facts = append(facts, fact{"host", m.Hostname}, fact{"system", m.OS + "/" + m.Arch}, fact{"kernel", m.Kernel},
			fact{"CPU", m.CPUModel}, fact{"cores", strconv.Itoa(m.Cores)}, fact{"hardware threads", strconv.Itoa(m.Threads)},
			fact{"NUMA nodes", strconv.Itoa(m.NUMANodes)}, fact{"caches", strings.Join(caches, ", ")},
			fact{"memory", humanize.IBytes(uint64(max(0, m.Memory)))})
	}
	return facts, nil
}

// differences lists the facts that both runs record, with different values.
func differences(before, after []fact) (lines []string) {
	for _, old := range before {
		if at := slices.IndexFunc(after, func(f fact) bool { return f.name == old.name }); at >= 0 && after[at] != old {
			lines = append(lines, fmt.Sprintf("%s: %q → %q", old.name, old.value, after[at].value))
		}
	}
	return lines
}
