package pmi

import (
	"errors"
	"net"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// socketCreator returns the process that made a socket pair, or 0.
func socketCreator(fd int) int {
	peer, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return 0
	}
	return int(peer.Pid)
}

// sameUser reports whether the other end of a socket is this user's.
func sameUser(conn *net.UnixConn) (same bool) {
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { // a closed socket is nobody's
			peer, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
			same = err == nil && int(peer.Uid) == os.Geteuid()
		})
	}
	return same
}

// processSpace names the host and namespace in which this process's ID is
// valid, or is empty if they are unknown.
func processSpace() string {
	boot, errBoot := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, errNamespace := os.Readlink("/proc/self/ns/pid")
	if errBoot != nil || errNamespace != nil {
		return ""
	}
	return string(boot) + namespace
}

// awaitExit sleeps until a process has ended. It returns false if it cannot tell.
func awaitExit(pid int) bool {
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		// Many clusters run a kernel from before Linux 5.3, which has no pidfd.
		for !errors.Is(unix.Kill(pid, 0), unix.ESRCH) {
			time.Sleep(time.Second)
		}
		return true
	}
	_ = unix.SetNonblock(fd, true) // if this fails, so does the read below
	process := os.NewFile(uintptr(fd), "process")
	defer func() { _ = process.Close() }()
	conn, err := process.SyscallConn()
	return err == nil && conn.Read(func(uintptr) bool {
		ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
		return ready > 0
	}) == nil
}
