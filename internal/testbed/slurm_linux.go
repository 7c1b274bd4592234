package testbed

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

const slurmConfig = `ClusterName=testbed
SlurmctldHost=HOST(127.0.0.1)
SlurmUser=root
AuthInfo=socket=FOLDER/munge.socket
StateSaveLocation=FOLDER
SlurmctldPidFile=FOLDER/controller.pid
SlurmdPidFile=FOLDER/%n.pid
SlurmdSpoolDir=FOLDER/%n
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MailProg=/bin/true
NodeName=node[0-1] NodeHostname=node[0-1] NodeAddr=127.0.0.1,127.0.0.1 Port=7001-7002 CPUs=4
PartitionName=main Nodes=ALL Default=YES
`

// Slurm is a scheduler with the nodes node0 and node1, of 4 CPUs each, in a
// network namespace that has only loopback. Each node has a process namespace
// of its own, so that it sees no more of the other's ranks than a real one does.
type Slurm struct {
	Prefix []string // makes the command after it see this Slurm

	t      testing.TB
	folder string
}

// NewSlurm starts a scheduler that lasts until the test ends.
func NewSlurm(t testing.TB) *Slurm {
	t.Helper()
	RequireRoot(t)
	Require(t, "munged", "slurmctld", "slurmd", "srun", "ip", "unshare", "nsenter")
	if out, err := execute("", "unshare", "--net", "--pid", "--fork", "--mount-proc", "true"); err != nil {
		Unavailable(t, "namespaces cannot be made: %v: %s", err, out)
	}
	s := &Slurm{t: t, folder: t.TempDir()}
	host, err := os.Hostname()
	s.check(err)
	host, _, _ = strings.Cut(host, ".")
	s.check(os.WriteFile(s.path("slurm.conf"), []byte(strings.NewReplacer("HOST", host, "FOLDER", s.folder).Replace(slurmConfig)), 0o600))
	s.check(os.WriteFile(s.path("munge.key"), []byte(rand.Text()+rand.Text()), 0o600))

	s.Prefix = []string{"unshare", "--net"}
	first := s.start("munged", "--foreground", "--force", "--socket", s.path("munge.socket"),
		"--key-file", s.path("munge.key"), "--pid-file", s.path("munge.pid"), "--seed-file", s.path("munge.seed"))
	s.await("test -S " + s.path("munge.socket"))
	s.Prefix = []string{"nsenter", "--net", "--target", fmt.Sprint(first), "env", "SLURM_CONF=" + s.path("slurm.conf")}
	// Slurm resolves no address on a host that has only 127.0.0.1.
	s.await("ip link set lo up && ip address add 127.0.0.2/8 dev lo")
	s.start("slurmctld", "-D")
	s.await("scontrol ping")
	s.start("slurmd", "-D", "-N", "node0")
	s.start("slurmd", "-D", "-N", "node1")
	s.await(`test "$(sinfo --noheader --states idle --format %D)" = 2`)
	return s
}

// start runs a daemon in a process namespace, which takes its children with it.
func (s *Slurm) start(daemon ...string) (pid int) {
	s.t.Helper()
	log, err := os.OpenFile(s.path("log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	s.check(err)
	args := slices.Concat(s.Prefix, []string{"unshare", "--pid", "--kill-child", "--mount-proc"}, daemon)
	cmd := exec.CommandContext(s.t.Context(), args[0], args[1:]...)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	s.check(cmd.Start())
	s.check(log.Close())
	s.t.Cleanup(func() { _ = cmd.Wait() }) // it is killed as the test ends
	return cmd.Process.Pid
}

// await repeats a shell command until it succeeds.
func (s *Slurm) await(script string) {
	s.t.Helper()
	for deadline := time.Now().Add(setUpLimit); ; time.Sleep(50 * time.Millisecond) {
		out, err := execute("", slices.Concat(s.Prefix, []string{"sh", "-c", script})...)
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			log, _ := os.ReadFile(s.path("log")) // only for the message
			s.t.Fatalf("starting Slurm: %s: %v\n%s\n%s", script, err, out, log)
		}
	}
}

func (s *Slurm) path(name string) string { return filepath.Join(s.folder, name) }

func (s *Slurm) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
