package osu

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/results"
)

// maxIterations is days of work at any size, and cannot overflow a batch.
const maxIterations = 1 << 40

const noDevices = "gobench has no device buffers: it measures host memory only, which is H H"

// flags holds OSU's options.
type flags struct {
	sizes, sync, window, element, accelerator, buffers string
	iterations, warmup, memoryLimit                    int
	windowSize, pairs, printRate, testCalls            int
	validation, full, tails, varyWindow                bool
}

// AddFlags defines the flags that the program has in OSU, under their short and long names.
func (c *Command) AddFlags(set *pflag.FlagSet) {
	p := c.program.Point
	c.windowSize, c.printRate = results.OSUWindowSize, 1
	set.StringVarP(&c.sizes, "message-size", "m", "", "sizes in bytes, as `[MIN:]MAX[:FACTOR]`; a lone value is the maximum")
	set.IntVarP(&c.iterations, "iterations", "i", 0, "time at least this `number` of iterations")
	set.IntVarP(&c.warmup, "warmup", "x", 0, "skip at least this `number` of iterations first")
	set.BoolVarP(&c.validation, "validation", "c", false, "print the column Validation; the data is checked in any case")
	set.IntP("validation-warmup", "u", 0, "has no effect, as checks are outside the timed `iterations`")
	set.IntVarP(&c.memoryLimit, "mem-limit", "M", 0, "leave out sizes whose buffers take more `bytes` than this in a rank")
	set.StringVarP(&c.element, "type", "T", "", "the `datatype`, which must be "+strings.ToLower(c.datatype()))
	set.StringVarP(&c.accelerator, "accelerator", "d", "", "refused, whatever the `device`")
	if c.isBandwidth() {
		set.IntVarP(&c.windowSize, "window-size", "W", results.OSUWindowSize, "the `number` of operations in flight, which cannot be changed")
	}
	if c.isOverlap() {
		set.IntVarP(&c.testCalls, "num-test-calls", "t", 0, "the `number` of tests during the computation, which must be 0")
	}
	switch p.Suite {
	case "p2p":
		set.StringVarP(&c.buffers, "buffer-num", "b", "", "`single` or multiple; has no effect, as each message in flight has its own buffer")
	case "rma":
		set.StringVarP(&c.sync, "sync-option", "s", p.Sync, "the sync `mode`: "+choices(results.OSUSyncNames))
		set.StringVarP(&c.window, "win-options", "w", p.Window, "the `kind` of window: "+choices(results.OSUWindowNames))
	case "coll":
		set.BoolVarP(&c.full, "full", "f", false, "print the full listing")
	}
	switch p.Bench {
	case "latency":
		set.BoolVarP(&c.tails, "tail-lat", "z", false, "print the 50th, 90th and 99th percentiles")
	case "message_rate":
		set.IntVarP(&c.pairs, "num-pairs", "p", 0, "the `number` of pairs, which must be half the ranks")
		set.IntVarP(&c.printRate, "print-rate", "R", 1, "`0` leaves out the column Messages/s")
		set.BoolVarP(&c.varyWindow, "vary-window", "V", false, "refused")
	}
}

func choices(names map[string]string) string {
	return strings.Join(slices.Sorted(maps.Keys(names)), ", ")
}

// check refuses whatever would have a script record something other than what it asked for.
func (c *Command) check(words []string) error {
	for _, word := range words {
		if slices.Contains([]string{"D", "M", "MD", "MH"}, word) {
			return fmt.Errorf("%s: %s", word, noDevices)
		}
	}
	c.sync, c.window = strings.ToLower(c.sync), strings.ToLower(c.window)
	oneSided := c.program.Point.Suite == "rma"
	switch {
	case c.accelerator != "":
		return fmt.Errorf("-d %s: %s", c.accelerator, noDevices)
	case len(words) > 0 && !slices.Equal(words, []string{"H", "H"}):
		return fmt.Errorf("%q belongs to no flag; only H H may follow them", strings.Join(words, " "))
	case min(c.iterations, c.warmup) < 0 || max(c.iterations, c.warmup) > maxIterations:
		return fmt.Errorf("-i and -x take a count of up to %d", maxIterations)
	case c.memoryLimit < 0:
		return errors.New("-M takes a number of bytes")
	case c.element != "" && !strings.EqualFold(c.element, c.datatype()):
		return fmt.Errorf("-T %s: %s has only %s here", c.element, c.program.Name, strings.ToLower(c.datatype()))
	case c.windowSize != results.OSUWindowSize || c.varyWindow:
		return fmt.Errorf("-W and -V: the window is always %d operations here", results.OSUWindowSize)
	case c.testCalls != 0:
		return errors.New("-t: the computation makes no test calls here")
	case c.pairs != 0 && c.pairs != c.ranks/2:
		return fmt.Errorf("-p %d: all ranks pair up here, so start %d ranks, not %d", c.pairs, 2*c.pairs, c.ranks)
	case !slices.Contains([]string{"", "single", "multiple"}, c.buffers):
		return fmt.Errorf("-b: there is no %q; choose from single, multiple", c.buffers)
	case oneSided && results.OSUSyncNames[c.sync] == "":
		return fmt.Errorf("-s: there is no %q; choose from %s", c.sync, choices(results.OSUSyncNames))
	case oneSided && results.OSUWindowNames[c.window] == "":
		return fmt.Errorf("-w: there is no %q; choose from %s", c.window, choices(results.OSUWindowNames))
	}
	return nil
}

// parseSizes reads [MIN:]MAX[:FACTOR], in which any part may be empty.
func parseSizes(text string, largest int) ([]int, error) {
	parts := strings.Split(text, ":")
	if len(parts) == 1 {
		parts = []string{"", text}
	}
	bounds := []int{1, largest, 2}
	if len(parts) > len(bounds) {
		return nil, errors.New("write MAX, MIN:MAX or MIN:MAX:FACTOR")
	}
	for i, part := range parts {
		var err error
		if bounds[i], err = parseSize(cmp.Or(part, strconv.Itoa(bounds[i]))); err != nil {
			return nil, err
		}
	}
	first, last, factor := bounds[0], bounds[1], bounds[2]
	if parts[0] == "" {
		first = min(first, last)
	}
	if first > last || factor < 2 {
		return nil, fmt.Errorf("no sizes lead from %d to %d by a factor of %d", first, last, factor)
	}
	sizes := []int{first}
	for size := first; size <= last/factor && size < last; {
		size = max(1, size*factor)
		sizes = append(sizes, size)
	}
	return sizes, nil
}

// parseSize also reads a power, such as 2^20.
func parseSize(text string) (int, error) {
	base, exponent, isPower := strings.Cut(text, "^")
	size, err := harness.ParseSize(base)
	if err != nil || !isPower {
		return size, err
	}
	power, err := strconv.ParseUint(exponent, 10, 6)
	if err != nil {
		return 0, fmt.Errorf("%q is not a power such as 2^20", text)
	}
	return harness.ParseSize(strconv.FormatFloat(math.Pow(float64(size), float64(power)), 'f', 0, 64))
}
