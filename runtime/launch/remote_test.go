package launch_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gobench/gobench/runtime/launch"
)

const shortTimeout = 2 * time.Second

// fakeHosts returns hosts a and b behind an ssh that stays on this machine.
// The shell code before runs at each login, with $host set.
func fakeHosts(t *testing.T, before string) launch.Cluster {
	temp := t.TempDir()
	t.Cleanup(func() { wantEmpty(t, temp) })
	script := `export TMPDIR=$0; while [ "$1" != -- ]; do shift; done; host=$2; ` + before + "\n" + `sh -c "$3"; exit`
	return launch.Cluster{Hosts: []launch.Host{{Name: "a"}, {Name: "b"}}, SSH: []string{"sh", "-c", script, temp}}
}

// wantEmpty wants a host's temporary folder to be cleared promptly.
func wantEmpty(t *testing.T, folder string) {
	t.Helper()
	for limit := time.Now().Add(promptly); ; time.Sleep(10 * time.Millisecond) {
		left, err := os.ReadDir(folder)
		if err == nil && len(left) == 0 {
			return
		}
		if time.Now().After(limit) {
			t.Errorf("left behind: %v, %v", left, err)
			return
		}
	}
}

func on(cluster launch.Cluster, job launch.Job) launch.Job {
	job.Cluster = cluster
	return job
}

func wantHostFailure(t *testing.T, err error, host, cause string) {
	t.Helper()
	wantFailure(t, err, launch.NoRank, 1, cause)
	if err == nil || !strings.HasPrefix(err.Error(), "host "+host+": ") {
		t.Errorf("%v does not name %s", err, host)
	}
}

func TestHostsGetTheirRanksAndSettings(t *testing.T) {
	t.Setenv("GOBENCH_WORD", "word")
	job := on(fakeHosts(t, "unset GOBENCH_WORD; cd /; printf 'Welcome\nto half a line'; echo warning >&2"),
		shell(3, `echo $PMI_RANK/$PMI_SIZE $GOBENCH_HOST_NAME $GOBENCH_WORD $GOBENCH_TRANSPORT $GOBENCH_INTERFACES $GOBENCH_HOST_TIMEOUT $(ls launch.go) $(wc -c)`))
	job.Cyclic, job.Transport, job.Interfaces, job.HostTimeout = true, "tcp", "lo", time.Minute
	job.Stdin = strings.NewReader(strings.Repeat("x", 3_000_000))
	const same = " word tcp lo 1m0s launch.go "
	wantLines(t, job, "0/3 a"+same+"3000000", "1/3 b"+same+"0", "2/3 a"+same+"0")
}

func TestProgramTravelsAndArgumentsStayText(t *testing.T) {
	path := filepath.Join(t.TempDir(), "my program; $(false)")
	if err := os.WriteFile(path, []byte("#!/bin/sh\ncase $0 in $TMPDIR/*) printf '%s\\n' \"$1\";; esac"), 0o755); err != nil {
		t.Fatal(err)
	}
	const argument = "-o '\"; $(echo x) `y` \\ * secret"
	cluster := fakeHosts(t, `case "$*" in *secret*) exit 9;; esac`)
	wantLines(t, launch.Job{Ranks: 2, Command: []string{path, argument}, Env: []string{"WORD=secret"}, Cluster: cluster}, argument, argument)
}

func TestBadHostsAreNamedAndNothingRuns(t *testing.T) {
	for before, cause := range map[string]string{
		"echo Permission denied >&2; exit 255":       "without asking for anything\n  Permission denied",
		"echo This account is not available; exit 1": "did not run the command (exit status 1)\n  This account",
		"echo gobench-host-is Linux s390x":           "is linux/s390x, and this binary is for",
		"exec yes Welcome":                           "does not stop printing",
		"TMPDIR=/missing":                            "could not store",
	} {
		out, err := run(t, on(fakeHosts(t, fmt.Sprintf("[ $host = a ] || { %s; }", before)), shell(2, "echo ran")))
		wantHostFailure(t, err, "b", cause)
		if out != "" {
			t.Errorf("%s: a rank wrote %q", before, out)
		}
	}
}

func TestLoginThatAsksForInput(t *testing.T) {
	job := on(fakeHosts(t, "printf 'Terminal type? '; read type"), shell(1, "true"))
	job.StartTimeout = 500 * time.Millisecond
	_, err := run(t, job)
	wantHostFailure(t, err, "a", "must not wait for input\n  Terminal type?")
}

func TestRemoteRefusals(t *testing.T) {
	for want, cluster := range map[string]launch.Cluster{
		"not a host":       {Map: launch.HostMap{"-oProxyCommand=false"}},
		"is for 2 ranks":   {Map: launch.HostMap{"a", "b"}},
		"at least 2s":      {HostTimeout: time.Millisecond},
		"command is empty": {SSH: []string{}},
		"a: cannot be":     {Map: launch.HostMap{"a"}, SSH: []string{"./missing"}},
	} {
		if _, err := run(t, on(cluster, shell(1, "true"))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	_, err := run(t, launch.Job{Ranks: 1, Command: []string{"no-such-program"}, Cluster: fakeHosts(t, "")})
	wantFailure(t, err, launch.NoRank, 127, "host a: cannot run")
}

func TestRemoteRankFails(t *testing.T) {
	out, err := run(t, on(fakeHosts(t, ""), shell(2, `[ $PMI_RANK = 1 ] || exec sleep 60; seq 100000; printf half; exit 42`)))
	wantFailure(t, err, 1, 42, "rank 1 on b: exited with status 42")
	if !strings.HasSuffix(out, "\n100000\nhalf\n") || strings.Count(out, "\n") != 100001 {
		t.Errorf("%d lines, ending in %q", strings.Count(out, "\n"), out[max(0, len(out)-30):])
	}
}

func TestSilentRanksAndSlowReadersAreNotDead(t *testing.T) {
	t.Parallel()
	job := on(fakeHosts(t, ""), shell(2, `[ $PMI_RANK = 0 ] || exec sleep 2.2; head -c 9000000 /dev/zero | tr '\0' '\n'`))
	job.HostTimeout = shortTimeout
	total := 0
	job.Stdout = writerFunc(func(text []byte) error {
		if total == 0 {
			time.Sleep(shortTimeout)
		}
		total += len(text)
		return nil
	})
	ctx, _ := testContext(t)
	if err := launch.Run(ctx, job); err != nil || total != 9000000 {
		t.Errorf("got %d bytes: %v", total, err)
	}
}

func TestRemoteCancelWithStuckOutput(t *testing.T) {
	t.Parallel()
	ctx, cancel := testContext(t)
	job := on(fakeHosts(t, ""), shell(2, "exec yes"))
	job.Stdout = writerFunc(func([]byte) error {
		time.AfterFunc(200*time.Millisecond, cancel)
		<-t.Context().Done()
		return nil
	})
	if err := launch.Run(ctx, job); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
