package tcp

import (
	"errors"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/gobench/gobench/runtime/internal/sys"
	"github.com/gobench/gobench/runtime/internal/wire"
)

// FuzzDecoder feeds a link any bytes in pieces of any size. It must deliver no more than it was
// given, aligned, in a buffer of bounded size, and end with a failure that names the cause.
func FuzzDecoder(f *testing.F) {
	frame := func(sizeWord uint64, payload int) []byte {
		bytes := make([]byte, headerSize+padded(payload))
		encodeHeader(bytes, wire.Header{Kind: 1}, sizeWord)
		return bytes
	}
	f.Add(append(append(frame(5, 5), frame(700|lentBit, 700)...), frame(3|lentBit, 3)...), uint8(7))
	f.Add(append(frame(1001|lentBit, 1001), frame(2000, 2000)...), uint8(200))
	f.Add(frame(1<<40, 0), uint8(1))
	f.Add(frame(lentBit, 0), uint8(50))
	f.Fuzz(func(t *testing.T, input []byte, pieceSize uint8) {
		fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
		if err != nil || unix.SetNonblock(fds[0], true) != nil {
			t.Fatal(err)
		}
		var failure error
		n := New(new(Listener), Config{Hosts: []string{"a", "b"}, MaxFrame: 256, Fail: func(err error) { failure = err }})
		n.arrived = []connection{{1, fds[0]}}
		n.fresh.Store(true)
		defer n.Close()
		l, delivered, scratch := &n.links[1], 0, make([]byte, 100)
		read := func() {
			for worked := true; worked; {
				n.Ready()
				got := l.Read(scratch)
				header, payload := l.Peek()
				if header != nil {
					l.Release()
					got += headerSize + len(payload)
				}
				if len(payload) > 0 && sys.Address(payload)%wordSize != 0 {
					t.Fatal("a payload is not aligned")
				}
				delivered, worked = delivered+got, got > 0
			}
		}
		for rest := input; len(rest) > 0 && failure == nil; read() {
			written, _ := unix.Write(fds[1], rest[:min(len(rest), int(pieceSize)+1)])
			rest = rest[max(written, 0):]
		}
		_ = unix.Close(fds[1])
		read()
		if delivered > len(input) || len(l.in) > 4*wire.LongestAppend {
			t.Errorf("%d bytes gave %d, in a buffer of %d", len(input), delivered, len(l.in))
		}
		if !errors.Is(failure, ErrClosed) && !errors.Is(failure, wire.ErrMalformed) {
			t.Errorf("the link ended with %v", failure)
		}
	})
}
