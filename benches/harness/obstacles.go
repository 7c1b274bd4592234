package harness

import (
	"fmt"
	"maps"

	"github.com/dustin/go-humanize/english"

	"github.com/gobench/gobench/results"
)

// withDefaults returns the value of every option.
func (c Catalog) withDefaults(given map[string]string) map[string]string {
	options := map[string]string{}
	for _, option := range c.Options() {
		options[option.Flag] = option.Default
	}
	maps.Copy(options, given)
	return options
}

// leaveOutObstructed drops the points that their suites cannot measure here, and
// returns a warning for each such suite. It is an error if no point remains.
func (s *Session) leaveOutObstructed(catalog Catalog) (warnings []string, err error) {
	options := catalog.withDefaults(s.Options)
	for _, suite := range catalog {
		if suite.Obstacle == nil {
			continue
		}
		var cause error
		before := len(s.Points)
		s.Points = pointsWhere(s.Points, func(p results.Point) bool {
			if p.Suite != suite.Name {
				return true
			}
			obstacle := suite.Obstacle(p, options)
			if obstacle != nil {
				cause = obstacle
			}
			return obstacle == nil
		})
		if len(s.Points) == 0 {
			return nil, cause
		}
		if cause != nil {
			warnings = append(warnings, fmt.Sprintf("Left out %s of %s: %v.", english.Plural(before-len(s.Points), "point", ""), suite.Name, cause))
		}
	}
	return warnings, nil
}
