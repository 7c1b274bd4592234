package testjob

import (
	"runtime"
	"testing"

	"github.com/gobench/gobench/runtime/internal/expect"
	"github.com/gobench/gobench/runtime/mpi"
)

// ExpectNoAllocations fails the test unless all ranks can run step many times without one
// allocation among them. Pools grow whenever timing gives a new high, so it takes the best of
// several rounds; a step that allocates does so in all of them. It is collective, and useless
// under the race detector, which empties pools at random.
func ExpectNoAllocations(t testing.TB, world *mpi.Comm, step func()) {
	t.Helper()
	const rounds, steps = 30, 20
	var before, after runtime.MemStats
	count := make([]uint64, 1)
	for range rounds {
		expect.OK(mpi.Barrier(world))
		runtime.ReadMemStats(&before)
		for range steps {
			step()
		}
		runtime.ReadMemStats(&after)
		count[0] = after.Mallocs - before.Mallocs
		if expect.OK(mpi.Allreduce(world, count, count, mpi.Max)); count[0] == 0 {
			return
		}
	}
	t.Errorf("%d steps made %d allocations", steps, count[0])
}
