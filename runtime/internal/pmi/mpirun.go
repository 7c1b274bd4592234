package pmi

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime"
	"strconv"
	"sync"
	"time"
)

// Open MPI's mpirun offers no PMI-1, so rank 0 serves it, on a Unix socket in
// Linux's abstract namespace, which vanishes with its process. Each side checks
// the other's user, and a rank shows a ticket that only the job's environment gives.

const (
	mpirunRank      = "OMPI_COMM_WORLD_RANK"
	mpirunSize      = "OMPI_COMM_WORLD_SIZE"
	mpirunLocalSize = "OMPI_COMM_WORLD_LOCAL_SIZE"
	mpirunJob       = "PMIX_NAMESPACE"
	// mpirunFirst is longer than mpirun takes to end a job in which a rank has failed.
	mpirunFirst = 3 * time.Second
	redialTime  = 10 * time.Millisecond
)

// jobVariables are alike within a job and tell it from others. The second is random.
var jobVariables = []string{mpirunJob, "OMPI_MCA_orte_precondition_transports", "PMIX_SERVER_URI2", "PMIX_SERVER_TMPDIR"}

// meeting is where the ranks of one mpirun find each other.
type meeting struct {
	address string // anyone on the host can list it
	ticket  [sha256.Size]byte
}

// greeting opens a rank's connection.
type greeting struct {
	Ticket [sha256.Size]byte
	Rank   uint32
}

// readMpirun reports false unless mpirun started this process as one of several.
func readMpirun(getenv func(string) string) (origin, bool) {
	rank, errRank := strconv.Atoi(getenv(mpirunRank))
	size, errSize := strconv.Atoi(getenv(mpirunSize))
	local, errLocal := strconv.Atoi(getenv(mpirunLocalSize))
	if errors.Join(errRank, errSize, errLocal) != nil || size < 2 || rank < 0 || rank >= size || getenv(mpirunJob) == "" || runtime.GOOS != "linux" {
		return origin{}, false
	}
	o := origin{launched: true, rank: rank, size: size}
	if local != size {
		o.err = fmt.Errorf("under Open MPI's mpirun a job must fit on one host, and only %d of these %d ranks are on this one: "+
			"start it with \"gobench run --hosts A,B\", \"srun --mpi=pmi2\" or MPICH's mpiexec.hydra", local, size)
		return o, true
	}
	job := fmt.Append(nil, os.Geteuid())
	for _, variable := range jobVariables {
		job = fmt.Appendf(job, " %q", getenv(variable))
	}
	ticket := sha256.Sum256(job)
	o.meeting = &meeting{fmt.Sprintf("@gobench-%x", sha256.Sum256(ticket[:])), ticket}
	return o, true
}

// host serves the job. The function that it returns waits until every rank has hung up.
func (m *meeting) host(size int) (wait func(), err error) {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: m.address})
	if err != nil {
		return nil, fmt.Errorf("opening a socket for mpirun's other ranks: %w", err)
	}
	server := NewServer(size, unobserved{})
	var serving sync.WaitGroup
	serving.Add(size)
	var mu sync.Mutex
	present := map[uint32]bool{}
	admit := func(conn *net.UnixConn) (rank int, ok bool) {
		var g greeting
		if !sameUser(conn) || binary.Read(conn, binary.LittleEndian, &g) != nil {
			return 0, false
		}
		mu.Lock()
		defer mu.Unlock()
		if subtle.ConstantTimeCompare(g.Ticket[:], m.ticket[:]) != 1 || int64(g.Rank) >= int64(size) || present[g.Rank] {
			return 0, false
		}
		if present[g.Rank] = true; len(present) == size {
			_ = listener.Close() // nothing else closes it
		}
		return int(g.Rank), true
	}
	go func() {
		// If accepting fails, the ranks that are left out give up in time.
		for conn, err := listener.AcceptUnix(); err == nil; conn, err = listener.AcceptUnix() {
			go func() {
				defer func() { _ = conn.Close() }()
				if rank, ok := admit(conn); ok {
					server.Serve(rank, conn)
					serving.Done()
				}
			}()
		}
	}()
	return serving.Wait, nil
}

// join waits for rank 0's socket to appear, and connects to it.
func (m *meeting) join(rank int, timeout time.Duration) (net.Conn, error) {
	for deadline := time.Now().Add(timeout); ; time.Sleep(redialTime) {
		conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: m.address})
		switch {
		case err == nil && sameUser(conn):
			return conn, binary.Write(conn, binary.LittleEndian, greeting{m.ticket, uint32(rank)})
		case err == nil:
			return nil, errors.Join(errors.New("another user holds the socket of mpirun's rank 0"), conn.Close())
		case time.Now().After(deadline):
			return nil, fmt.Errorf("rank 0 did not start the runtime within %v (%s sets a longer wait): %w", timeout, timeoutVariable, err)
		}
	}
}

// unobserved leaves failures to mpirun, and to the ranks' watch on each other.
type unobserved struct{}

func (unobserved) Started(int)             {}
func (unobserved) Finished(int)            {}
func (unobserved) Failed(int, int, string) {}

// meet connects a rank of mpirun to rank 0's server.
func (c *Client) meet(m *meeting) (err error) {
	c.underMpirun, c.launcherFirst = true, mpirunFirst
	if parent := os.Getppid(); parent > 1 {
		c.launcherPID = parent
	}
	if c.rank == 0 {
		if c.awaitGuests, err = m.host(c.size); err != nil {
			return err
		}
	}
	c.socket, err = m.join(c.rank, c.startTimeout)
	return err
}
