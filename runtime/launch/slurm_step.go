package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// srunGrace is how long srun gets to end a cancelled step.
const srunGrace = 10 * time.Second

// srunBindings has no entry for BindAuto, which is left to the cluster's settings.
var srunBindings = map[Binding]string{BindCore: "cores", BindNUMA: "ldoms", BindNone: "none"}

// stepDefaults are variables that srun would set against the step's own layout, or its output.
var stepDefaults = []string{
	"SLURM_NNODES", "SLURM_JOB_NUM_NODES", "SLURM_NTASKS_PER_NODE", "SLURM_NTASKS_PER_SOCKET", "SLURM_NTASKS_PER_CORE",
	"SLURM_CPUS_PER_TASK", "SLURM_TRES_PER_TASK", "SLURM_HOSTFILE", "SLURM_LABELIO",
}

// step returns the srun command that runs a job in its allocation.
func step(ctx context.Context, job Job) (*exec.Cmd, error) {
	if err := cmp.Or(checkShape(job.Ranks, job.Bind), job.Check()); err != nil {
		return nil, err
	}
	hostOf, err := job.Place(job.Ranks)
	if err != nil {
		return nil, err
	}
	options, err := job.Slurm.layoutOptions(hostOf)
	if err != nil {
		return nil, err
	}
	if binding, ok := srunBindings[job.Bind]; ok {
		options = append(options, "--cpu-bind="+binding)
	}
	if _, err := findProgram(job.Command); err != nil {
		return nil, err
	}
	options = append(options, "--mpi=pmi2", "--kill-on-bad-exit=1", "--export=ALL", "--input=0", "--disable-status", "--")
	cmd := exec.CommandContext(ctx, "srun", append(options, job.Command...)...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(stepDefaults, name)
	})
	// An interactive shell may be a step that holds all the CPUs.
	cmd.Env = slices.Concat(cmd.Env, []string{"SLURM_OVERLAP=1"}, job.Env, job.Environment())
	if job.StartTimeout != 0 {
		cmd.Env = append(cmd.Env, "GOBENCH_START_TIMEOUT="+job.StartTimeout.String())
	}
	return cmd, cmd.Err
}

// runStep is Run in an allocation.
func runStep(ctx context.Context, job Job) error {
	cmd, err := step(ctx, job)
	if err != nil {
		return err
	}
	input, _ := job.Stdin.(*os.File)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = job.Stdin, job.Stdout, job.Stderr, processAttributes(input)
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(unix.SIGTERM) }, srunGrace
	// The kernel kills srun when the thread that started it ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err = cmd.Run()
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return &ExitError{Status: max(exit.ExitCode(), 1), Rank: NoRank, Cause: fmt.Sprintf("the job failed under srun (%v)", exit)}
	}
	return err
}

// becomeStep is RunAttached in an allocation: srun takes this process's place.
func becomeStep(job Job) error {
	cmd, err := step(context.Background(), job)
	if err != nil {
		return err
	}
	return fmt.Errorf("starting srun: %w", unix.Exec(cmd.Path, cmd.Args, cmd.Environ()))
}
