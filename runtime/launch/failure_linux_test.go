package launch_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gobench/gobench/runtime/launch"
	"github.com/gobench/gobench/runtime/mpi"
	"github.com/gobench/gobench/runtime/rma"
)

var failures = map[string]struct {
	fail   func(world *mpi.Comm) error
	status int
	cause  string
}{
	"exit 3": {func(*mpi.Comm) error { os.Exit(3); return nil }, 3, "exited with status 3"},
	"exit 0": {func(*mpi.Comm) error { os.Exit(0); return nil }, 1, "before mpi.Main had returned"},
	"error":  {func(*mpi.Comm) error { return errors.New("bad\ninput") }, 1, "bad\ninput"},
	"panic":  {func(*mpi.Comm) error { panic("broken") }, 2, "failure_linux_test.go"},
	"abort":  {func(world *mpi.Comm) error { world.Abort(42); return nil }, 42, "bort"},
	"killed": {func(*mpi.Comm) error { return unix.Kill(os.Getpid(), unix.SIGKILL) }, 137, "killed by SIGKILL"},
}

// failingProgram has rank 1 fail while the others wait for it: for a message,
// or for a lock that it holds.
func failingProgram(args []string) {
	mpi.Main(func(world *mpi.Comm) error {
		announce()
		wait := func() error { return blockForEver(world) }
		if args[1] == "locked" {
			win, err := rma.Allocate[int](world, 1)
			must(err)
			wait = func() error {
				_, err := win.Lock(0, rma.Exclusive)
				return err
			}
			if world.Rank() == 1 {
				must(wait())
			}
		}
		must(mpi.Barrier(world))
		if world.Rank() == 1 {
			return failures[args[0]].fail(world)
		}
		return wait()
	})
}

func TestOneRankFails(t *testing.T) {
	for name, failure := range failures {
		for _, holding := range []string{"free", "locked"} {
			t.Run(name+" "+holding, func(t *testing.T) {
				start := time.Now()
				out, err := run(t, program(3, "failing", name, holding))
				if took := time.Since(start); took > promptly {
					t.Errorf("took %v", took)
				}
				wantFailure(t, err, 1, failure.status, failure.cause)
				if strings.Count(out, "\n") != 3 {
					t.Errorf("the ranks printed a message of their own:\n%s", out)
				}
				wantGone(t, out)
			})
		}
	}
}

// lateProgram has rank 1 sleep, and then join the job or exit.
func lateProgram(args []string) {
	if os.Getenv("PMI_RANK") == "1" {
		delay, err := time.ParseDuration(args[0])
		must(err)
		time.Sleep(delay)
		if args[1] == "exit" {
			return
		}
	}
	mpi.Main(func(world *mpi.Comm) error { return mpi.Barrier(world) })
}

func TestRankExitsWithoutStartingTheRuntime(t *testing.T) {
	for _, delay := range []string{"0s", "200ms"} { // before and after the others start it
		_, err := run(t, program(3, "late", delay, "exit"))
		wantFailure(t, err, 1, 1, "exited without starting the runtime")
	}
}

func TestRankNeverStartsTheRuntime(t *testing.T) {
	t.Parallel()
	job := program(2, "late", "1h", "join")
	job.StartTimeout = 200 * time.Millisecond
	_, err := run(t, job)
	wantFailure(t, err, 1, 1, "did not start the runtime (mpi.Main) within 200ms")
}

func TestSlowRankIsNamedAndAwaited(t *testing.T) {
	t.Parallel()
	wantLines(t, program(2, "late", "2500ms", "join"), "gobench: waiting up to 30s for rank 1 to start the runtime")
}

func TestSecondProgramInOneLaunch(t *testing.T) {
	_, err := run(t, launch.Job{Ranks: 1, Command: append([]string{"sh", "-c", `"$@"; "$@"`, "sh"}, as("hello")...)})
	wantFailure(t, err, 0, 1, "a second time")
}

func TestFailureAfterTheRuntimeLetsOthersFinish(t *testing.T) {
	script := `"$@"; [ $PMI_RANK = 0 ] || exit 5; sleep 0.1; echo saved`
	out, err := run(t, launch.Job{Ranks: 2, Command: append([]string{"sh", "-c", script, "sh"}, as("hello")...)})
	wantFailure(t, err, 1, 5, "exited with status 5")
	if !strings.Contains(out, "saved") {
		t.Errorf("rank 0 was cut short: %q", out)
	}
}

func numberedLine(rank, i int) string {
	return fmt.Sprintf("rank %d line %d %s", rank, i, strings.Repeat("x", 100))
}

func linesProgram([]string) {
	mpi.Main(func(world *mpi.Comm) error {
		for i := range 1000 {
			line := numberedLine(world.Rank(), i)
			fmt.Print(line[:9])
			fmt.Println(line[9:])
		}
		fmt.Print("half")
		must(mpi.Barrier(world))
		if world.Rank() == 1 {
			world.Abort(42)
		}
		return blockForEver(world)
	})
}

func TestOutputSurvivesAnAbort(t *testing.T) {
	out, err := run(t, program(2, "lines"))
	wantFailure(t, err, 1, 42, "")
	var next [2]int
	halves := 0
	for line := range strings.Lines(out) {
		switch line {
		case numberedLine(0, next[0]) + "\n":
			next[0]++
		case numberedLine(1, next[1]) + "\n":
			next[1]++
		case "half\n":
			halves++
		default:
			t.Fatalf("unexpected line %q", line)
		}
	}
	if next != [2]int{1000, 1000} || halves != 2 {
		t.Errorf("got %v lines and %d halves", next, halves)
	}
}

// parentProgram starts children, before and inside the runtime.
func parentProgram(args []string) {
	child := exec.Command(args[1], args[2:]...)
	child.Stdout, child.Stderr = os.Stdout, os.Stderr
	if args[0] == "before" {
		must(child.Run())
	}
	mpi.Main(func(*mpi.Comm) error {
		switch args[0] {
		case "inside":
			must(child.Run())
		case "background", "detached":
			child.SysProcAttr = &syscall.SysProcAttr{Setsid: args[0] == "detached"}
			must(child.Start())
			fmt.Println("pid", child.Process.Pid)
		}
		return nil
	})
}

func TestChildOfARankIsNoRank(t *testing.T) {
	const alone = "0 of 1, sum 0, launched false"
	for _, when := range []string{"before", "inside"} {
		wantLines(t, program(2, append([]string{"parent", when}, as("hello")...)...), alone, alone)
	}
	wantLines(t, program(1, "parent", "inside", "sh", "-c", "[ -S /proc/$$/fd/3 ] || echo closed"), "closed")
}

func TestChildHoldingTheOutput(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"background", "detached"} {
		start := time.Now()
		out, err := run(t, program(2, "parent", kind, "sleep", "60"))
		if took := time.Since(start); err != nil || took > promptly {
			t.Errorf("%s: %v after %v", kind, err, took)
		}
		if kind == "detached" {
			awaitState(t, announced(out), "SR")
			for _, pid := range announced(out) {
				must(unix.Kill(pid, unix.SIGKILL))
			}
		}
		wantGone(t, out)
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := testContext(t)
	out := ""
	job := program(3, "blocked", "stubborn")
	job.Stdout = writerFunc(func(text []byte) error {
		if out += string(text); len(announced(out)) == job.Ranks {
			cancel()
		}
		return nil
	})
	if err := launch.Run(ctx, job); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	wantGone(t, out)
}

func TestLauncherWithoutPMI(t *testing.T) {
	for variable, fix := range map[string]string{"OMPI_COMM_WORLD_SIZE=4": "gobench run", "SLURM_STEP_NUM_TASKS=4": "--mpi=pmi2"} {
		cmd := command(t, as("hello"))
		cmd.Env = append(os.Environ(), variable)
		if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), fix) || strings.Contains(string(out), "0 of 1") {
			t.Errorf("%s: got %q, %v", variable, out, err)
		}
	}
}

func TestStartedAlone(t *testing.T) {
	cmd := command(t, as("hello"))
	cmd.Env = append(os.Environ(), "SLURM_NTASKS=4", "SLURM_PROCID=0") // as in a batch script
	if out, err := cmd.CombinedOutput(); err != nil || string(out) != "0 of 1, sum 0, launched false\n" {
		t.Errorf("got %q, %v", out, err)
	}
}
