package pmi

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// recorder is an Observer that keeps what it is told.
type recorder struct {
	mu     sync.Mutex
	events []string
}

func (r *recorder) add(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.events = append(r.events, fmt.Sprintf(format, args...))
}

func (r *recorder) Started(rank int)  { r.add("%d started", rank) }
func (r *recorder) Finished(rank int) { r.add("%d finished", rank) }
func (r *recorder) Failed(rank, status int, cause string) {
	r.add("%d failed %d: %s", rank, status, cause)
}

func (r *recorder) String() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Join(r.events, "; ")
}

// foreign makes our server as strict as Slurm's and as terse as Hydra's.
type foreign struct {
	io.ReadWriter
	t *testing.T
}

func (f foreign) Read(p []byte) (int, error) {
	n, err := f.ReadWriter.Read(p[:min(len(p), 1024)])
	if n == 0 {
		return n, err
	}
	line := string(p[:n])
	m, _ := parse(line)
	switch {
	case strings.Index(line, "\n") != n-1:
		f.t.Errorf("%q is not one whole command", line)
	case m["cmd"] == "init" && line != initLine,
		m["cmd"] == "put" && (len(m["key"]) > 63 || m["value"] == "" || len(m["value"]) > 512 || m["kvsname"] != "job"):
		f.t.Errorf("%q would be refused", line)
	}
	return n, err
}

func (f foreign) Write(p []byte) (int, error) {
	terse := strings.NewReplacer(" rc=0", "", " launcher=gobench", "", "pmi_subversion=1", "pmi_subversion=2")
	_, err := io.WriteString(f.ReadWriter, terse.Replace(string(p)))
	return len(p), err
}

// runClients runs body for the first few ranks of a job.
func runClients(t *testing.T, ranks, size int, isForeign bool, body func(*Client) error) *recorder {
	t.Helper()
	seen := new(recorder)
	server := NewServer(size, seen)
	results := make(chan error, ranks)
	for rank := range ranks {
		fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
		if err != nil {
			t.Fatal(err)
		}
		var conn io.ReadWriter = os.NewFile(uintptr(fds[0]), "server")
		if isForeign {
			conn = foreign{conn, t}
		}
		go server.Serve(rank, conn)
		go func() {
			c, err := connect(origin{launched: true, fd: fds[1], rank: rank, size: size})
			if err == nil {
				err = body(c)
			}
			results <- err
		}()
	}
	for range ranks {
		select {
		case err := <-results:
			if err != nil {
				t.Error(err)
			}
		case <-time.After(20 * time.Second):
			t.Fatalf("stuck after %s", seen)
		}
	}
	return seen
}

// exchangeValues passes values of every awkward length to the next rank.
func exchangeValues(c *Client) error {
	for _, n := range []int{0, 1, pieceBytes, pieceBytes + 1, 2 * pieceBytes, 5000} {
		key := func(rank int) string { return fmt.Sprintf("%0*d", maxKey, 10*n+rank) }
		value := func(rank int) []byte { return bytes.Repeat([]byte{' ', '\n', '=', 0xff, byte(rank)}, n)[:n] }
		if err := errors.Join(c.Put(key(c.Rank()), value(c.Rank())), c.Barrier()); err != nil {
			return err
		}
		next := (c.Rank() + 1) % c.Size()
		if got, err := c.Get(key(next)); err != nil || !bytes.Equal(got, value(next)) {
			return errors.Join(err, fmt.Errorf("%d bytes came back as %q", n, got))
		}
	}
	if _, err := c.Get("missing"); err == nil {
		return errors.New("got a key that nobody put")
	}
	return c.Finalize()
}

func TestExchange(t *testing.T) {
	for _, isForeign := range []bool{false, true} {
		seen := runClients(t, 3, 3, isForeign, exchangeValues).String()
		if strings.Count(seen, "started") != 3 || strings.Count(seen, "finished") != 3 || strings.Contains(seen, "failed") {
			t.Errorf("foreign %v: saw %s", isForeign, seen)
		}
	}
}

func TestAlone(t *testing.T) {
	c, err := connect(origin{size: 1})
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(exchangeValues(c), c.Put("once", nil)); err != nil {
		t.Error(err)
	}
	for _, key := range []string{"once", "", "PMI_x", "a b", "a=b", "é", strings.Repeat("k", maxKey+1)} {
		if c.Put(key, nil) == nil {
			t.Errorf("put the key %q", key)
		}
	}
	if c.Put("large", make([]byte, maxValue+1)) == nil {
		t.Error("put a value above the limit")
	}
}

func TestForeignLauncherMissesARank(t *testing.T) {
	t.Setenv(timeoutVariable, "20ms")
	runClients(t, 1, 2, true, func(c *Client) error {
		if err := c.Barrier(); err == nil || !strings.Contains(err.Error(), timeoutVariable) {
			return errors.Join(err, errors.New("want an error that names the setting"))
		}
		if c.Finalize() == nil {
			return errors.New("a command was sent while a reply was due")
		}
		return nil
	})
}

func TestBarrierThatCannotFill(t *testing.T) {
	seen := new(recorder)
	server := NewServer(2, seen)
	for rank, command := range []string{"cmd=barrier_in\n", "cmd=finalize\n"} {
		server.Serve(rank, struct {
			io.Reader
			io.Writer
		}{strings.NewReader(initLine + command), io.Discard})
	}
	if !strings.Contains(seen.String(), "1 failed 1: left the runtime") {
		t.Errorf("saw %s", seen)
	}
}
