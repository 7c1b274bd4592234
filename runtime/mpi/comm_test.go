package mpi_test

import (
	"sync"
	"testing"

	"github.com/gobench/gobench/runtime/internal/expect"
	"github.com/gobench/gobench/runtime/internal/testjob"
	"github.com/gobench/gobench/runtime/mpi"
)

// membersIn returns the ranks that the members of g have in whole.
func membersIn(whole, g *mpi.Group) []int {
	ranks := make([]int, g.Size())
	for i := range ranks {
		ranks[i] = g.Translate(i, whole)
	}
	return ranks
}

func TestGroupOperations(t *testing.T) {
	testjob.Default.Run(t, 5, func(world *mpi.Comm) error {
		all := world.Group()
		a, b := expect.Value(all.Include(3, 1, 0)), expect.Value(all.Exclude(1, 2))
		expect.Same(membersIn(all, b), []int{0, 3, 4})
		expect.Same(membersIn(all, a.Union(b)), []int{3, 1, 0, 4})
		expect.Same(membersIn(all, a.Intersection(b)), []int{3, 0})
		expect.Same(membersIn(all, a.Difference(b)), []int{1})
		expect.Same(membersIn(b, a), []int{1, mpi.Undefined, 0})
		expect.Equal(a.Translate(3, all), mpi.Undefined)
		expect.Equal(a.Equal(expect.Value(all.Include(0, 1, 3))), false)
		expect.Equal(a.Equal(a.Union(a)) && all.Contains(a) && !a.Contains(b), true)
		expect.Is(expect.Err(all.Include(1, 2, 1)), mpi.ErrArgument)
		expect.Is(expect.Err(all.Exclude(5)), mpi.ErrArgument)
		return nil
	})
}

func TestSplitOrdersByKeyAndThenByRank(t *testing.T) {
	testjob.Tiny.Run(t, 6, func(world *mpi.Comm) error {
		colors, keys := []int{7, 0, 7, mpi.Undefined, 7, 0}, []int{1, 5, 1, 0, -1, 5}
		part := expect.Value(world.Split(colors[world.Rank()], keys[world.Rank()]))
		expect.Is(expect.Err(world.Split(-2*(world.Rank()/5), 0)), mpi.ErrArgument)
		expect.Equal(expect.Value(world.SplitHost()).Group().Equal(world.Group()), true)
		if world.Rank() == 3 {
			expect.Equal(part, nil)
			return nil
		}
		members := map[int][]int{7: {4, 0, 2}, 0: {1, 5}}[colors[world.Rank()]]
		expect.Same(membersIn(world.Group(), part.Group()), members)
		got, left := make([]int, 1), (part.Rank()+part.Size()-1)%part.Size()
		status := expect.Value(mpi.Sendrecv(part, got, mpi.AnySource, 0, []int{world.Rank()}, (part.Rank()+1)%part.Size(), 0))
		expect.Equal(status.Source, left)
		expect.Equal(got[0], members[left])
		return part.Free()
	})
}

func TestCreate(t *testing.T) {
	testjob.Default.Run(t, 3, func(world *mpi.Comm) error {
		pair := expect.Value(world.Create(expect.Value(world.Group().Include(2, 0))))
		if world.Rank() == 1 {
			expect.Equal(pair, nil)
			return nil
		}
		expect.Equal(pair.Rank(), 1-world.Rank()/2)
		expect.Is(expect.Err(pair.Create(world.Group())), mpi.ErrArgument)
		return nil
	})
}

func TestAReceiveOutlivesItsCommunicator(t *testing.T) {
	testjob.Each(t, 2, func(world *mpi.Comm) error {
		dup, got := expect.Value(world.Dup()), make([]byte, 5000)
		expect.Is(world.Free(), mpi.ErrArgument)
		if world.Rank() == 1 {
			expect.OK(mpi.Ssend(dup, got[:7], 0, 0))
			awaitSignal(world, 0)
			expect.OK(mpi.Send(world, noise(1, 10), 0, 0))
			return mpi.Send(dup, noise(2, len(got)), 0, 0)
		}
		probed := expect.Value(mpi.Mprobe[byte](dup, 1, 0))
		recv := mpi.Irecv(dup, got, mpi.AnySource, mpi.AnyTag)
		expect.OK(dup.Free())
		expect.Equal(expect.Value(probed.Recv(make([]byte, 10))).Count, 7)
		expect.Is(dup.Free(), mpi.ErrFreed)
		expect.Is(mpi.Send(dup, got, 1, 0), mpi.ErrFreed)
		signal(world, 1)
		expect.Value(recv.Wait())
		expect.Same(got, noise(2, len(got)))
		expect.Equal(expect.Value(mpi.Recv(world, got, 1, 0)).Count, 10)
		return nil
	})
}

func TestGoroutinesMakeCommunicatorsAtOnce(t *testing.T) {
	testjob.Default.Run(t, 3, func(world *mpi.Comm) error {
		var workers sync.WaitGroup
		for worker := range 4 {
			parent := expect.Value(world.Dup())
			workers.Go(func() {
				for round := range 20 {
					c, got := expect.Value(parent.Dup()), make([]int, 2)
					expect.Value(mpi.Sendrecv(c, got, mpi.AnySource, 0, []int{worker, round}, (c.Rank()+1)%3, 0))
					expect.Same(got, []int{worker, round})
				}
			})
		}
		workers.Wait()
		return nil
	})
}
