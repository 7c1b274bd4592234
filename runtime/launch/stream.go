package launch

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// promptTime is how long a terminal waits for the rest of a line. It then
	// shows what there is, which may be a prompt or a progress bar.
	promptTime = 100 * time.Millisecond
	// A stream's reads grow from firstRead to fullRead while they come back full.
	firstRead = 2 << 10
	fullRead  = 64 << 10
	// pipeCapacity is the most that an unprivileged process can make a pipe hold.
	pipeCapacity = 1 << 20
)

// stream forwards one rank's standard output or error in whole lines.
type stream struct {
	pipe   *os.File
	to     *destination
	output *output

	held    []byte    // the start of a line
	due     time.Time // when a terminal is shown held; zero if it is empty
	stopped atomic.Bool
}

func (s *stream) copy() {
	defer s.flush()
	terminal := s.to.mode&fs.ModeCharDevice != 0
	for size := firstRead; ; {
		if terminal {
			_ = s.pipe.SetReadDeadline(s.due) // a closed pipe fails the read too
		}
		if s.stopped.Load() {
			s.drain()
			return
		}
		n, err := s.pipe.Read(s.room(size))
		s.accept(n)
		if n == size {
			size = min(2*size, fullRead)
		}
		switch {
		case err == nil:
		case !errors.Is(err, os.ErrDeadlineExceeded):
			return
		case !s.stopped.Load():
			s.flush()
		}
	}
}

// cutOff makes copy end with what the pipe holds now.
func (s *stream) cutOff() {
	s.stopped.Store(true)
	_ = s.pipe.SetReadDeadline(time.Now()) // a closed pipe needs no waking
}

// drain never waits for input, and ends even if a writer keeps up with it.
func (s *stream) drain() {
	for total := 0; total < pipeCapacity; {
		n := 0
		withDescriptor(s.pipe, func(fd int) { n, _ = unix.Read(fd, s.room(fullRead)) })
		if n <= 0 {
			return
		}
		s.accept(n)
		total += n
	}
}

// room returns space for size more bytes behind those held.
func (s *stream) room(size int) []byte {
	s.held = slices.Grow(s.held, size)
	return s.held[len(s.held):][:size]
}

// accept takes n bytes that were read into room, and writes the finished lines.
func (s *stream) accept(n int) {
	old := len(s.held)
	s.held = s.held[:old+n]
	if last := bytes.LastIndexByte(s.held[old:], '\n'); last >= 0 {
		s.write(old + last + 1)
	}
	if len(s.held) > s.output.maxLine {
		s.flush()
	}
	if len(s.held) > 0 && s.due.IsZero() {
		s.due = time.Now().Add(promptTime)
	}
}

func (s *stream) flush() {
	if len(s.held) > 0 {
		s.write(len(s.held))
	}
}

func (s *stream) write(n int) {
	s.output.write(s.to, s, s.held[:n])
	s.held = s.held[:copy(s.held, s.held[n:])]
	s.due = time.Time{}
}
