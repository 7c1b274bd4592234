// Package pmi speaks PMI-1, the protocol by which a launcher tells processes
// their ranks and lets them exchange addresses. The Client works under our own
// launcher, MPICH's and Intel's Hydra, and srun --mpi=pmi2; the Server is our
// launcher's side, and rank 0's under Open MPI's mpirun.
//
// Our launcher extends the protocol in two ways. Its reply to init carries
// launcher=gobench, and a client that has seen this adds the cause to an abort.
package pmi

import (
	"bufio"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strings"
)

const (
	maxCause    = 64 << 10     // bytes of an abort's cause
	maxLine     = 2 * maxCause // an abort is the longest message
	ownLauncher = "gobench"
)

// encoding makes any bytes a value that every server stores unchanged.
var encoding = base64.RawURLEncoding

// message holds the fields of one line by name; "cmd" is always among them.
type message map[string]string

// encode makes a line from a command and pairs of names and values, none of
// which may hold a space or a line break.
func encode(command string, fields ...string) []byte {
	line := []byte("cmd=" + command)
	for i := 0; i < len(fields); i += 2 {
		line = fmt.Appendf(line, " %s=%s", fields[i], fields[i+1])
	}
	return append(line, '\n')
}

// parse reads one line. It skips words without "=": servers put free text in
// their error replies.
func parse(line string) (message, error) {
	m := message{}
	for word := range strings.FieldsSeq(line) {
		if name, value, ok := strings.Cut(word, "="); ok {
			m[name] = value
		}
	}
	if m["cmd"] == "" {
		return nil, fmt.Errorf("not a PMI-1 message: %.80q", line)
	}
	return m, nil
}

// receive hands each message to handle until the connection ends, which is
// not an error, or until something is wrong with a message.
func receive(conn io.Reader, handle func(message) error) error {
	lines := bufio.NewScanner(conn)
	lines.Buffer(nil, maxLine)
	// A sender that is killed may leave half a line, which is no message.
	lines.Split(func(data []byte, _ bool) (int, []byte, error) { return bufio.ScanLines(data, false) })
	for lines.Scan() {
		m, err := parse(lines.Text())
		if err == nil {
			err = handle(m)
		}
		if err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("a PMI-1 message is longer than %d bytes", maxLine)
	}
	return nil
}

// failureStatus makes status one that a shell sees as a failure.
func failureStatus(status int) int {
	if status&0xff == 0 {
		return 1
	}
	return status & 0xff
}
