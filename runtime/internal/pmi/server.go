package pmi

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"
)

// Observer learns how ranks progress. A rank gets no reply until the call returns.
type Observer interface {
	// Started reports that a rank has started the runtime.
	Started(rank int)
	// Finished reports that a rank has left the runtime cleanly.
	Finished(rank int)
	// Failed reports that a rank has aborted or has broken the protocol.
	Failed(rank, status int, cause string)
}

// Server is the launcher's side of one job.
type Server struct {
	size     int
	observer Observer

	mu       sync.Mutex
	values   map[string]string
	waiting  []io.Writer // the ranks in the barrier
	finished []int
}

// NewServer returns a server for a job of size ranks.
func NewServer(size int, observer Observer) *Server {
	return &Server{size: size, observer: observer, values: map[string]string{}}
}

// Serve answers one rank until its connection ends or it breaks the protocol.
func (s *Server) Serve(rank int, conn io.ReadWriter) {
	session := session{Server: s, rank: rank, conn: conn}
	if err := receive(conn, session.handle); err != nil {
		s.observer.Failed(rank, 1, err.Error())
	}
}

type session struct {
	*Server
	rank    int
	conn    io.ReadWriter
	started bool
}

func (s *session) handle(m message) error {
	if !s.started && m["cmd"] != "init" {
		return fmt.Errorf("sent the PMI-1 command %.40q before init", m["cmd"])
	}
	switch m["cmd"] {
	case "init":
		return s.init(m["pmi_version"])
	case "get_my_kvsname":
		reply(s.conn, "my_kvsname", "rc", "0", "kvsname", "job")
	case "put":
		reply(s.conn, "put_result", s.put(m["key"], m["value"])...)
	case "get":
		reply(s.conn, "get_result", s.get(m["key"])...)
	case "barrier_in":
		s.enterBarrier()
	case "finalize":
		s.finalize()
	case "abort":
		status, _ := strconv.Atoi(m["exitcode"])
		cause, _ := encoding.DecodeString(m["cause"])
		s.observer.Failed(s.rank, failureStatus(status), cmp.Or(string(cause), "aborted"))
	default:
		return fmt.Errorf("sent the PMI-1 command %.40q, which gobench programs do not use; start programs of other MPI libraries with their own mpiexec", m["cmd"])
	}
	return nil
}

// reply ignores errors: they mean that the rank has ended, which the launcher
// learns from its exit.
func reply(conn io.Writer, command string, fields ...string) {
	_, _ = conn.Write(encode(command, fields...))
}

func (s *session) init(version string) error {
	if s.started {
		return errors.New("started the runtime a second time; each program needs a launch of its own")
	}
	if version != "1" {
		return fmt.Errorf("asked for PMI version %.10q, but the launcher speaks version 1", version)
	}
	s.started = true
	s.observer.Started(s.rank)
	reply(s.conn, "response_to_init", "pmi_version", "1", "pmi_subversion", "1", "rc", "0", "launcher", ownLauncher)
	return nil
}

func (s *Server) put(key, value string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, taken := s.values[key]; taken {
		return []string{"rc", "-1", "msg", "duplicate_key"}
	}
	s.values[key] = value
	return []string{"rc", "0"}
}

func (s *Server) get(key string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	value, found := s.values[key]
	if !found {
		return []string{"rc", "-1", "msg", "key_not_found"}
	}
	return []string{"rc", "0", "value", value}
}

func (s *session) enterBarrier() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting = append(s.waiting, s.conn)
	s.checkBarrier()
}

func (s *session) finalize() {
	s.mu.Lock()
	s.finished = append(s.finished, s.rank)
	s.checkBarrier()
	s.mu.Unlock()
	s.observer.Finished(s.rank)
	reply(s.conn, "finalize_ack", "rc", "0")
}

// checkBarrier opens a full barrier, and reports one that can never fill.
func (s *Server) checkBarrier() {
	switch {
	case len(s.waiting) == s.size:
		for _, conn := range s.waiting {
			reply(conn, "barrier_out", "rc", "0")
		}
		s.waiting = nil
	case len(s.waiting) > 0 && len(s.finished) > 0:
		s.observer.Failed(s.finished[0], 1, "left the runtime while other ranks wait for it")
	}
}
