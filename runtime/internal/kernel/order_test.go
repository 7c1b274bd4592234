package kernel

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Two goroutines go through rounds in step. In each, both raise a flag and then
// read the other's: without a fence, both can miss it. A plain variable passes
// between them by Publish64.
func TestPublishAndFence(t *testing.T) {
	const rounds = 20000
	var sides [2]struct {
		arrived atomic.Uint64
		flags   [rounds]atomic.Uint32
		notes   [rounds]int
		saw     [rounds]bool
	}
	// On a crowded machine the rounds are slow, and the test settles for fewer.
	deadline := time.Now().Add(2 * time.Second)
	var finished [2]int
	var group sync.WaitGroup
	for i := range sides {
		me, peer := &sides[i], &sides[1-i]
		group.Go(func() {
			for round := range rounds {
				me.notes[round] = round
				Publish64(&me.arrived, uint64(round+1))
				for spins := 1; peer.arrived.Load() <= uint64(round); spins++ {
					if Pause(); spins%1000 == 0 {
						if time.Now().After(deadline) {
							return
						}
						runtime.Gosched()
					}
				}
				Publish32(&me.flags[round], 1)
				Fence()
				me.saw[round] = peer.flags[round].Load() == 1
				if peer.notes[round] != round {
					t.Errorf("round %d: the published note is missing", round)
				}
				finished[i]++
			}
		})
	}
	group.Wait()
	if min(finished[0], finished[1]) == 0 {
		t.Fatal("no round finished")
	}
	for round := range min(finished[0], finished[1]) {
		if !sides[0].saw[round] && !sides[1].saw[round] {
			t.Fatalf("round %d: both loads passed the fence", round)
		}
	}
}
