package pmi

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// replyTimeout bounds a command that waits for no other rank. Slurm
	// ignores a command that it does not know.
	replyTimeout = time.Minute
	// abortTimeout is how long an aborting rank waits for the launcher to end it.
	abortTimeout = time.Second
	// launcherFirst is longer than Hydra and Slurm take to end a job.
	launcherFirst = 300 * time.Millisecond
)

var (
	errFinalized = errors.New("the connection to the launcher is closed")
	errNoReply   = errors.New("no reply from the launcher")
)

// Client is a rank's connection to its launcher. Its methods are safe to call
// from many goroutines; Abort does not wait for the others.
type Client struct {
	rank, size   int
	socket       io.ReadWriteCloser // nil for a process started alone
	launcherPID  int
	ownLauncher  bool
	store        string // the job's kvsname
	startTimeout time.Duration
	// launcherFirst lets a launcher that is already ending the job do so, without
	// a second message from each rank that has lost another.
	launcherFirst time.Duration
	underMpirun   bool   // the server is in rank 0, and cannot end the job
	awaitGuests   func() // set in the rank that holds the server

	mu      sync.Mutex        // one command at a time
	written map[string][]byte // this rank's own keys
	formed  bool              // the first barrier is over
	broken  error             // why no more commands can be sent
	replies chan message      // closed when the socket has ended

	hungUp    chan struct{} // closed after replies
	leaving   atomic.Bool   // the socket is expected to end
	unwatched atomic.Bool   // the neighbour is expected to end
	aborting  sync.Mutex    // locked for good by the first Abort
}

var connected atomic.Bool

// Connect joins the job that the environment describes. A process started
// alone is rank 0 of 1. From then until Finalize, the process exits by itself
// if the launcher goes away.
func Connect() (*Client, error) {
	if inherited.launched && inherited.err == nil && connected.Swap(true) {
		return nil, errors.New("a rank can start the runtime only once")
	}
	return connect(inherited)
}

func connect(o origin) (*Client, error) {
	if o.err != nil {
		return nil, o.err
	}
	c := &Client{rank: o.rank, size: o.size, written: map[string][]byte{}}
	if !o.launched {
		return c, nil
	}
	var err error
	if c.startTimeout, err = StartTimeout(); err != nil {
		return nil, err
	}
	if o.meeting != nil {
		err = c.meet(o.meeting)
	} else {
		err = c.inherit(o.fd)
	}
	if err != nil {
		return nil, err
	}
	c.replies, c.hungUp = make(chan message, 1), make(chan struct{})
	go c.listen()

	reply, err := c.call("response_to_init", replyTimeout, "init", "pmi_version", "1", "pmi_subversion", "1")
	if err != nil {
		return nil, err
	}
	c.ownLauncher = reply["launcher"] == ownLauncher && !c.underMpirun
	if reply, err = c.call("my_kvsname", replyTimeout, "get_my_kvsname"); err != nil {
		return nil, err
	}
	c.store = reply["kvsname"]
	return c, nil
}

func (c *Client) inherit(fd int) error {
	// Go's poller watches a non-blocking file, at the cost of no thread.
	if err := unix.SetNonblock(fd, true); err != nil {
		return fmt.Errorf("preparing the launcher's socket: %w", err)
	}
	c.launcherPID, c.launcherFirst = socketCreator(fd), launcherFirst
	c.socket = os.NewFile(uintptr(fd), "control socket")
	return nil
}

// Rank returns this process's rank in the job.
func (c *Client) Rank() int { return c.rank }

// Size returns the number of ranks in the job.
func (c *Client) Size() int { return c.size }

// LauncherPID returns the process that started this host's ranks, or 0 if it
// is unknown.
func (c *Client) LauncherPID() int { return c.launcherPID }

// listen passes on replies, and ends the process when the launcher has gone.
func (c *Client) listen() {
	err := receive(c.socket, func(m message) error {
		select {
		case c.replies <- m:
			return nil
		default:
			return fmt.Errorf("unexpected %s from the launcher", m["cmd"])
		}
	})
	if c.underMpirun && !c.leaving.Load() {
		time.Sleep(c.launcherFirst)
		err = cmp.Or(err, endedEarly(0))
	}
	close(c.replies)
	close(c.hungUp)
	if !c.leaving.Load() {
		// Standard error may be a full pipe that nobody reads any more.
		time.AfterFunc(abortTimeout, func() { os.Exit(1) })
		c.print(cmp.Or(err, errors.New("the launcher has gone")).Error())
		os.Exit(1)
	}
}

// call sends a command and returns its reply. A timeout of 0 waits for ever.
func (c *Client) call(want string, timeout time.Duration, command string, fields ...string) (message, error) {
	var reply message
	if c.broken == nil {
		reply, c.broken = c.exchange(encode(command, fields...), timeout)
	}
	switch {
	case c.broken != nil:
		return nil, fmt.Errorf("PMI %s: %w", command, c.broken)
	case reply["cmd"] != want:
		return nil, fmt.Errorf("PMI %s: the launcher answered %s", command, reply["cmd"])
	case cmp.Or(reply["rc"], "0") != "0": // Hydra 4.0 leaves rc out on success
		return nil, fmt.Errorf("PMI %s: the launcher refused: %s", command, cmp.Or(reply["msg"], "rc="+reply["rc"]))
	}
	return reply, nil
}

func (c *Client) exchange(line []byte, timeout time.Duration) (message, error) {
	if _, err := c.socket.Write(line); err != nil {
		return nil, err
	}
	var expired <-chan time.Time
	if timeout > 0 {
		expired = time.After(timeout)
	}
	select {
	case reply, open := <-c.replies:
		if !open {
			return nil, errFinalized
		}
		return reply, nil
	case <-expired:
		return nil, fmt.Errorf("%w within %v", errNoReply, timeout)
	}
}

// Barrier returns once every rank has called it. Values put before it can be
// got after it. Under another launcher than ours, its wait is limited.
func (c *Client) Barrier() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.socket == nil {
		return nil
	}
	if c.ownLauncher {
		return c.barrier(0)
	}
	if c.formed {
		// A rank on another host may die before anything watches it.
		return c.barrier(max(c.startTimeout, replyTimeout))
	}
	// Other launchers neither notice a rank that never starts the runtime
	// nor, in Slurm's case, end the job when one dies.
	if err := c.announceProcess(); err != nil {
		return err
	}
	if err := c.barrier(c.startTimeout); errors.Is(err, errNoReply) {
		return fmt.Errorf("some rank did not start the runtime within %v (%s sets a longer wait)", c.startTimeout, timeoutVariable)
	} else if err != nil {
		return err
	}
	c.formed = true
	return c.watchNeighbour()
}

func (c *Client) barrier(timeout time.Duration) error {
	_, err := c.call("barrier_out", timeout, "barrier_in")
	return err
}

// Finalize tells the launcher that this rank has finished cleanly. Every rank
// must call it, within a minute of the others, for which it may wait.
func (c *Client) Finalize() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.socket == nil {
		return nil
	}
	if c.formed {
		if err := c.releaseNeighbour(); err != nil {
			return err
		}
	}
	c.leaving.Store(true)
	_, err := c.call("finalize_ack", replyTimeout, "finalize")
	c.broken = errFinalized
	if err = errors.Join(err, c.socket.Close()); err == nil && c.awaitGuests != nil {
		c.awaitGuests()
	}
	return err
}

// Abort ends the job with a failure status and never returns. The user sees
// one message with this rank and the cause, which may have several lines.
func (c *Client) Abort(status int, cause string) {
	c.aborting.Lock()
	status = failureStatus(status)
	cause = strings.TrimSpace(cause[:min(len(cause), maxCause)])
	fields := []string{"exitcode", strconv.Itoa(status)}
	attached := c.socket != nil && !c.leaving.Swap(true) && !c.underMpirun
	if attached && c.ownLauncher {
		fields = append(fields, "cause", encoding.EncodeToString([]byte(cause)))
	} else {
		c.print(cause)
	}
	if attached {
		// Staying until the launcher acts lets it hear of this failure before
		// the exit, and before other ranks fail for lack of this one.
		if _, err := c.socket.Write(encode("abort", fields...)); err == nil {
			c.awaitHangUp()
		}
	}
	os.Exit(status)
}

func (c *Client) awaitHangUp() {
	var expired <-chan time.Time
	if !c.ownLauncher {
		expired = time.After(abortTimeout)
	}
	select {
	case <-c.hungUp:
	case <-expired:
	}
}

func (c *Client) print(cause string) {
	fmt.Fprintf(os.Stderr, "gobench: rank %d: %s\n", c.rank, cause)
}
