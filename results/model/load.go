package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gobench/gobench/results"
)

// Command measures all that a model draws on.
var Command = "gobench --suite p2p --bench " + strings.Join(Benches, ",")

// Load returns the models of runs, of which there is at least one.
func Load(paths ...string) ([]Model, error) {
	records, err := results.Load(paths...)
	if err != nil {
		return nil, err
	}
	models := Of(records)
	if len(models) == 0 {
		return nil, fmt.Errorf("%s: a model needs p2p latency at %d sizes or more; measure it with: %s", strings.Join(paths, ", "), fewestSizes, Command)
	}
	return models, nil
}

// Plainest returns the model that is nearest to what a program gets: the automatic
// protocol, heap buffers, and then the fewest ranks.
func Plainest(models []Model) Model {
	oddity := func(m Model) (n int) {
		if m.setting.Protocol != results.Auto {
			n += 2
		}
		if m.setting.Buffers != heapBuffers {
			n++
		}
		return n
	}
	return slices.MinFunc(models, func(a, b Model) int {
		return cmp.Or(cmp.Compare(oddity(a), oddity(b)), cmp.Compare(a.setting.Ranks, b.setting.Ranks))
	})
}
