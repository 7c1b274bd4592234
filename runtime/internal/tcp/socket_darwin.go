package tcp

import (
	"time"

	"golang.org/x/sys/unix"
)

// limitSilence breaks a connection whose data goes unacknowledged for so long.
func limitSilence(fd int, timeout time.Duration) error {
	return unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_RXT_CONNDROPTIME, max(1, int(timeout.Seconds())))
}
