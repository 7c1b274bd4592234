package sys

import (
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// Pipe wakes a rank that sleeps in poll, where a futex cannot reach it.
type Pipe struct {
	ID             FileID
	reader, writer *os.File
}

// writers holds the pipes that this process has made or has opened, by FileID.
var writers sync.Map

// NewPipe returns a pipe that the other processes of this user can poke.
func NewPipe() (*Pipe, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p := &Pipe{reader: reader, writer: writer}
	if p.ID, err = identify(writer); err != nil {
		p.Close()
		return nil, err
	}
	writers.Store(p.ID, writer)
	return p, nil
}

func identify(file *os.File) (FileID, error) {
	var stat unix.Stat_t
	fd := int(file.Fd())
	err := unix.Fstat(fd, &stat)
	return FileID{PID: int32(os.Getpid()), FD: int32(fd), Inode: stat.Ino}, err
}

// Poke ends a Poll on a pipe. If that fails, the sleeper's timeout does.
func Poke(id FileID) {
	writer, ok := writers.Load(id)
	if !ok {
		opened, err := OpenFile(id)
		if err != nil {
			return
		}
		writer, _ = writers.LoadOrStore(id, opened)
	}
	_, _ = writer.(*os.File).Write([]byte{0})
}

// Watch appends the pipe to the descriptors for a Poll, which it must head.
func (p *Pipe) Watch(fds []unix.PollFd) []unix.PollFd {
	return append(fds, unix.PollFd{Fd: int32(p.reader.Fd()), Events: unix.POLLIN})
}

// Poll sleeps until a descriptor is ready, and reports whether one was. It may return early.
func (p *Pipe) Poll(fds []unix.PollFd, timeout time.Duration) bool {
	n, _ := unix.Poll(fds, int(timeout.Milliseconds()))
	if n > 0 && fds[0].Revents&unix.POLLIN != 0 {
		var pokes [16]byte
		_, _ = p.reader.Read(pokes[:]) // an unread poke only ends the next sleep early
	}
	return n > 0
}

// Close gives up the pipe.
func (p *Pipe) Close() {
	writers.Delete(p.ID)
	_, _ = p.reader.Close(), p.writer.Close() // they hold no data
}
