//go:build linux && !race

package tcp

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// The sockets never block, so these spare themselves the Go scheduler, and the file layer too.

func sendBytes(fd int, data []byte) (int, error) {
	return socketCall(unix.SYS_SENDTO, fd, data, unix.MSG_NOSIGNAL)
}

func receiveBytes(fd int, room []byte) (int, error) {
	return socketCall(unix.SYS_RECVFROM, fd, room, 0)
}

func socketCall(call uintptr, fd int, data []byte, flags uintptr) (int, error) {
	n, _, errno := unix.RawSyscall6(call, uintptr(fd), uintptr(unsafe.Pointer(&data[0])), uintptr(len(data)), flags, 0, 0)
	if errno != 0 {
		return -1, errno
	}
	return int(n), nil
}
