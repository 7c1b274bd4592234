//go:build !linux || race

package tcp

import "golang.org/x/sys/unix"

// Unlike raw calls, these show the race detector that a message orders its sender and its receiver.

func sendBytes(fd int, data []byte) (int, error) { return unix.Write(fd, data) }

func receiveBytes(fd int, room []byte) (int, error) { return unix.Read(fd, room) }
