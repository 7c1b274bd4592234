package mem

import (
	"errors"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/runtime/machine"
)

// team is a set of pinned threads, of which the caller's is number 0.
// The others spin between jobs, so that all start within a cache miss of each other.
type team struct {
	cpus   []int
	job    func(thread int) // nil dismisses the threads
	issued atomic.Int64
	_      [2 * lineBytes]byte // threads that finish do not disturb those that wait
	busy   atomic.Int64
}

// withTeam runs body as the first of n threads.
func withTeam(n int, body func(*team)) {
	t, allowed, order := &team{cpus: make([]int, n)}, machine.AllowedCPUs(), host().cpus
	for i := range t.cpus {
		t.cpus[i] = order[i%len(order)]
	}
	// One more than spin, for the rest of the process.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), n+1)))
	var helpers sync.WaitGroup
	for thread := 1; thread < n; thread++ {
		helpers.Go(func() { t.serve(thread) })
	}
	runtime.LockOSThread()
	defer func() {
		t.job = nil
		t.issued.Add(1)
		helpers.Wait()
		harness.Check(confine(allowed...))
		runtime.UnlockOSThread()
	}()
	t.try(func(thread int) error { return confine(t.cpus[thread]) })
	body(t)
}

func (t *team) serve(thread int) {
	runtime.LockOSThread() // never unlocked, so that the pinned thread ends with this goroutine
	for done := int64(0); ; done++ {
		for t.issued.Load() == done {
			continue
		}
		if t.job == nil {
			return
		}
		t.job(thread)
		t.busy.Add(-1)
	}
}

// run has every thread do the job, and waits for the last.
func (t *team) run(job func(thread int)) {
	t.job = job
	t.busy.Store(int64(len(t.cpus) - 1))
	t.issued.Add(1)
	job(0)
	for t.busy.Load() != 0 {
		continue
	}
}

// errorsOf is run for a job that can fail.
func (t *team) errorsOf(job func(thread int) error) error {
	errs := make([]error, len(t.cpus))
	t.run(func(thread int) { errs[thread] = job(thread) })
	return errors.Join(errs...)
}

// try is run for a job whose failure fails the benchmark.
func (t *team) try(job func(thread int) error) { harness.Check(t.errorsOf(job)) }

// measure times batches in which every thread does the same number of steps.
func (t *team) measure(b *harness.B, batch func(thread, steps int)) {
	var steps int
	job := func(thread int) { batch(thread, steps) }
	b.Measure(func() {
		for steps = range b.Batches() {
			t.run(job)
		}
	})
}

// untouched returns n elements on pages of their own that nobody has touched, so
// that they will lie near the thread that first does. The Go heap promises neither.
func untouched[T any](b *harness.B, n int) []T {
	var element T
	pages, err := unix.Mmap(-1, 0, n*int(unsafe.Sizeof(element)), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	harness.Check(os.NewSyscallError("mmap", err))
	b.Cleanup(func() error { return unix.Munmap(pages) })
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(pages))), n)
}

// touch places untouched memory near the calling thread.
func touch[T any](array []T) {
	if len(array) > 0 {
		populate(unsafe.Slice((*byte)(unsafe.Pointer(&array[0])), len(array)*int(unsafe.Sizeof(array[0]))))
	}
}
