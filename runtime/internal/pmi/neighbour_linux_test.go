package pmi

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// TestMain makes the binary a rank when a test starts it as one: rank 1 exits
// early, and rank 0 waits.
func TestMain(m *testing.M) {
	if !IsRank() {
		m.Run()
		return
	}
	c, err := Connect()
	if err == nil {
		err = c.Barrier()
	}
	if err != nil {
		panic(err)
	}
	if c.Rank() == 0 {
		time.Sleep(time.Minute)
	}
}

func TestSurvivorAbortsUnderAForeignLauncher(t *testing.T) {
	fd, err := unix.PidfdOpen(os.Getpid(), 0)
	if err != nil {
		t.Skip("this kernel cannot watch a process:", err)
	}
	_ = unix.Close(fd)

	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	seen := new(recorder)
	server := NewServer(2, seen)
	var ranks [2]*exec.Cmd
	var printed [2]strings.Builder
	for rank := range ranks {
		fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
		if err != nil {
			t.Fatal(err)
		}
		socket := os.NewFile(uintptr(fds[1]), "rank")
		cmd := exec.CommandContext(ctx, "/proc/self/exe")
		cmd.Env, cmd.ExtraFiles, cmd.Stderr = Environment(rank, 2, 3), []*os.File{socket}, &printed[rank]
		if err := errors.Join(cmd.Start(), socket.Close()); err != nil {
			t.Fatal(err)
		}
		go server.Serve(rank, foreign{os.NewFile(uintptr(fds[0]), "server"), t})
		ranks[rank] = cmd
	}
	if err := ranks[1].Wait(); err != nil {
		t.Error(err, printed[1].String())
	}
	err = ranks[0].Wait()
	if got := printed[0].String(); ranks[0].ProcessState.ExitCode() != 1 || got != "gobench: rank 0: rank 1 ended before the job was finished\n" {
		t.Errorf("rank 0 printed %q and ended with %v", got, err)
	}
	if !strings.Contains(seen.String(), "0 failed 1: aborted") {
		t.Errorf("the launcher saw %s", seen)
	}
}
