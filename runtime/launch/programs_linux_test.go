package launch_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gobench/gobench/runtime/launch"
	"github.com/gobench/gobench/runtime/mpi"
)

// programs are what the test binary can be instead of tests: "binary as NAME ARGUMENT...".
var programs = map[string]func(args []string){
	"launcher": launcherProgram,
	"harness":  harnessProgram,
	"hello":    helloProgram,
	"blocked":  blockedProgram,
	"busy":     busyProgram,
	"failing":  failingProgram,
	"late":     lateProgram,
	"lines":    linesProgram,
	"parent":   parentProgram,
	"cpus":     cpusProgram,
	"idle":     idleProgram,
	"huge":     hugeProgram,
}

var testBinary string

func TestMain(m *testing.M) {
	var err error
	testBinary, err = os.Executable()
	must(err)
	if len(os.Args) > 2 && os.Args[1] == "as" {
		programs[os.Args[2]](os.Args[3:])
		return
	}
	must(os.Setenv("GORACE", "atexit_sleep_ms=0")) // or each rank lingers for a second
	m.Run()
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func as(args ...string) []string { return append([]string{testBinary, "as"}, args...) }

func program(ranks int, args ...string) launch.Job {
	return launch.Job{Ranks: ranks, Command: as(args...)}
}

func command(t *testing.T, args []string) *exec.Cmd {
	ctx, _ := testContext(t)
	return exec.CommandContext(ctx, args[0], args[1:]...)
}

func attachedJob(command []string) launch.Job {
	job := launch.Job{Ranks: 2, Command: command, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	if cluster := os.Getenv(clusterVariable); cluster != "" {
		must(json.Unmarshal([]byte(cluster), &job.Cluster))
	}
	return job
}

// launcherProgram is "gobench run -n 2".
func launcherProgram(args []string) {
	err := launch.RunAttached(attachedJob(args))
	if failure, ok := errors.AsType[*launch.ExitError](err); ok {
		fmt.Fprintln(os.Stderr, failure)
		os.Exit(failure.Status)
	}
	must(err)
}

// harnessProgram handles Ctrl-C itself, and carries on afterwards.
func harnessProgram(args []string) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	err := launch.Run(ctx, attachedJob(args))
	fmt.Println("in control:", errors.Is(err, context.Cause(ctx)))
}

func helloProgram([]string) {
	mpi.Main(func(world *mpi.Comm) error {
		sum := []int{world.Rank()}
		err := mpi.Allreduce(world, sum, sum, mpi.Sum)
		fmt.Printf("%d of %d, sum %d, launched %v\n", world.Rank(), world.Size(), sum[0], launch.IsRank())
		return err
	})
}

// blockedProgram waits for a message that never comes.
func blockedProgram(args []string) {
	if len(args) > 0 && args[0] == "stubborn" {
		interrupts := make(chan os.Signal, 1)
		signal.Notify(interrupts, os.Interrupt)
		go func() {
			<-interrupts
			fmt.Println("not leaving")
		}()
	}
	mpi.Main(func(world *mpi.Comm) error {
		announce()
		return blockForEver(world)
	})
}

func blockForEver(world *mpi.Comm) error {
	_, err := mpi.Recv(world, []int{0}, mpi.AnySource, 0)
	return err
}

// announce tells the test which process to look for afterwards.
func announce() { fmt.Println("pid", os.Getpid()) }

func announced(output string) []int {
	var pids []int
	for _, match := range regexp.MustCompile(`pid (\d+)`).FindAllStringSubmatch(output, -1) {
		pid, _ := strconv.Atoi(match[1])
		pids = append(pids, pid)
	}
	return pids
}

// state returns a process's state as ps shows it; one that is gone is "Z" too.
func state(pid int) string {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return "Z"
	}
	return string(stat[strings.LastIndexByte(string(stat), ')')+2])
}

// awaitState wants all processes to reach one of the states promptly.
func awaitState(t *testing.T, pids []int, states string) {
	t.Helper()
	if len(pids) == 0 {
		t.Fatal("no process has announced itself")
	}
	limit := time.Now().Add(promptly)
	for _, pid := range pids {
		for !strings.Contains(states, state(pid)) {
			if time.Now().After(limit) {
				t.Errorf("process %d is in state %s, want %s", pid, state(pid), states)
				_ = unix.Kill(pid, unix.SIGKILL)
				break
			}
			time.Sleep(5 * time.Millisecond)
		}
	}
}

func wantGone(t *testing.T, output string) {
	t.Helper()
	awaitState(t, announced(output), "Z")
}
