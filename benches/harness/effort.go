package harness

import (
	"cmp"
	"time"
)

const (
	defaultLaunches = 5
	// A launch on its own needs more samples than one of several.
	loneSamples    = 15
	defaultSamples = 7
	fewestSamples  = 3

	// A budget buys launches first, as they vary more than samples do; past
	// ampleLaunches it buys samples, and past mostSamples launches again.
	fewLaunches   = 3
	ampleLaunches = 25
	mostSamples   = 200
)

// Effort says how long to measure. The zero value is the default.
type Effort struct {
	Launches int           // for each rank count
	Samples  int           // for each point in each launch
	Budget   time.Duration // if set, decides those of the two that are not
}

// Quick is the least effort that still gives intervals.
var Quick = Effort{Launches: 2, Samples: fewestSamples}

// cost models the time of one launch at every rank count.
type cost struct {
	fixed, perSample time.Duration
}

func (c cost) of(samples int) time.Duration { return c.fixed + time.Duration(samples)*c.perSample }

// next returns how many launches remain, and the samples of the next one.
func (e Effort) next(done int, elapsed time.Duration, c cost) (launches, samples int) {
	fewest := fewestSamples
	if e.Launches == 1 {
		fewest = loneSamples
	}
	samples = max(fewest, cmp.Or(e.Samples, defaultSamples))
	if e.Budget == 0 {
		return cmp.Or(e.Launches, defaultLaunches) - done, samples
	}

	left := e.Budget - elapsed
	fitting := func(samples int) int { return int(left / c.of(samples)) }
	if launches = e.Launches - done; e.Launches == 0 {
		launches = min(fitting(samples), ampleLaunches-done)
		launches = max(launches, min(fitting(cmp.Or(e.Samples, fewest)), fewLaunches-done), fitting(max(samples, mostSamples)))
		if done == 0 {
			launches = max(launches, 1)
		}
	}
	if launches > 0 && e.Samples == 0 {
		samples = int((left/time.Duration(launches) - c.fixed) / c.perSample)
		samples = max(fewest, min(samples, mostSamples))
	}
	return launches, samples
}
