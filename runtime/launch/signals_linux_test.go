package launch_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// session is a launcher process whose output the test reads.
type session struct {
	t      *testing.T
	cmd    *exec.Cmd
	screen *os.File
	seen   string
}

func startSession(t *testing.T, screen, far *os.File, cmd *exec.Cmd) *session {
	t.Cleanup(func() { _ = screen.Close() })
	cmd.Stdout, cmd.Stderr = far, far
	must(errors.Join(cmd.Start(), far.Close(), screen.SetDeadline(time.Now().Add(deadline))))
	return &session{t: t, cmd: cmd, screen: screen}
}

func onPipe(t *testing.T, ranks ...string) *session {
	r, w, err := os.Pipe()
	must(err)
	return startSession(t, r, w, command(t, append(as("launcher"), ranks...)))
}

func onTerminal(t *testing.T, launcher string, ranks ...string) *session {
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		t.Skip("no terminals here:", err)
	}
	number, err := unix.IoctlGetUint32(fd, unix.TIOCGPTN)
	must(errors.Join(err, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0)))
	terminal, err := os.OpenFile(fmt.Sprintf("/dev/pts/%d", number), os.O_RDWR|unix.O_NOCTTY, 0)
	must(err)
	cmd := command(t, append(as(launcher), ranks...))
	cmd.Stdin = terminal
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	return startSession(t, os.NewFile(uintptr(fd), "screen"), terminal, cmd)
}

// expect reads until text has appeared count times.
func (s *session) expect(count int, text string) {
	s.t.Helper()
	buf := make([]byte, 4096)
	for strings.Count(s.seen, text) < count {
		n, err := s.screen.Read(buf)
		if s.seen += string(buf[:n]); err != nil {
			s.t.Fatalf("waiting for %q: %v after %q", text, err, s.seen)
		}
	}
}

func (s *session) press(keys string) {
	_, err := s.screen.WriteString(keys)
	must(err)
}

// wantEnd wants the launcher to exit promptly, and to leave no process behind.
func (s *session) wantEnd(status int) {
	s.t.Helper()
	start := time.Now()
	err := s.cmd.Wait()
	got := s.cmd.ProcessState.ExitCode()
	if state := s.cmd.ProcessState.Sys().(syscall.WaitStatus); state.Signaled() {
		got = 128 + int(state.Signal())
	}
	if took := time.Since(start); got != status || took > promptly {
		s.t.Errorf("ended after %v with %v, want status %d; output %q", took, err, status, s.seen)
	}
	wantGone(s.t, s.seen)
}

const ctrlC = "\x03"

func TestLauncherIsKilled(t *testing.T) {
	for name, ranks := range map[string][]string{
		"in the runtime":       as("blocked"),
		"outside the runtime":  {"sh", "-c", "echo pid $$; exec sleep 60"},
		"children of a script": {"sh", "-c", "sleep 60 & echo pid $!; wait"},
		// Only the end of the control socket can stop these.
		"in other sessions": append([]string{"sh", "-c", `setsid "$@"; exit`, "sh"}, as("blocked")...),
	} {
		t.Run(name, func(t *testing.T) {
			s := onPipe(t, ranks...)
			s.expect(2, "\n")
			must(s.cmd.Process.Kill())
			s.wantEnd(137)
		})
	}
}

func TestSignalsThatEndTheJob(t *testing.T) {
	for _, sig := range []syscall.Signal{unix.SIGTERM, unix.SIGINT} {
		s := onPipe(t, as("blocked")...)
		s.expect(2, "\n")
		must(s.cmd.Process.Signal(sig))
		s.wantEnd(128 + int(sig))
		s.expect(1, "the job was ended by "+unix.SignalName(sig))
	}
}

func TestCtrlCTwice(t *testing.T) {
	s := onTerminal(t, "launcher", as("blocked", "stubborn")...)
	s.expect(2, "\n")
	s.press(ctrlC)
	s.expect(2, "not leaving")
	s.press(ctrlC)
	s.wantEnd(130)
}

func TestCtrlCLeavesTheCallerInControl(t *testing.T) {
	s := onTerminal(t, "harness", as("blocked")...)
	s.expect(2, "\n")
	s.press(ctrlC)
	s.expect(1, "in control: true")
	s.wantEnd(0)
}

func TestPromptOnATerminal(t *testing.T) {
	s := onTerminal(t, "launcher", "sh", "-c", `[ $PMI_RANK = 0 ] || exit 0; printf "pid $$, name? "; read name; echo "hello $name"`)
	s.expect(1, "name? ")
	s.press("you\n")
	s.expect(1, "hello you")
	s.wantEnd(0)
}

func TestSuspendAndContinue(t *testing.T) {
	s := onTerminal(t, "launcher", as("blocked")...)
	s.expect(2, "\n")
	all := append(announced(s.seen), s.cmd.Process.Pid)
	s.press("\x1a")
	awaitState(t, all, "T")
	must(s.cmd.Process.Signal(unix.SIGCONT))
	awaitState(t, all, "SR")
	s.press(ctrlC)
	s.wantEnd(130)
}

func TestUserSignalIsPassedOn(t *testing.T) {
	s := onPipe(t, "sh", "-c", `trap 'echo told; exit 0' USR1; sleep 60 & echo pid $$; wait`)
	s.expect(2, "\n")
	must(s.cmd.Process.Signal(unix.SIGUSR1))
	s.expect(2, "told")
	s.wantEnd(0)
}

func TestOutputPipeCloses(t *testing.T) {
	t.Parallel()
	for _, ranks := range [][]string{{"sh", "-c", "while echo pid $$; do sleep 0.01; done"}, as("blocked")} {
		s := onPipe(t, ranks...)
		s.expect(2, "\n")
		must(s.screen.Close())
		s.wantEnd(141)
	}
}
