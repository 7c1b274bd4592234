package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gobench/gobench/internal/testbed"
	"github.com/gobench/gobench/results"
)

func TestUnderSlurm(t *testing.T) {
	t.Parallel()
	slurm := testbed.NewSlurm(t)
	for name, test := range map[string]func(desk){
		"srun": startedBySrun, "death": deathEndsTheJob, "cancel": cancellingKeepsPoints,
		"allocation": insideAnAllocation, "leaving": leavingEndsTheStep, "batch": documentedBatchScript,
	} {
		t.Run(name, func(t *testing.T) { test(newDesk(t, slurm.Prefix...)) })
	}
}

const srun = "srun --mpi=pmi2 "

func startedBySrun(d desk) {
	d.succeeds(srun+"-w node1 -n 3 ./program", "3 ranks over shm on node1 node1 node1.")
	d.succeeds(srun+"-N 2 -n 2 ./program", "2 ranks over tcp on node0 node1.")
	d.succeeds(srun+"-N 2 --ntasks-per-node 2 "+smallRun+" --out run", "one launch of 4 ranks", "coll allreduce", "Saved in")
	d.saved("run", "mixed", "4")
	d.succeeds(srun+"-N 2 -n 2 gobench osu_latency -m 1", "osu_latency: 2 ranks over tcp")
	d.fails("srun --mpi=none -n 2 "+smallRun, "srun --mpi=pmi2")
}

// The ranks alternate between the nodes, and rank 1 is alone on its own.
func deathEndsTheJob(d desk) {
	for _, death := range []string{"kill 0", "quit 1", "quit 2"} {
		d.fails(srun+"--wait 0 -m arbitrary -w node0,node1,node0 -n 3 ./program "+death, "gobench: rank")
	}
}

func cancellingKeepsPoints(d desk) {
	for _, signal := range []string{"TERM", "KILL"} {
		d.fails(interrupted(srun+"-J "+signal+" -N 2 -n 2", signal, "scancel --name "+signal+" --signal "+signal), "one launch")
		d.saved(signal, "tcp", "2")
		if run := onlyFile(d.t, d.folder, signal, results.RunFile); !strings.Contains(run, `"interrupted": true`) {
			d.t.Errorf("after SIG%s, the run is described as %s", signal, run)
		}
	}
}

func insideAnAllocation(d desk) {
	const salloc = "salloc --quiet -N 2 --ntasks-per-node 2 "
	for flags, want := range map[string]string{
		"":                  "4 ranks over mixed on node0 node0 node1 node1.",
		"-n 2":              "2 ranks over shm on node0 node0.",
		"-n 3 --map cyclic": "3 ranks over mixed on node0 node1 node0.",
		"--ppn 1":           "2 ranks over tcp on node0 node1.",
		"--ppn 3 -n 4":      "4 ranks over mixed on node0 node0 node0 node1.",
		"--transport tcp":   "4 ranks over tcp",
		"--local -n 5":      "5 ranks over shm",
	} {
		d.succeeds(salloc+"gobench run "+flags+" ./program", want)
	}
	d.succeeds(`printf 'gobench-placement 1\n0 node1\n1 node0\n2 node1\n' > placement; `+salloc+"gobench run --map placement ./program", "on node1 node0 node1.")
	d.fails(salloc+"gobench run -n 5 ./program", "do not fit")
	d.fails(salloc+"gobench run ./program abort 3", "gobench: rank 3")
	d.succeeds(salloc+smallRun+" --out run", "launch 2 of 2", "Saved in")
	d.saved("run", "mixed", "4")
}

// However gobench ends, its ranks must not go on until the allocation does.
func leavingEndsTheStep(d desk) {
	const running = `test -n "$(squeue --noheader --steps --jobs $SLURM_JOB_ID)"`
	for signal, status := range map[string]string{"TERM": "130", "KILL": "137"} {
		d.succeeds("salloc --quiet -n 2 sh -c 'gobench --suite coll --budget 10m & until "+running+" || ! kill -0 $!; do sleep 0.1; done; "+
			"sleep 1; kill -"+signal+" $!; wait $!; echo status $?; while "+running+"; do sleep 0.1; done'", "status "+status)
	}
}

func documentedBatchScript(d desk) {
	manual := onlyFile(d.t, "..", "..", "docs", "clusters.md")
	_, script, _ := strings.Cut(manual, "```sh\n#!/bin/sh\n#SBATCH")
	script, _, _ = strings.Cut(script, "```")
	if err := os.WriteFile(filepath.Join(d.folder, "job.sh"), []byte("#!/bin/sh\n#SBATCH"+script), 0o600); err != nil {
		d.t.Fatal(err)
	}
	// sbatch --wait looks only every few seconds.
	d.succeeds(`job=$(sbatch --parsable job.sh) && while test -n "$(squeue -h -j $job)"; do sleep 0.1; done; cat slurm-$job.out; scontrol show job $job`,
		"JobState=COMPLETED", "Saved in", "4 ranks over mixed on node0 node0 node1 node1.")
	d.saved("results/*", "mixed", "4")
}
