package tcp

import (
	"errors"
	"slices"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/gobench/gobench/runtime/internal/wire"
)

// link is the connection to one rank. It implements [wire.Stream].
type link struct {
	network  *Network
	rank     int
	fd       int // -1 until it is connected
	state    atomic.Int32
	broken   bool
	maxFrame int

	// What waits to be written is out[written:lentAt], then lent, then the rest of out.
	out             []byte
	written, lentAt int
	lent            []byte
	reserved        int
	listed          bool

	// What has been read and not released is in[start:end].
	in         []byte
	start, end int
	readable   bool
	header     wire.Header
	frameSize  int // of the frame that Peek returned
	rest       int // of a lent payload
	padding    int // to pass over before the next header
}

// framesBuffered is how many full frames wait to be written before Reserve refuses.
const framesBuffered = 8

func (l *link) MaxPayload() int { return l.maxFrame }

func (l *link) pending() int { return len(l.out) - l.written + len(l.lent) }

func (l *link) Reserve(size int) ([]byte, bool) {
	if most := framesBuffered * l.maxFrame; l.pending() >= most {
		if l.write(); l.pending() >= most {
			return nil, false
		}
	}
	return l.Append(size), true
}

func (l *link) Append(size int) []byte {
	if l.written > cap(l.out)/2 {
		l.out = l.out[:copy(l.out, l.out[l.written:])]
		l.lentAt -= l.written
		l.written = 0
	}
	l.out, l.reserved = slices.Grow(l.out, headerSize+padded(size)), size
	start := len(l.out) + headerSize
	return l.out[start : start+size : start+size]
}

func (l *link) Commit(header wire.Header) {
	at := len(l.out)
	l.out = l.out[:at+headerSize+padded(l.reserved)]
	encodeHeader(l.out[at:], header, uint64(l.reserved))
	clear(l.out[at+headerSize+l.reserved:])
	l.list()
}

func (l *link) Lend(header wire.Header, payload []byte) {
	l.lentAt, l.lent = len(l.out)+headerSize, payload
	l.out = append(l.out, make([]byte, headerSize+padded(len(payload))-len(payload))...)
	encodeHeader(l.out[l.lentAt-headerSize:], header, uint64(len(payload))|lentBit)
	l.list()
}

func (l *link) Returned() bool {
	if l.lent != nil {
		l.write()
	}
	return l.lent == nil
}

func (l *link) list() {
	if !l.listed {
		l.listed = true
		l.network.unsent = append(l.network.unsent, l)
		l.connect()
	}
}

// write gives the kernel what it will take, and reports whether that was anything.
func (l *link) write() bool {
	// The kernel copies all that fits in one call, and other work should get its turn.
	const longestWrite = 1 << 20
	if l.fd < 0 || l.broken || l.pending() == 0 {
		return false
	}
	var n int
	var err error
	if l.lent == nil {
		n, err = sendBytes(l.fd, l.out[l.written:])
	} else {
		parts := [][]byte{l.out[l.written:l.lentAt], l.lent, l.out[l.lentAt:]}
		if len(l.lent) > longestWrite {
			parts[1], parts[2] = l.lent[:longestWrite], nil
		}
		n, err = unix.Writev(l.fd, parts)
	}
	if err != nil {
		l.check(err)
		return false
	}
	if before := l.lentAt - l.written; l.lent != nil && n > before {
		ofLent := min(n-before, len(l.lent))
		if l.lent, n = l.lent[ofLent:], n-ofLent; len(l.lent) == 0 {
			l.lent = nil
		}
	}
	if l.written += n; l.pending() == 0 {
		l.out, l.written = l.out[:0], 0
	}
	return true
}

func (l *link) check(err error) {
	if !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EINTR) && !l.broken {
		l.broken = true
		l.network.fail(l.rank, err)
	}
}

// receive reads from the socket, if that may have anything.
func (l *link) receive(dst []byte) int {
	if !l.readable || l.broken {
		return 0
	}
	const longestRead = 1 << 20 // the call holds up the collector
	dst = dst[:min(len(dst), longestRead)]
	n, err := receiveBytes(l.fd, dst)
	l.readable = n == len(dst)
	if n == 0 {
		err = ErrClosed
	}
	if err != nil {
		l.check(err)
		return 0
	}
	return n
}

func (l *link) buffered() int { return l.end - l.start }

// fill tries to have size bytes in the buffer. It reads further only as far as is cheap to copy
// again, since what follows may belong in a program's own buffer.
func (l *link) fill(size int) bool {
	if l.buffered() >= size {
		return true
	}
	if !l.readable {
		return false
	}
	want := max(size, 2*l.maxFrame, l.frameSize+l.maxFrame)
	if lead := l.start % wordSize; l.start+want > len(l.in) || l.buffered() == 0 {
		kept := l.in[l.start:l.end]
		if lead+want > len(l.in) {
			l.in = make([]byte, 2*want)
		}
		l.start, l.end = lead, lead+copy(l.in[lead:], kept)
	}
	l.end += l.receive(l.in[l.end : l.start+want])
	return l.buffered() >= size
}

func (l *link) Peek() (*wire.Header, []byte) {
	if l.rest > 0 || l.broken || !l.fill(l.padding+headerSize) {
		return nil, nil
	}
	l.start, l.padding = l.start+l.padding, 0
	header, size, lent, err := decodeHeader(l.in[l.start:])
	if err != nil {
		l.check(err)
		return nil, nil
	}
	if l.header = header; lent {
		l.frameSize, l.rest, l.padding = headerSize, size, padded(size)-size
		return &l.header, nil
	}
	if l.frameSize = headerSize + padded(size); !l.fill(l.frameSize) {
		return nil, nil
	}
	return &l.header, l.in[l.start+headerSize:][:size:size]
}

func (l *link) Release() { l.start += l.frameSize }

func (l *link) Rest() int { return l.rest }

func (l *link) Read(dst []byte) int {
	dst = dst[:min(len(dst), l.rest)]
	n := copy(dst, l.in[l.start:l.end])
	if l.start += n; n < len(dst) {
		n += l.receive(dst[n:])
		// The buffer is empty. Keep the next header on a word, wherever the payload ends.
		l.start = -l.padding & (wordSize - 1)
		l.end = l.start
	}
	l.rest -= n
	return n
}
