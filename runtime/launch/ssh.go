package launch

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	hostGreeting  = "gobench-host-is"
	agentGreeting = "gobench-agent-runs"
	// tempVariable names the folder that holds the binaries on each host.
	tempVariable = "GOBENCH_HOST_TMPDIR"

	// maxNoise is how much a login may print, and keptNoise how much of that an error shows.
	maxNoise  = 1 << 20
	keptNoise = 1 << 10
	// hangUpTime is how long ssh gets to exit once it is told to.
	hangUpTime = 300 * time.Millisecond
	// statusSSH is how ssh exits when it fails itself.
	statusSSH = 255
)

// loginCommand is all that a host's shell ever sees: whatever depends on the job
// follows on standard input. It is one line without "!" or "\", which csh and
// fish would not pass on to sh. That stays behind to remove the folder, however
// the agent ends.
const loginCommand = `exec sh -c '` +
	`echo; echo ` + hostGreeting + ` $(uname -sm); read -r size temp || exit; ` +
	`clean() { rm -rf "$folder"; }; folder=; trap clean EXIT; trap exit HUP INT PIPE TERM; ` +
	`cd "${temp:-${TMPDIR:-/tmp}}" && temp=$PWD && cd "$OLDPWD" && folder=$(mktemp -d "$temp/gobench.XXXXXXXX") && ` +
	`head -c "$size" >"$folder/gobench" && [ $(wc -c <"$folder/gobench") -eq "$size" ] && chmod 700 "$folder/gobench" && ` +
	`"$folder/gobench" ` + agentArgument + `; exit'`

// login is a running ssh.
type login struct {
	cmd      *exec.Cmd
	input    *os.File
	output   *os.File
	lines    *bufio.Reader // of output
	said     tail          // standard error, and the noise on standard output
	progress int           // how many greetings have come
}

// loginArguments puts the user's options first, because ssh keeps the first
// value that it gets.
func loginArguments(ssh []string, host string, timeout time.Duration) []string {
	if ssh == nil {
		if own, _ := os.Hostname(); strings.EqualFold(host, own) || strings.EqualFold(host, "localhost") {
			return []string{"sh", "-c", loginCommand}
		}
		ssh = []string{"ssh"}
	}
	return slices.Concat(ssh, []string{
		"-T", "-x", "-o", "BatchMode=yes", "-o", "ClearAllForwardings=yes",
		"-o", fmt.Sprintf("ConnectTimeout=%.0f", math.Ceil(timeout.Seconds())), "--", host, loginCommand,
	})
}

// startLogin must run on a locked thread. The end of ctx hangs up.
func startLogin(ctx context.Context, args []string) (*login, error) {
	var w wiring
	defer func() { closeAll(w.theirs) }()
	l := &login{cmd: exec.CommandContext(ctx, args[0], args[1:]...)}
	l.input, l.cmd.Stdin = w.connect(pipeToRank)
	l.output, l.cmd.Stdout = w.connect(os.Pipe)
	l.lines, l.cmd.Stderr = bufio.NewReader(l.output), &l.said
	// Without a terminal or a dialogue, not even a jump host's ssh can ask for a password.
	l.cmd.SysProcAttr, l.cmd.Env = loginAttributes(), append(os.Environ(), "SSH_ASKPASS_REQUIRE=never")
	l.cmd.Cancel, l.cmd.WaitDelay = func() error { return l.cmd.Process.Signal(unix.SIGTERM) }, hangUpTime
	if w.err == nil {
		w.err = l.cmd.Start()
	}
	if w.err != nil {
		closeAll(w.ours)
		return nil, fmt.Errorf("cannot be reached: %w", w.err)
	}
	context.AfterFunc(ctx, func() { closeAll(w.ours) })
	return l, nil
}

// startAgent copies this binary to the host, and returns when it runs there.
// Each step gets the whole of patience.
func (l *login) startAgent(binary *io.SectionReader, patience time.Duration) error {
	system, err := l.await(hostGreeting, patience)
	if err != nil {
		return err
	}
	if own := runtime.GOOS + "/" + runtime.GOARCH; platform(system) != own {
		return fmt.Errorf("is %s, and this binary is for %s: launch from a host of the same kind", platform(system), own)
	}
	input := patientWriter{l.input, patience}
	if _, err = fmt.Fprintln(input, binary.Size(), os.Getenv(tempVariable)); err == nil {
		_, err = io.Copy(input, binary)
	}
	if errors.Is(err, unix.EPIPE) {
		return io.EOF
	} else if err != nil {
		return fmt.Errorf("did not take the binary: %w", err)
	}
	if _, err := l.await(agentGreeting, patience); err != nil {
		return err
	}
	l.said.reset()
	return errors.Join(l.input.SetDeadline(time.Time{}), l.output.SetDeadline(time.Time{}))
}

// await passes over what login scripts print, and returns the rest of the greeting's line.
func (l *login) await(greeting string, patience time.Duration) (string, error) {
	_ = l.output.SetDeadline(time.Now().Add(patience)) // a closed pipe fails the read too
	for noise := 0; noise < maxNoise; {
		line, err := l.lines.ReadSlice('\n')
		if _, rest, found := strings.Cut(string(line), greeting); found && err == nil {
			l.progress++
			return rest, nil
		}
		noise += len(line)
		_, _ = l.said.Write(line)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return "", fmt.Errorf("did not finish the login within %v (the start timeout): its login scripts must not wait for input", patience)
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return "", io.EOF
		}
	}
	return "", errors.New("has a login shell that does not stop printing: keep its scripts quiet when there is no terminal")
}

// platform turns what "uname -sm" prints into Go's names.
func platform(uname string) string {
	return strings.NewReplacer("x86_64", "amd64", "aarch64", "arm64", " ", "/").Replace(strings.ToLower(strings.TrimSpace(uname)))
}

// explainExit says why ssh has ended by itself.
func (l *login) explainExit() error {
	status := l.cmd.ProcessState.ExitCode()
	switch {
	case l.progress == 0 && status == statusSSH:
		return errors.New("the login failed; ssh must reach it without asking for anything")
	case l.progress == 0:
		return fmt.Errorf("its login shell did not run the command (%v)", l.cmd.ProcessState)
	case l.progress == 1 && status == statusNotRunnable:
		return fmt.Errorf("cannot run programs in its temporary folder, which may be mounted noexec: name another in %s", tempVariable)
	case status == statusSSH:
		return errors.New("the connection was lost")
	case l.progress == 1:
		return fmt.Errorf("could not store or start the binary (%v); %s names another folder for it", l.cmd.ProcessState, tempVariable)
	}
	return fmt.Errorf("gobench's agent there has ended (%v)", l.cmd.ProcessState)
}

// patientWriter gives each write its own deadline.
type patientWriter struct {
	pipe     *os.File
	patience time.Duration
}

func (w patientWriter) Write(data []byte) (int, error) {
	_ = w.pipe.SetDeadline(time.Now().Add(w.patience)) // a closed pipe fails the write too
	return w.pipe.Write(data)
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, data...)
	t.text = t.text[max(0, len(t.text)-keptNoise):]
	return len(data), nil
}

func (t *tail) reset() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = nil
}

// indented returns each line that is not empty after a line break.
func (t *tail) indented() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var text strings.Builder
	for line := range strings.Lines(string(t.text)) {
		if line = strings.TrimSpace(line); line != "" {
			text.WriteString("\n  " + line)
		}
	}
	return text.String()
}
