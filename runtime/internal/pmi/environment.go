package pmi

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	socketVariable = "PMI_FD"
	rankVariable   = "PMI_RANK"
	sizeVariable   = "PMI_SIZE"
	// claimVariable repeats the launcher's variables as a rank found them, so
	// that its children know that these were not meant for them.
	claimVariable   = "GOBENCH_PARENT_RANK"
	timeoutVariable = "GOBENCH_START_TIMEOUT"
)

// DefaultStartTimeout is how long ranks wait for one that has not started the
// runtime, unless GOBENCH_START_TIMEOUT says otherwise.
const DefaultStartTimeout = 30 * time.Second

// StartTimeout returns how long ranks wait for one that is slow to start.
func StartTimeout() (time.Duration, error) {
	text := os.Getenv(timeoutVariable)
	if text == "" {
		return DefaultStartTimeout, nil
	}
	timeout, err := time.ParseDuration(text)
	if err != nil || timeout <= 0 {
		return 0, fmt.Errorf("%s=%s: want a positive time with a unit, such as 90s or 5m", timeoutVariable, text)
	}
	return timeout, nil
}

// Environment returns the variables that make a process a rank whose control
// socket is the descriptor fd.
func Environment(rank, size, fd int) []string {
	return []string{
		fmt.Sprintf("%s=%d", socketVariable, fd),
		fmt.Sprintf("%s=%d", rankVariable, rank),
		fmt.Sprintf("%s=%d", sizeVariable, size),
	}
}

// IsRank reports whether a launcher started this process as a rank, even if
// it is one that Connect refuses.
func IsRank() bool { return inherited.launched }

// Identity returns this process's rank and its job's size without connecting,
// or the error that Connect would give for its environment.
func Identity() (rank, size int, err error) { return inherited.rank, inherited.size, inherited.err }

// origin is how a process was started.
type origin struct {
	launched       bool
	fd, rank, size int
	meeting        *meeting // in place of fd, under Open MPI's mpirun
	err            error    // why a launched process cannot join its job
}

// inherited is settled before main runs, since a program may start children
// before it starts the runtime.
var inherited = claimOrigin()

func claimOrigin() origin {
	o := readOrigin(os.Getenv)
	if o.launched && o.err == nil {
		if o.meeting == nil {
			unix.CloseOnExec(o.fd)
		}
		o.err = errors.Join(os.Unsetenv(socketVariable), os.Setenv(claimVariable, launchSignature(os.Getenv)))
	}
	return o
}

func readOrigin(getenv func(string) string) origin {
	if getenv(socketVariable) == "" {
		if getenv(claimVariable) == launchSignature(getenv) {
			return origin{size: 1}
		}
		if o, ok := readMpirun(getenv); ok {
			return o
		}
		err := checkAlone(getenv)
		return origin{launched: err != nil, size: 1, err: err}
	}
	fd, errFD := strconv.Atoi(getenv(socketVariable))
	rank, errRank := strconv.Atoi(getenv(rankVariable))
	size, errSize := strconv.Atoi(getenv(sizeVariable))
	o := origin{launched: true, fd: fd, rank: rank, size: size}
	if errors.Join(errFD, errRank, errSize) != nil || rank < 0 || rank >= size {
		o.err = fmt.Errorf("PMI_FD=%q, PMI_RANK=%q and PMI_SIZE=%q do not describe a rank; unset PMI_FD to run alone",
			getenv(socketVariable), getenv(rankVariable), getenv(sizeVariable))
	} else if _, err := unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_TYPE); err != nil {
		o.err = fmt.Errorf("PMI_FD=%d is not the launcher's socket (%w): a wrapper around this program must leave that descriptor open", fd, err)
	}
	return o
}

// siblingSigns are the variables by which launchers show that they started
// several processes: a size of at least 2, or a rank of at least 1. None is
// set in a batch script, as SLURM_NTASKS is.
var siblingSigns = []struct {
	variable string
	least    int
	launcher string
	fix      string
}{
	{mpirunSize, 2, "Open MPI's mpirun", "MPICH's mpiexec"},
	{"MV2_COMM_WORLD_SIZE", 2, "MVAPICH's mpirun_rsh", "mpiexec.hydra"},
	{"JSM_NAMESPACE_SIZE", 2, "jsrun", "MPICH's mpiexec"},
	{"PALS_LOCAL_SIZE", 2, "Cray's mpiexec", "MPICH's mpiexec"},
	{"PALS_RANKID", 1, "Cray's mpiexec", "MPICH's mpiexec"},
	{"ALPS_APP_PE", 1, "aprun", "MPICH's mpiexec"},
	{"PMI_PORT", 0, "mpiexec -pmi-port", "mpiexec without -pmi-port"},
	{"SLURM_STEP_NUM_TASKS", 2, "srun", "srun --mpi=pmi2"},
	{sizeVariable, 2, "a launcher", "MPICH's mpiexec"},
	{"PMIX_RANK", 1, "a PMIx launcher", "MPICH's mpiexec"},
}

// checkAlone refuses to let each of several processes run as a job of its own.
func checkAlone(getenv func(string) string) error {
	// The shell that "srun -n 4 --pty bash" opens is task 0 of a step of four.
	interactive := getenv("SLURM_PTY_PORT") != "" && getenv("SLURM_PROCID") == "0"
	for _, sign := range siblingSigns {
		value := getenv(sign.variable)
		if n, _ := strconv.Atoi(value); value == "" || n < sign.least || interactive && sign.launcher == "srun" {
			continue
		}
		return fmt.Errorf("%s started this program (%s=%s) without a PMI-1 socket, so its processes cannot form a job: start it with \"gobench run -n N\" or with %s",
			sign.launcher, sign.variable, value, sign.fix)
	}
	return nil
}

func launchSignature(getenv func(string) string) string {
	values := make([]string, len(siblingSigns))
	for i, sign := range siblingSigns {
		values[i] = getenv(sign.variable)
	}
	return strings.Join(append(values, getenv(mpirunJob)), ",")
}
