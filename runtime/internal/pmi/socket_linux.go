package pmi

import (
	"cmp"
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// Package net would link every program against the C library, and a program
// that is carried to other hosts is best static.

const socketFlags = unix.SOCK_NONBLOCK | unix.SOCK_CLOEXEC

func localSocket(address string, prepare func(int, unix.Sockaddr) error) (*os.File, error) {
	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|socketFlags, 0)
	if err != nil {
		return nil, err
	}
	if err := prepare(fd, &unix.SockaddrUnix{Name: address}); err != nil {
		return nil, errors.Join(err, unix.Close(fd))
	}
	return os.NewFile(uintptr(fd), "control socket"), nil
}

func dialLocal(address string) (*os.File, error) { return localSocket(address, unix.Connect) }

func listenLocal(address string) (*os.File, error) {
	return localSocket(address, func(fd int, at unix.Sockaddr) error {
		if err := unix.Bind(fd, at); err != nil {
			return err
		}
		return unix.Listen(fd, unix.SOMAXCONN)
	})
}

func acceptLocal(listener *os.File) (*os.File, error) {
	raw, err := listener.SyscallConn()
	if err != nil {
		return nil, err
	}
	var fd int
	closed := raw.Read(func(from uintptr) bool {
		fd, _, err = unix.Accept4(int(from), socketFlags)
		return !errors.Is(err, unix.EAGAIN)
	})
	if err = cmp.Or(closed, err); err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), "control socket"), nil
}

// sameUser reports whether the other end of a socket is this user's.
func sameUser(conn *os.File) (same bool) {
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { // a closed socket is nobody's
			peer, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
			same = err == nil && int(peer.Uid) == os.Geteuid()
		})
	}
	return same
}
