package tune

import (
	"strings"
	"testing"
)

func TestLaunchesThatDisagreeGetAWarning(t *testing.T) {
	for warns, costs := range map[bool][]float64{false: {0.8, 0.85, 0.9}, true: {0.3, 0.8, 2}} {
		s := standing{raced: true, finalists: []choice{{}, {Algorithm: "ring"}}, costs: [][]float64{{1, 1, 1}, costs}}
		var report strings.Builder
		if err := writeTable(&report, "Gain", []standing{s, s}, standing.gain); err != nil {
			t.Fatal(err)
		}
		if strings.Contains(report.String(), "Warning") != warns {
			t.Errorf("for costs %v:\n%s", costs, &report)
		}
	}
}
