package engine

import (
	"time"

	"github.com/gobench/gobench/runtime/internal/sys"
)

// Yielding is the cheapest way to let another rank have the core. But beside a process that never
// waits each yield costs a whole time slice, and sleeping is far better. So a slow yield bans
// yielding on the host for a while, unless the job's own work explains it.
const (
	// slowYield is longer than waiting ranks keep a core from each other, and shorter than a time slice.
	slowYield = 500 * time.Microsecond
	// A ban lasts leastBan, and banGrowth times as long as the last if it follows that at once.
	leastBan, mostBan, banGrowth = 4 * time.Millisecond, time.Second, 4
)

func wallClock(now time.Duration) int64 { return started.UnixNano() + int64(now) }

// yield offers the CPU to other ranks, and reports false if that is banned.
func (e *Engine) yield(now time.Duration) bool {
	climate, clock := e.host.Climate, wallClock(now)
	banEnd := climate.NoYieldUntil.Load()
	if clock < banEnd && banEnd-clock <= int64(2*mostBan) {
		return false
	}
	sys.Yield()
	after := time.Since(started)
	e.pacing.lastRest.Store(int64(after))
	if after-now > slowYield && climate.NoYieldUntil.Load() == banEnd {
		ban := int64(leastBan)
		if clock-banEnd < int64(leastBan) {
			ban = min(max(ban, banGrowth*climate.Penalty.Load()), int64(mostBan))
		}
		climate.Penalty.Store(ban)
		climate.NoYieldUntil.Store(wallClock(after) + ban)
	}
	return true
}

// noteWork is for a rank that begins to wait. If it has kept a core for long since it last did,
// the slow yields were its doing, and it lifts the ban.
func (e *Engine) noteWork(now time.Duration) {
	const readingPeriod = time.Millisecond
	p := &e.pacing
	long := now-time.Duration(p.lastRest.Load()) > slowYield/2
	if !e.Crowded() || !long && now-time.Duration(p.cpuReadAt.Load()) < readingPeriod {
		return
	}
	p.cpuReadAt.Store(int64(now))
	p.lastRest.Store(int64(now))
	// Time alone would not do: a rank also takes long when another process has its core.
	used := int64(sys.CPUTime())
	if before := p.cpuTime.Swap(used); long && used-before > int64(slowYield) {
		e.host.Climate.Penalty.Store(0)
		e.host.Climate.NoYieldUntil.Store(wallClock(now))
	}
}
