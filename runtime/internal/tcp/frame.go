package tcp

import (
	"encoding/binary"
	"fmt"

	"github.com/gobench/gobench/runtime/internal/sys"
	"github.com/gobench/gobench/runtime/internal/wire"
)

// A frame on the wire is four little-endian words and then its payload, padded to a whole word:
// the payload's size, with lentBit; the kind and the tag; the context; the length.
const (
	wordSize   = 8
	headerSize = 4 * wordSize
	// lentBit marks a payload that may have any size, and is not read into the link's buffer.
	lentBit = 1 << 63

	defaultFrame = 16 << 10
)

func padded(size int) int { return sys.RoundUp(size, wordSize) }

func encodeHeader(dst []byte, h wire.Header, sizeWord uint64) {
	binary.LittleEndian.PutUint64(dst, sizeWord)
	binary.LittleEndian.PutUint32(dst[8:], uint32(h.Kind))
	binary.LittleEndian.PutUint32(dst[12:], uint32(h.Tag))
	binary.LittleEndian.PutUint64(dst[16:], h.Context)
	binary.LittleEndian.PutUint64(dst[24:], uint64(h.Length))
}

func decodeHeader(src []byte) (h wire.Header, size int, lent bool, err error) {
	word := binary.LittleEndian.Uint64(src)
	size, lent = int(word&^lentBit), word&lentBit != 0
	if size > wire.LongestMessage || !lent && size > wire.LongestAppend || lent && size == 0 {
		return h, 0, false, fmt.Errorf("%w: a payload of %d bytes", wire.ErrMalformed, size)
	}
	return wire.Header{
		Kind:    wire.Kind(binary.LittleEndian.Uint32(src[8:])),
		Tag:     int32(binary.LittleEndian.Uint32(src[12:])),
		Context: binary.LittleEndian.Uint64(src[16:]),
		Length:  int64(binary.LittleEndian.Uint64(src[24:])),
	}, size, lent, nil
}
