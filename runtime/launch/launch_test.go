package launch_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gobench/gobench/runtime/launch"
)

const (
	// promptly is how soon a failed job must be over.
	promptly = 2 * time.Second
	// deadline ends a test that hangs.
	deadline = 30 * time.Second
)

func shell(ranks int, script string) launch.Job {
	return launch.Job{Ranks: ranks, Command: []string{"sh", "-c", script}}
}

func testContext(t *testing.T) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(t.Context(), deadline)
	t.Cleanup(cancel)
	return ctx, cancel
}

// run returns a job's output, with standard error mixed in.
func run(t *testing.T, job launch.Job) (string, error) {
	var out strings.Builder
	job.Stdout, job.Stderr = &out, &out
	ctx, _ := testContext(t)
	err := launch.Run(ctx, job)
	return out.String(), err
}

// wantLines runs a job that must succeed and write these lines in any order.
func wantLines(t *testing.T, job launch.Job, want ...string) {
	t.Helper()
	out, err := run(t, job)
	got := strings.Split(strings.TrimSuffix(out, "\n"), "\n")
	slices.Sort(got)
	slices.Sort(want)
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %.200q, %v; want %.200q", got, err, want)
	}
}

func wantFailure(t *testing.T, err error, rank, status int, cause string) {
	t.Helper()
	failure, ok := errors.AsType[*launch.ExitError](err)
	if !ok || failure.Rank != rank || failure.ExitStatus() != status || !strings.Contains(failure.Error(), cause) {
		t.Errorf("got %#v; want rank %d, status %d and %q", err, rank, status, cause)
	}
}

// writerFunc lets a test act on output as it arrives.
type writerFunc func(text []byte) error

func (f writerFunc) Write(text []byte) (int, error) { return len(text), f(text) }

func TestPlainProgramsJustRun(t *testing.T) {
	job := shell(3, `echo "$PMI_RANK of $PMI_SIZE $WORD [$(cat)]"`)
	job.Env = []string{"WORD=word", "PMI_RANK=7"}
	job.Stdin = strings.NewReader("input")
	wantLines(t, job, "0 of 3 word [input]", "1 of 3 word []", "2 of 3 word []")
}

func TestInputThatNeverEnds(t *testing.T) {
	input, feed := io.Pipe()
	defer func() { _ = feed.Close() }()
	job := shell(1, "echo done")
	job.Stdin = input
	wantLines(t, job, "done")
}

func TestLinesStayWhole(t *testing.T) {
	job := shell(3, `printf $PMI_RANK; sleep 0.05; head -c 200000 /dev/zero | tr '\0' $PMI_RANK; printf '\nhalf'; printf other >&2`)
	var want []string
	for rank := range 3 {
		want = append(want, strings.Repeat(fmt.Sprint(rank), 200001), "half", "other")
	}
	wantLines(t, job, want...)
}

func TestEndlessLineIsForwardedInPieces(t *testing.T) {
	const size = 20 << 20
	total, longest := 0, 0
	job := shell(8, fmt.Sprintf(`[ $PMI_RANK != 0 ] || head -c %d /dev/zero`, size))
	job.Stdout = writerFunc(func(text []byte) error {
		total, longest = total+len(text), max(longest, len(text))
		return nil
	})
	ctx, _ := testContext(t)
	if err := launch.Run(ctx, job); err != nil || total != size || longest > size/4 {
		t.Errorf("%d bytes in pieces of up to %d: %v", total, longest, err)
	}
}

func TestSlowReaderLosesNothing(t *testing.T) {
	t.Parallel()
	total := 0
	job := shell(1, `echo; head -c 15000 /dev/zero; sleep 60 &`)
	job.Stdout = writerFunc(func(text []byte) error {
		time.Sleep(400 * time.Millisecond)
		total += len(text)
		return nil
	})
	ctx, _ := testContext(t)
	if err := launch.Run(ctx, job); err != nil || total != 15001 {
		t.Errorf("got %d bytes: %v", total, err)
	}
}

func TestFailedWriteEndsTheJob(t *testing.T) {
	full := errors.New("disk full")
	job := shell(2, "echo; exec sleep 60")
	job.Stdout = writerFunc(func([]byte) error { return full })
	ctx, _ := testContext(t)
	if err := launch.Run(ctx, job); !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
}

func TestCancelWithStuckOutput(t *testing.T) {
	t.Parallel()
	ctx, cancel := testContext(t)
	job := shell(2, "exec yes")
	job.Stdout = writerFunc(func([]byte) error {
		cancel()
		<-t.Context().Done()
		return nil
	})
	result := make(chan error, 1)
	go func() { result <- launch.Run(ctx, job) }()
	<-ctx.Done()
	select {
	case err := <-result:
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	case <-time.After(promptly):
		t.Error("Run has not returned")
	}
}

func TestRefusals(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, mode := range map[string]os.FileMode{"text": 0o644, "garbage": 0o755} {
		if err := os.WriteFile(name, []byte("no program"), mode); err != nil {
			t.Fatal(err)
		}
	}
	for want, job := range map[string]launch.Job{
		"cannot start 0 ranks": shell(0, "echo"),
		"from 1 to 1024":       shell(launch.MaxRanks+1, "echo"),
		"no program":           {Ranks: 1},
		"unknown binding":      {Ranks: 1, Bind: 9},
		"negative":             {Ranks: 1, Command: []string{"true"}, StartTimeout: -1},
	} {
		if out, err := run(t, job); out != "" || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %q, %v; want %q", out, err, want)
		}
	}
	try := func(program string) error {
		_, err := run(t, launch.Job{Ranks: 2, Command: []string{program}})
		return err
	}
	wantFailure(t, try("./missing"), launch.NoRank, 127, "no such file")
	wantFailure(t, try("garbage"), launch.NoRank, 127, "write ./garbage")
	wantFailure(t, try("./text"), launch.NoRank, 126, "permission denied")
	wantFailure(t, try("./garbage"), 0, 126, "without a #! line")
}
