package tcp

import (
	"time"

	"golang.org/x/sys/unix"
)

// limitSilence breaks a connection whose data goes unacknowledged for so long.
func limitSilence(fd int, timeout time.Duration) error {
	return unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, int(timeout.Milliseconds()))
}
