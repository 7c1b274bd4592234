package engine_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/expect"
	"github.com/gobench/gobench/runtime/internal/testjob"
	"github.com/gobench/gobench/runtime/internal/wire"
	"github.com/gobench/gobench/runtime/mpi"
	"github.com/gobench/gobench/runtime/rma"
)

// FuzzFrames has rank 1 send any frames to a rank with a window, a receive and a send under way.
// That rank may fail, but must not panic or hang, or write outside the memory that it offered.
// Each frame is five bytes (kind, tag, context, length, size of the payload) and its payload.
func FuzzFrames(f *testing.F) {
	frame := func(kind, tag, length byte, payload ...byte) []byte {
		return append([]byte{kind, tag, 0, length, byte(len(payload))}, payload...)
	}
	terms := append([]byte{1}, make([]byte, 31)...)
	note := func(kind, action, offset, size byte) []byte {
		return frame(13, 0, 0, slices.Concat(
			[]byte{0: offset, 16: size, 20: 1, 28: kind, 29: action, 39: 0}, make([]byte, size))...)
	}
	for kind := range byte(16) {
		f.Add(slices.Concat(frame(kind, 1, 200, terms...), frame(kind, 1, 5, terms...), frame(2, 0, 0, 1, 2, 3)))
		f.Add(slices.Concat(note(kind, 1, 8, 16), note(1, kind, 56, 16)))
	}
	f.Add(slices.Concat(frame(3, 1, 100, terms...), frame(6, 2, 0, terms...), frame(2, 0, 0, make([]byte, 99)...)))
	errThrough := errors.New("rank 0 has read all frames")
	f.Fuzz(func(t *testing.T, input []byte) {
		const size, guard = 64, 512
		memory := make([]byte, 3*guard+2*size)
		exposed, received := memory[guard:][:size], memory[2*guard+size:][:size]
		err := testjob.TCP.Try(2, func(world *mpi.Comm) error {
			if world.Rank() == 0 {
				mpi.Irecv(world, received, 1, 1)
				mpi.Issend(world, make([]byte, size), 1, 1)
				expect.Value(rma.Create(world, exposed))
				_, err := mpi.Recv[byte](world, nil, 1, mpi.MaxTag)
				return errors.Join(errThrough, err)
			}
			expect.Value(rma.Create[byte](world, nil))
			for e := (*comm.Comm)(world).State().Messages.Engine; len(input) >= 5; {
				end := min(len(input), 5+int(input[4]))
				header := wire.Header{
					Kind: wire.Kind(input[0]), Tag: int32(int8(input[1])), Context: uint64(input[2]), Length: int64(input[3]),
				}
				e.Inject(0, header, input[5:end])
				input = input[end:]
			}
			_, err := mpi.Sendrecv[byte](world, nil, 0, mpi.MaxTag, nil, 0, mpi.MaxTag)
			return err
		})
		if text := err.Error(); !strings.Contains(text, errThrough.Error()) && !strings.Contains(text, wire.ErrMalformed.Error()) &&
			!strings.Contains(text, engine.ErrRevoked.Error()) {
			t.Fatal(err)
		}
		clear(exposed)
		clear(received)
		if slices.Max(memory) != 0 {
			t.Fatal("a frame wrote outside its buffer")
		}
	})
}
