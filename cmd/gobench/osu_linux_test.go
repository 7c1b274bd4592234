package main

import (
	"strconv"
	"strings"
	"testing"

	"github.com/gobench/gobench/internal/testbed"
)

func TestOSUProgramAloneAndItsConversions(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.succeeds("ln -s gobench osu_latency && ./osu_latency -m 2 -x 10 -i 1000 -c H H > out.txt")
	lines := strings.Split(onlyFile(t, d.folder, "out.txt"), "\n")
	if len(lines) != 7 || !strings.HasPrefix(lines[1], "# gobench osu_latency") || !strings.HasPrefix(lines[5], "2 ") || !strings.HasSuffix(lines[5], " Pass") {
		t.Errorf("printed %q", lines)
	}
	d.succeeds("gobench convert out.txt | cut -d , -f 1,2 | uniq -c", "2 p2p,latency")
	d.succeeds("gobench convert out.txt --to json", `"bytes": 2`)
	d.succeeds("gobench convert --to benchstat out.txt", "/ranks=2/bytes=2\t1\t")
	d.succeeds("printf '4 0.' >> out.txt && gobench convert out.txt", "Warning: out.txt: line 7")
	d.fails("gobench convert out.txt --to xml", "choose from csv")
	d.fails("gobench osu_bw D D", "no device buffers")
}

func TestOSUIterationsAreALowerBound(t *testing.T) {
	t.Parallel()
	const asked = 3_000_000 // more than calibration would choose
	out, status := newDesk(t).run("gobench osu_barrier --np 1 -f -i " + strconv.Itoa(asked))
	cells := strings.Fields(out)
	if got, _ := strconv.Atoi(cells[len(cells)-1]); status != 0 || got < asked {
		t.Errorf("status %d and:\n%s", status, out)
	}
}

func TestOSUProgramUnderLaunchers(t *testing.T) {
	for program, flags := range map[string]string{
		"mpiexec.hydra":  " -launcher fork -localhost 127.0.0.1 -prepend-rank",
		"mpirun.openmpi": " --allow-run-as-root --oversubscribe --mca oob_tcp_if_include lo --tag-output",
	} {
		t.Run(program, func(t *testing.T) {
			testbed.Require(t, program)
			t.Parallel()
			d, launcher := newDesk(t), "TMPDIR=$PWD "+program+flags+" -n 3 "
			d.succeeds("ln -s gobench osu_bcast && "+launcher+"./osu_bcast -m 1 > out.txt && gobench convert out.txt --to json", `"ranks": 3`, `"launches": 1`)
			d.succeeds("! "+launcher+"./osu_bcast -d cuda", "no device buffers")
		})
	}
}
