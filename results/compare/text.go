package compare

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize/english"

	"github.com/gobench/gobench/results"
)

var headings = map[Verdict]string{
	Regression:     "Regressions",
	Improvement:    "Improvements",
	MachineChanged: "The machine changed: a hardware floor moved with these, so they say nothing about the code",
	Unconfirmed:    "Unconfirmed: among this many points these may be noise; measure them again with more --launches",
	Unjudged:       "Differences that may be noise",
}

// String writes the comparison for people, with the verdict last.
func (c Comparison) String() string {
	var text strings.Builder
	if len(c.Environment) > 0 {
		fmt.Fprintf(&text, "The environments differ (old → new)\n  %s\n\n", strings.Join(c.Environment, "\n  "))
	}
	for verdict := Regression; verdict > unchanged; verdict-- {
		if changes := c.With(verdict); len(changes) > 0 {
			fmt.Fprintf(&text, "%s\n%s\n", headings[verdict], table(changes))
		}
	}
	for _, sentence := range c.summary() {
		fmt.Fprintln(&text, sentence)
	}
	return text.String()
}

func table(changes []Change) string {
	rows := []string{"  benchmark\tsizes\ttime\t95% interval"}
	for _, c := range changes {
		sizes, interval := results.FormatBytes(c.FromBytes), "unknown"
		if c.ToBytes > c.FromBytes {
			sizes += " to " + results.FormatBytes(c.ToBytes)
		}
		if c.High > 0 {
			interval = percent(c.Low) + " to " + percent(c.High)
		}
		if c.Floor != "" {
			interval += fmt.Sprintf(" (%s %s)", c.Floor, percent(c.FloorRatio))
		}
		rows = append(rows, fmt.Sprintf("  %s\t%s\t%s\t%s", c.Curve, sizes, percent(c.Ratio), interval))
	}
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	_, _ = fmt.Fprintln(columns, strings.Join(rows, "\n")) // a Builder does not fail
	_ = columns.Flush()
	return text.String()
}

func (c Comparison) summary() (sentences []string) {
	sentences = append(sentences, c.Notes...)
	if len(c.Floors) > 0 {
		sentences = append(sentences, "The machine changed between the runs: "+strings.Join(c.Floors, ", ")+".")
	}
	for side, name := range []string{"old", "new"} {
		if count := c.Unmatched[side]; count > 0 {
			sentences = append(sentences, fmt.Sprintf("Left out %s that only the %s run has.", points(count), name))
		}
	}
	if c.Unjudged > 0 {
		sentences = append(sentences, fmt.Sprintf("Cannot judge noise at %d of %s: that takes %d launches or more on each side.",
			c.Unjudged, points(c.Points), fewestLaunches))
	}
	if c.Sensitivity > 1+2*c.MinEffect {
		sentences = append(sentences, fmt.Sprintf(
			"The launches scatter: a typical curve would have to move by %s to count. More launches or a quieter machine would help.",
			percent(c.Sensitivity)))
	}
	if judged := c.Points - c.Unjudged; judged > 0 {
		sentences = append(sentences, fmt.Sprintf("Found %s and %s of %.3g%% or more in %s.",
			english.Plural(len(c.With(Regression)), "regression", ""), english.Plural(len(c.With(Improvement)), "improvement", ""),
			100*c.MinEffect, points(judged)))
	}
	return sentences
}

func points(count int) string { return english.Plural(count, "point", "") }

// percent writes a ratio as a signed change: "+25%".
func percent(ratio float64) string { return fmt.Sprintf("%+.0f%%", 100*(ratio-1)) }
