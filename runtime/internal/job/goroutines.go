package job

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/shm"
	"github.com/gobench/gobench/runtime/internal/tcp"
)

// RunGoroutines runs a job inside this process, on the same engine and rings as a real one. It
// returns the first failure, or one with the ranks' stacks if the job outlasts timeout.
func RunGoroutines(ranks int, settings Settings, timeout time.Duration, body Body) error {
	ended, end := context.WithCancelCause(context.Background())
	defer end(nil)
	engines, err := startEngines(ranks, settings, end)
	if err != nil {
		return err
	}
	var running sync.WaitGroup
	for rank, e := range engines {
		running.Go(func() {
			run(e, body, func(status int, cause string) {
				end(fmt.Errorf("rank %d failed with status %d: %s", rank, status, cause))
				runtime.Goexit()
			})
		})
	}
	finished := make(chan struct{})
	go func() {
		running.Wait()
		end(errSuccess)
		close(finished)
	}()
	deadline := time.AfterFunc(timeout, func() {
		end(fmt.Errorf("the job still runs after %v\n\n%s", timeout, rankStacks()))
	})
	defer deadline.Stop()

	<-ended.Done()
	err = context.Cause(ended)
	if errors.Is(err, errSuccess) {
		err = nil
	}
	for _, e := range engines {
		if err != nil {
			e.Fail(engine.ErrAborted)
		}
		defer e.Close()
	}
	// A rank that is stuck outside the runtime cannot be stopped.
	const patience = 2 * time.Second
	select {
	case <-finished:
	case <-time.After(patience):
	}
	return err
}

// rankStacks returns the stacks of the ranks' own goroutines, and of any others that wait in the runtime.
func rankStacks() string {
	all := make([]byte, 1<<20)
	stacks := strings.Split(string(all[:runtime.Stack(all, true)]), "\n\n")
	return strings.Join(slices.DeleteFunc(stacks, func(stack string) bool {
		return !strings.Contains(stack, "/job.run(") && !strings.Contains(stack, "(*Waiter)") && !strings.Contains(stack, ".await(")
	}), "\n\n")
}

var errSuccess = errors.New("all ranks returned")

func startEngines(ranks int, settings Settings, lost func(error)) ([]*engine.Engine, error) {
	if ranks < 1 || ranks > shm.MaxRanks {
		return nil, fmt.Errorf("a job has 1 to %d ranks, not %d", shm.MaxRanks, ranks)
	}
	places := slices.Repeat([]whereabouts{locate("localhost", 0, false)}, ranks)
	for rank := range places {
		places[rank].Quota = min(places[rank].Quota, float64(runtime.GOMAXPROCS(0)))
		if settings.IslandOf != nil {
			places[rank].Island = strconv.Itoa(settings.IslandOf(rank))
		}
	}
	c, err := takeCensus(places)
	if err != nil {
		return nil, err
	}
	space, members, segments := shm.NewHeapSpace(), make([]member, ranks), make([]*shm.Segment, ranks)
	for rank := range members {
		m := &members[rank]
		*m = member{rank: rank, census: &c, settings: &settings, space: space}
		if segments[rank], err = m.prepare(func() ([]netip.Addr, error) { return tcp.Loopback, nil }); err != nil {
			return nil, err
		}
		if err := m.join(segments[m.neighbours[0]]); err != nil {
			return nil, err
		}
	}
	lookUp := func(rank int) ([]netip.AddrPort, error) { return members[rank].listener.Addresses, nil }
	engines := make([]*engine.Engine, ranks)
	for rank := range members {
		engines[rank] = members[rank].start(true, lookUp, lost)
	}
	return engines, nil
}

// GoroutineSettings are the default settings with smaller rings, since each job on the Go heap
// has to clear its own.
func GoroutineSettings(ranks int) Settings {
	settings := DefaultSettings(ranks)
	settings.HostTimeout = time.Minute
	settings.Geometry = func(ranks int) shm.Geometry {
		g := shm.DefaultGeometry(ranks)
		g.Bulk = min(g.Bulk, 128<<10)
		g.Slots, g.FirstHeap = min(g.Slots, 128), 1<<20
		return g
	}
	return settings
}
