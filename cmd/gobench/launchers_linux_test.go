package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gobench/gobench/internal/testbed"
	"github.com/gobench/gobench/results"
)

// smallRun is a run of two points.
const smallRun = "gobench --suite coll --bench allreduce --algo auto --sizes 8,64 --quick"

// desk is a folder in which shell commands find gobench and ./program.
type desk struct {
	t      *testing.T
	folder string
	prefix []string
}

func newDesk(t *testing.T, prefix ...string) desk {
	t.Helper()
	d := desk{t, t.TempDir(), prefix}
	self, err := os.Executable()
	for _, name := range []string{"gobench", programName} {
		if err == nil {
			err = os.Symlink(self, filepath.Join(d.folder, name))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func (d desk) run(script string) (output string, status int) {
	d.t.Helper()
	ctx, cancel := context.WithTimeout(d.t.Context(), 90*time.Second)
	defer cancel()
	args := slices.Concat(d.prefix, []string{"sh", "-c", script})
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.WaitDelay, cmd.SysProcAttr = d.folder, time.Second, &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.Env = append(os.Environ(), asCommand+"=1", "GORACE=atexit_sleep_ms=0", "GOBENCH_INTERFACES=lo", "PATH="+d.folder+":"+os.Getenv("PATH"))
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil || ctx.Err() != nil {
		d.t.Fatalf("%s did not end: %v\n%s", script, err, out)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

// succeeds runs a script that must print each of the texts exactly once.
func (d desk) succeeds(script string, once ...string) {
	d.t.Helper()
	out, status := d.run(script)
	if status != 0 || slices.ContainsFunc(once, func(text string) bool { return strings.Count(out, text) != 1 }) {
		d.t.Errorf("%s: want success and %q once; got status %d and:\n%s", script, once, status, out)
	}
}

func (d desk) fails(script, message string) {
	d.t.Helper()
	if out, status := d.run(script); status == 0 || !strings.Contains(out, message) {
		d.t.Errorf("%s: want failure and %q; got status %d and:\n%s", script, message, status, out)
	}
}

// saved checks that a run's folder has points, all from this transport and rank count.
func (d desk) saved(folder, transport, ranks string) {
	d.t.Helper()
	rows := rowsOf(d.t, onlyFile(d.t, d.folder, folder, results.ResultsFile))
	if len(rows) == 0 || slices.ContainsFunc(rows, func(row map[string]string) bool { return row["transport"] != transport || row["ranks"] != ranks }) {
		d.t.Errorf("%s: want points of %s ranks over %s, got %v", folder, ranks, transport, rows)
	}
}

// interrupted starts a long run under a launcher, and calls stop once it has saved a point.
func interrupted(launcher, folder, stop string) string {
	return launcher + " gobench --suite coll --budget 10m --out " + folder + " & until test -s " + folder + "/" + results.ResultsFile +
		" || ! kill -0 $!; do sleep 0.1; done; " + stop + "; wait $!"
}

func TestManyRanks(t *testing.T) {
	newDesk(t).succeeds("gobench run -n 256 ./program", "256 ranks over shm")
}

func TestUnderHydra(t *testing.T) {
	testbed.Require(t, "mpiexec.hydra")
	t.Parallel()
	const hydra = "mpiexec.hydra -launcher fork -localhost 127.0.0.1 "
	// Hydra does not tell a rank which host of the list it is on.
	const twoHosts = hydra + `-f hosts -ppn 2 -n 3 sh -c 'GOBENCH_HOST_NAME=host$((PMI_RANK / 2)) exec "$@"' sh `
	d := newDesk(t)
	d.succeeds(`printf '127.0.0.1\n127.0.0.2\n' > hosts`)
	d.succeeds(hydra+"-n 3 ./program", "3 ranks over shm")
	d.succeeds(hydra+"-n 3 -env GOBENCH_TRANSPORT tcp ./program", "3 ranks over tcp")
	d.succeeds(twoHosts+"./program", "3 ranks over mixed on host0 host0 host1.")
	d.fails(twoHosts+"./program kill 2", "")

	d.succeeds(twoHosts+smallRun+" --out mixed", "one launch of 3 ranks", "coll allreduce", "Saved in")
	d.saved("mixed", "mixed", "3")
	d.succeeds(hydra+"-n 2 "+smallRun+" --transport tcp --out tcp", "Saved in")
	d.saved("tcp", "tcp", "2")
	for flags, message := range map[string]string{
		"--np 2": "set the number of ranks to 3", "--launches 2": "there is one launch", "--bind none": "already placed",
		"--out tcp": "gobench: ", "--nonsense": "unknown flag",
	} {
		d.succeeds("! "+hydra+"-n 3 "+smallRun+" "+flags, message)
	}
	d.succeeds(hydra+"-n 3 gobench --help", "Usage:")
}

func TestUnderMpirun(t *testing.T) {
	testbed.Require(t, "mpirun.openmpi")
	t.Parallel()
	const mpirun = "mpirun.openmpi --allow-run-as-root --oversubscribe --mca oob_tcp_if_include lo "
	d := newDesk(t)
	// Each has its own folder, since two that start at once race to make the same one.
	d.succeeds("mkdir a b; TMPDIR=$PWD/a "+mpirun+"-n 2 ./program & TMPDIR=$PWD/b "+mpirun+"-n 3 ./program && wait $!", "2 ranks over shm", "3 ranks over shm")
	d.succeeds(mpirun+"-n 3 sh -c './program && GOBENCH_TRANSPORT=tcp ./program'", "3 ranks over shm", "3 ranks over tcp")
	d.succeeds(mpirun+"-n 3 "+smallRun+" --out run", "one launch of 3 ranks", "Saved in")
	d.saved("run", "shm", "3")
	d.succeeds(mpirun+"-n 3 ./program abort 0; echo status $?", "status 7", "gobench: rank")
	d.fails(mpirun+"-n 3 ./program quit 1", "rank 1 ended before")
	d.fails(mpirun+"-n 2 env OMPI_COMM_WORLD_LOCAL_SIZE=1 ./program", "must fit on one host")
}
