package launch_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gobench/gobench/internal/testbed"
	"github.com/gobench/gobench/runtime/launch"
	"github.com/gobench/gobench/runtime/mpi"
)

// clusterVariable gives launcherProgram its hosts.
const clusterVariable = "TEST_CLUSTER"

const sleeper = "echo pid $$; exec sleep 60"

func launchOn(t *testing.T, cluster launch.Cluster) {
	text, err := json.Marshal(cluster)
	must(err)
	t.Setenv(clusterVariable, string(text))
}

// onOneMachine keeps the traffic of fake hosts on loopback.
func onOneMachine(t *testing.T) launch.Cluster {
	cluster := fakeHosts(t, "")
	cluster.Interfaces = "lo"
	return cluster
}

// busyProgram keeps the network between its ranks busy.
func busyProgram([]string) {
	mpi.Main(func(world *mpi.Comm) error {
		data := make([]int, 1<<14)
		err := mpi.Allreduce(world, data, data, mpi.Sum)
		fmt.Println("pid", os.Getpid(), "over", world.Transport())
		for err == nil {
			err = mpi.Allreduce(world, data, data, mpi.Sum)
		}
		return err
	})
}

func wantHello(t *testing.T, cluster launch.Cluster, ranks int) {
	t.Helper()
	var want []string
	for rank := range ranks {
		want = append(want, fmt.Sprintf("%d of %d, sum %d, launched true", rank, ranks, ranks*(ranks-1)/2))
	}
	wantLines(t, on(cluster, program(ranks, "hello")), want...)
}

func TestJobAcrossFakeHosts(t *testing.T) {
	wantHello(t, onOneMachine(t), 4)
	for _, name := range []string{"abort", "killed", "exit 0"} {
		out, err := run(t, on(onOneMachine(t), program(2, "failing", name, "free")))
		wantFailure(t, err, 1, failures[name].status, "rank 1 on b: ")
		wantGone(t, out)
	}
}

func TestThisHostNeedsNoLogin(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("GOBENCH_HOST_TMPDIR", temp)
	job := on(launch.Cluster{Map: launch.HostMap{"localhost"}}, shell(1, `ls "$GOBENCH_HOST_TMPDIR"/*`))
	wantLines(t, job, "gobench")
	wantEmpty(t, temp)
}

func TestAgentDiesOrFreezes(t *testing.T) {
	t.Parallel()
	for script, cause := range map[string]string{
		"kill -KILL $PPID": "agent there has ended",
		"kill -STOP $PPID; sleep 2.2; kill -CONT $PPID": "stopped answering",
	} {
		job := on(fakeHosts(t, ""), shell(2, "echo pid $$; [ $PMI_RANK = 0 ] || { sleep 0.1; "+script+"; }; exec sleep 60"))
		job.HostTimeout = shortTimeout
		out, err := run(t, job)
		wantHostFailure(t, err, "b", cause)
		wantGone(t, out)
	}
}

func TestRemoteJobFollowsTheLauncher(t *testing.T) {
	cluster := fakeHosts(t, "")
	cluster.HostTimeout = shortTimeout
	launchOn(t, cluster)

	s := onPipe(t, "sh", "-c", sleeper)
	s.expect(2, "\n")
	must(s.cmd.Process.Signal(unix.SIGTSTP))
	time.Sleep(cluster.HostTimeout)
	awaitState(t, announced(s.seen), "T")
	must(s.cmd.Process.Signal(unix.SIGCONT))
	awaitState(t, announced(s.seen), "S")
	must(s.cmd.Process.Signal(unix.SIGTERM))
	s.wantEnd(143)

	s = onPipe(t, "sh", "-c", sleeper)
	s.expect(2, "\n")
	must(s.cmd.Process.Kill())
	s.wantEnd(137)
}

func TestTemporaryFolderWithoutExec(t *testing.T) {
	testbed.RequireRoot(t)
	testbed.Require(t, "unshare", "mount")
	if out, err := command(t, []string{"unshare", "--mount", "true"}).CombinedOutput(); err != nil {
		testbed.Unavailable(t, "mount namespaces cannot be made: %s", out)
	}
	cluster := fakeHosts(t, `exec unshare --mount sh -c 'mount -t tmpfs -o noexec none "$TMPDIR" && eval "$0"' "$3"`)
	_, err := run(t, on(cluster, shell(1, "true")))
	wantHostFailure(t, err, "a", "noexec")
}

func TestThroughRealSSH(t *testing.T) {
	bed := testbed.NewCluster(t, 3)
	hosts, err := launch.ParseHosts(strings.Join(bed.Hosts, ","))
	must(err)
	cluster := launch.Cluster{Hosts: hosts, SSH: bed.SSH}

	t.Run("job", func(t *testing.T) {
		wantHello(t, cluster, 6)
		wantEmpty(t, bed.Temp)
	})
	t.Run("refused login", func(t *testing.T) {
		_, err := run(t, on(launch.Cluster{Map: launch.HostMap{"nobody@node0"}, SSH: bed.SSH}, shell(1, "true")))
		wantHostFailure(t, err, "nobody@node0", "Permission denied")
	})
	t.Run("killed launcher", func(t *testing.T) {
		launchOn(t, cluster)
		s := onPipe(t, "sh", "-c", sleeper)
		s.expect(2, "\n")
		must(s.cmd.Process.Kill())
		s.wantEnd(137)
		wantEmpty(t, bed.Temp)
	})
	t.Run("cut-off host", func(t *testing.T) {
		cluster.Hosts, cluster.HostTimeout = hosts[1:], shortTimeout
		launchOn(t, cluster)
		s := onPipe(t, as("busy")...)
		s.expect(2, "over tcp")
		bed.CutOff(2)
		cut := time.Now()
		s.expect(1, "node2")
		if took := time.Since(cut); took > shortTimeout+time.Second { // the second is for a busy machine
			t.Errorf("the error came after %v", took)
		}
		s.wantEnd(1)
		wantEmpty(t, bed.Temp)
	})
}

func TestRemoteJobOnATerminal(t *testing.T) {
	launchOn(t, fakeHosts(t, ""))
	s := onTerminal(t, "launcher", "sh", "-c",
		`trap "echo not leaving" INT; echo pid $$; [ $PMI_RANK = 1 ] || { printf "Name? "; read name; echo "hello $name"; }; while :; do sleep 1; done`)
	s.expect(2, "pid")
	s.expect(1, "Name? ")
	s.press("you\n")
	s.expect(1, "hello you")
	s.press(ctrlC)
	s.expect(2, "not leaving")
	s.press(ctrlC)
	s.wantEnd(130)
}
