package shape

import "github.com/gobench/gobench/runtime/internal/kernel"

// movePieces moves the whole parts [from, to) of a list that has only contiguous ones.
func (w *walker) movePieces(n *node, base, from, to int) {
	offsets, starts := n.offsets[from:to], n.starts[from:to+1]
	data, other := w.data[base:], w.other
	if w.action == mirror {
		other = other[base:]
	} else {
		other = other[w.done:]
	}
	switch n.grain * w.elem {
	case 1:
		moveFixed[[1]byte](w.action, data, other, offsets, w.elem)
	case 2:
		moveFixed[[2]byte](w.action, data, other, offsets, w.elem)
	case 4:
		moveFixed[[4]byte](w.action, data, other, offsets, w.elem)
	case 8:
		moveFixed[[8]byte](w.action, data, other, offsets, w.elem)
	case 12:
		moveFixed[[12]byte](w.action, data, other, offsets, w.elem)
	case 16:
		moveFixed[[16]byte](w.action, data, other, offsets, w.elem)
	case 24:
		moveFixed[[24]byte](w.action, data, other, offsets, w.elem)
	case 32:
		moveFixed[[32]byte](w.action, data, other, offsets, w.elem)
	default:
		moveVaried(w.action, data, other, offsets, starts, w.elem)
	}
	w.done += (starts[len(offsets)] - starts[0]) * w.elem
}

// fixed are the piece lengths that move in registers, with no call.
type fixed interface {
	[1]byte | [2]byte | [4]byte | [8]byte | [12]byte | [16]byte | [24]byte | [32]byte
}

func moveFixed[P fixed](act action, data, other []byte, offsets []int, elem int) {
	var value P
	size := len(value)
	switch act {
	case pack:
		packed := kernel.Slice[P](other)[:len(offsets)]
		for i, offset := range offsets {
			value = P(data[offset*elem:][:size])
			packed[i] = value
		}
	case unpack:
		packed := kernel.Slice[P](other)[:len(offsets)]
		for i, offset := range offsets {
			value = packed[i]
			kernel.Slice[P](data[offset*elem:][:size])[0] = value
		}
	case mirror:
		for _, offset := range offsets {
			value = P(data[offset*elem:][:size])
			kernel.Slice[P](other[offset*elem:][:size])[0] = value
		}
	}
}

func moveVaried(act action, data, other []byte, offsets, starts []int, elem int) {
	packed := 0
	for i, offset := range offsets {
		offset *= elem
		length := (starts[i+1] - starts[i]) * elem
		if act == mirror {
			packed = offset
		}
		dst, src := other[packed:packed+length], data[offset:offset+length]
		if act == unpack {
			dst, src = src, dst
		}
		kernel.Copy(dst, src)
		packed += length
	}
}
