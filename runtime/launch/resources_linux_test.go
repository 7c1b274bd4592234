package launch_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gobench/gobench/runtime/launch"
	"github.com/gobench/gobench/runtime/machine"
	"github.com/gobench/gobench/runtime/mpi"
	"github.com/gobench/gobench/runtime/rma"
)

func cpusProgram([]string) {
	mpi.Main(func(world *mpi.Comm) error {
		fmt.Println(world.Rank(), machine.AllowedCPUs(), runtime.NumCPU())
		for range 200 {
			must(mpi.Barrier(world))
		}
		return nil
	})
}

// wantPlacement checks that ranks run where Place says, within this thread's CPUs.
func wantPlacement(t *testing.T, ranks int, bind launch.Binding) {
	t.Helper()
	inherited := machine.AllowedCPUs()
	placement, err := launch.Place(ranks, bind)
	must(err)
	var want []string
	for rank, cpus := range placement.CPUs {
		want = append(want, fmt.Sprint(rank, cpus, len(cpus)))
		if slices.ContainsFunc(cpus, func(cpu int) bool { return !slices.Contains(inherited, cpu) }) {
			t.Errorf("%v leaves the CPUs %v", placement, inherited)
		}
	}
	job := program(ranks, "cpus")
	job.Bind = bind
	wantLines(t, job, want...)
	if now := machine.AllowedCPUs(); !slices.Equal(now, inherited) {
		t.Errorf("the caller had the CPUs %v, and now has %v", inherited, now)
	}
}

func TestBinding(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for bind := range launch.BindNone + 1 {
		wantPlacement(t, 2, bind)
	}
}

func TestMoreRanksThanCoresUnderTaskset(t *testing.T) {
	runtime.LockOSThread() // for good: the thread and its mask end with the test
	set := unix.NewCPUSet(slices.Max(machine.AllowedCPUs()) + 1)
	set.Set(slices.Max(machine.AllowedCPUs()))
	must(unix.SchedSetaffinityDynamic(0, set))
	for _, bind := range []launch.Binding{launch.BindAuto, launch.BindCore} {
		wantPlacement(t, 6, bind)
	}
}

func TestManyRanks(t *testing.T) {
	const ranks = 24
	var want []string
	for rank := range ranks {
		want = append(want, fmt.Sprintf("%d of %d, sum %d, launched true", rank, ranks, ranks*(ranks-1)/2))
	}
	wantLines(t, program(ranks, "hello"), want...)
}

func cpuTime() time.Duration {
	var usage unix.Rusage
	must(unix.Getrusage(unix.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// idleProgram fails if rank 1 costs much while it waits for rank 0.
func idleProgram([]string) {
	const pause = time.Second
	mpi.Main(func(world *mpi.Comm) error {
		must(mpi.Barrier(world))
		if world.Rank() == 0 {
			time.Sleep(pause)
			return mpi.Send(world, []int{1}, 1, 0)
		}
		before := cpuTime()
		_, err := mpi.Recv(world, []int{0}, 0, 0)
		if used := cpuTime() - before; used > pause/20 {
			return fmt.Errorf("used %v of CPU time while blocked for %v", used, pause)
		}
		if held := residentKiB(); held > 32<<10 && !raceDetector() {
			return fmt.Errorf("holds %d KiB", held)
		}
		return err
	})
}

func residentKiB() int {
	status, err := os.ReadFile("/proc/self/status")
	must(err)
	kib, err := strconv.Atoi(string(regexp.MustCompile(`VmRSS:\s*(\d+)`).FindSubmatch(status)[1]))
	must(err)
	return kib
}

func raceDetector() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func TestBlockedRankIsCheap(t *testing.T) {
	t.Parallel()
	for _, transport := range []string{"auto", "tcp"} {
		job := program(2, "idle")
		job.Transport = transport
		if out, err := run(t, job); err != nil {
			t.Error(transport, out, err)
		}
	}
}

// hugeProgram asks for too much on one rank, and then carries on.
func hugeProgram([]string) {
	mpi.Main(func(world *mpi.Comm) error {
		size := 1
		if world.Rank() == 1 {
			size = 4 * int(machine.Describe().Memory)
		}
		if _, err := rma.Allocate[byte](world, size); err == nil {
			return errors.New("got a window larger than memory")
		}
		fmt.Println("refused")
		win, err := rma.Allocate[byte](world, 1<<20)
		if err != nil {
			return err
		}
		return win.Free()
	})
}

func TestWindowLargerThanMemory(t *testing.T) {
	wantLines(t, program(3, "huge"), "refused", "refused", "refused")
}

// A job that uses no name can leave none behind, and does not depend on the
// size of /dev/shm.
func TestKilledJobLeavesNoFiles(t *testing.T) {
	folder := t.TempDir()
	t.Chdir(folder)
	for _, name := range []string{"TMPDIR", "HOME", "XDG_RUNTIME_DIR"} {
		t.Setenv(name, folder)
	}
	s := onPipe(t, as("blocked")...)
	s.expect(2, "\n")
	for _, pid := range announced(s.seen) {
		maps, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))
		must(err)
		shared := regexp.MustCompile(`(?m)^\S+ rw-s .*$`).FindAllString(string(maps), -1)
		if len(shared) == 0 || slices.ContainsFunc(shared, func(line string) bool { return !strings.Contains(line, "/memfd:") }) {
			t.Errorf("want shared memory without a name, got %q", shared)
		}
	}
	must(s.cmd.Process.Kill())
	s.wantEnd(137)
	if left, _ := filepath.Glob(filepath.Join(folder, "*")); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestRunLeaksNoDescriptors(t *testing.T) {
	open := func() int {
		entries, err := os.ReadDir("/proc/self/fd")
		must(err)
		return len(entries)
	}
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // the collector would close them
	wantLines(t, shell(1, "echo"), "")               // the poller opens its own on first use
	before := open()
	_, err := run(t, shell(4, "[ $PMI_RANK != 2 ]"))
	wantFailure(t, err, 2, 1, "exited with status 1")
	if after := open(); after > before {
		t.Errorf("%d descriptors were open, and now %d are", before, after)
	}
}
