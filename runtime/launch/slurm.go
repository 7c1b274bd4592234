package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Allocation is the nodes that Slurm has granted to this process's job.
type Allocation struct {
	// Nodes have a slot for each task that the job asked for or, if it asked
	// for no more than one, for each CPU.
	Nodes []Host

	cpusPerSlot string // empty for one
}

// FindAllocation returns the Slurm allocation of a batch script or an
// interactive shell. It returns nil elsewhere, and so within a task of srun.
func FindAllocation(ctx context.Context) (*Allocation, error) {
	nodes := os.Getenv("SLURM_JOB_NODELIST")
	inTask := os.Getenv("SLURM_STEP_NUM_TASKS") != "" && os.Getenv("SLURM_PTY_PORT") == ""
	if os.Getenv("SLURM_JOB_ID") == "" || nodes == "" || inTask || IsRank() {
		return nil, nil
	}
	names, err := exec.CommandContext(ctx, "scontrol", "show", "hostnames", nodes).Output()
	if err != nil {
		return nil, fmt.Errorf("listing the Slurm allocation's nodes with scontrol: %w", err)
	}
	return readAllocation(strings.Fields(string(names)), os.Getenv)
}

// nodeCount is an item of a list such as "8(x3),4".
var nodeCount = regexp.MustCompile(`^([1-9]\d{0,5})(?:\(x([1-9]\d{0,5})\))?$`)

func readAllocation(names []string, getenv func(string) string) (*Allocation, error) {
	a, variable := new(Allocation), "SLURM_JOB_CPUS_PER_NODE"
	if cmp.Or(getenv("SLURM_NTASKS"), getenv("SLURM_NTASKS_PER_NODE")) != "" && getenv("SLURM_TASKS_PER_NODE") != "1" {
		variable, a.cpusPerSlot = "SLURM_TASKS_PER_NODE", getenv("SLURM_CPUS_PER_TASK")
	}
	mismatch := fmt.Errorf("%s=%.80q does not describe the Slurm allocation's %d nodes", variable, getenv(variable), len(names))
	for item := range strings.SplitSeq(getenv(variable), ",") {
		parts := nodeCount.FindStringSubmatch(item)
		if parts == nil {
			return nil, mismatch
		}
		slots, _ := strconv.Atoi(parts[1]) // the pattern admits only numbers
		nodes, _ := strconv.Atoi(cmp.Or(parts[2], "1"))
		if len(a.Nodes)+nodes > len(names) {
			return nil, mismatch
		}
		for _, name := range names[len(a.Nodes):][:nodes] {
			a.Nodes = append(a.Nodes, Host{Name: name, Slots: slots})
		}
	}
	if len(a.Nodes) != len(names) {
		return nil, mismatch
	}
	return a, nil
}

// layoutOptions returns the options by which srun puts ranks on these hosts.
func (a *Allocation) layoutOptions(hostOf HostMap) ([]string, error) {
	options := []string{"--ntasks=" + strconv.Itoa(len(hostOf)), "--distribution=arbitrary", "--nodelist=" + strings.Join(hostOf, ",")}
	crowded := false
	for _, used := range hostOf.Hosts() {
		at := slices.IndexFunc(a.Nodes, func(node Host) bool { return node.Name == used.Name })
		if at < 0 {
			return nil, errors.New("the Slurm allocation has no node " + used.Name)
		}
		crowded = crowded || used.Slots > a.Nodes[at].Slots
	}
	if crowded {
		return append(options, "--overcommit", "--cpus-per-task=1"), nil
	}
	return append(options, "--cpus-per-task="+cmp.Or(a.cpusPerSlot, "1")), nil
}
