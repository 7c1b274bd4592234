package pmi

import (
	"strings"
	"testing"
	"time"
)

func environment(entries string) func(string) string {
	m, _ := parse("cmd=env " + entries)
	return func(name string) string { return m[name] }
}

func TestOrigin(t *testing.T) {
	const step = "SLURM_STEP_NUM_TASKS=4 PMI_SIZE=4 "
	claim := claimVariable + "=" + launchSignature(environment(step))
	for entries, want := range map[string]string{ // "" is one rank, alone
		"":                                   "",
		"SLURM_NTASKS=8 SLURM_PROCID=0":      "", // a batch script
		"SLURM_STEP_NUM_TASKS=1":             "",
		"OMPI_COMM_WORLD_SIZE=1 PMIX_RANK=0": "",
		"SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=0 SLURM_PTY_PORT=99": "",
		step + claim:                                              "", // a rank's child
		step + claim + " OMPI_COMM_WORLD_SIZE=2":                  "Open MPI's mpirun",
		"SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=0":                   "srun --mpi=pmi2",
		"SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=1 SLURM_PTY_PORT=99": "srun --mpi=pmi2",
		"OMPI_COMM_WORLD_SIZE=4 OMPI_COMM_WORLD_RANK=0":           "gobench run -n",
		"PMIX_RANK=3":                         "PMIx",
		"PMI_PORT=host:1234":                  "without -pmi-port",
		"PMI_FD=3 PMI_RANK=2 PMI_SIZE=2":      "do not describe a rank",
		"PMI_FD=x":                            "do not describe a rank",
		"PMI_FD=999999 PMI_RANK=0 PMI_SIZE=2": "leave that descriptor open",
	} {
		o := readOrigin(environment(entries))
		if want == "" && o != (origin{size: 1}) || want != "" && (!o.launched || o.err == nil || !strings.Contains(o.err.Error(), want)) {
			t.Errorf("%q: got %+v (%v), want %q", entries, o, o.err, want)
		}
	}
}

func TestStartTimeout(t *testing.T) {
	for text, want := range map[string]time.Duration{"": DefaultStartTimeout, "5m": 5 * time.Minute, "5": 0, "-1s": 0} {
		t.Setenv(timeoutVariable, text)
		if got, err := StartTimeout(); got != want || (err != nil) != (want == 0) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}
