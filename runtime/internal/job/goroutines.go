package job

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/shm"
	"github.com/gobench/gobench/runtime/machine"
)

// RunGoroutines runs a job inside this process, on the same engine and rings as a real one. It
// returns the first failure, or one with every goroutine's stack if the job outlasts timeout.
func RunGoroutines(ranks int, settings Settings, timeout time.Duration, body Body) error {
	engines, err := startEngines(ranks, settings)
	if err != nil {
		return err
	}
	ended, end := context.WithCancelCause(context.Background())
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
		stacks := make([]byte, 1<<20)
		end(fmt.Errorf("the job still runs after %v\n\n%s", timeout, stacks[:runtime.Stack(stacks, true)]))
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
		e.Close()
	}
	// A rank that is stuck outside the runtime cannot be stopped.
	const patience = 2 * time.Second
	select {
	case <-finished:
	case <-time.After(patience):
	}
	return err
}

var errSuccess = errors.New("all ranks returned")

func startEngines(ranks int, settings Settings) ([]*engine.Engine, error) {
	if ranks < 1 || ranks > shm.MaxRanks {
		return nil, fmt.Errorf("a job has 1 to %d ranks, not %d", shm.MaxRanks, ranks)
	}
	space := shm.NewHeapSpace()
	segment, err := shm.CreateHost(space, ranks, settings.Geometry)
	if err != nil {
		return nil, err
	}
	hosts := make([]*shm.Host, ranks)
	for rank := range hosts {
		if hosts[rank], err = join(space, segment, rank, ranks, settings); err != nil {
			return nil, err
		}
	}
	cores := min(machine.UsableCores(), float64(runtime.GOMAXPROCS(0)))
	engines := make([]*engine.Engine, ranks)
	for rank, host := range hosts {
		engines[rank] = engine.New(engine.Config{
			Rank: rank, Size: ranks, Host: host, Limits: settings.Limits, Crowding: crowding(ranks, cores), OneProcess: true,
		})
	}
	return engines, nil
}

// GoroutineSettings are the default settings with smaller rings, since each job on the Go heap
// has to clear its own.
func GoroutineSettings(ranks int) Settings {
	settings := DefaultSettings(ranks)
	g := &settings.Geometry
	g.Bulk = min(g.Bulk, 128<<10)
	g.CallBulk, g.Slots, g.FirstHeap = g.Bulk, min(g.Slots, 128), 1<<20
	return settings
}
