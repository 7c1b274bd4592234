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
	first, end := starts[0], starts[len(offsets)]
	moved := moveEqual(w.action, data, other, offsets, n.grain*w.elem, w.elem) ||
		n.elements != nil && moveEqual(w.action, data, other, n.elements[first:end], w.elem, w.elem)
	if !moved {
		moveVaried(w.action, data, other, offsets, starts, w.elem)
	}
	w.done += (end - first) * w.elem
}

// moveEqual moves pieces of one length, if it has a loop for that length.
func moveEqual(act action, data, other []byte, offsets []int, length, elem int) bool {
	switch length {
	case 1:
		moveFixed[[1]byte](act, data, other, offsets, elem)
	case 2:
		moveFixed[[2]byte](act, data, other, offsets, elem)
	case 4:
		moveFixed[[4]byte](act, data, other, offsets, elem)
	case 8:
		moveFixed[[8]byte](act, data, other, offsets, elem)
	case 12:
		moveFixed[[12]byte](act, data, other, offsets, elem)
	case 16:
		moveFixed[[16]byte](act, data, other, offsets, elem)
	case 24:
		moveFixed[[24]byte](act, data, other, offsets, elem)
	case 32:
		moveFixed[[32]byte](act, data, other, offsets, elem)
	default:
		return false
	}
	return true
}

// fixed are the piece lengths that move in registers, with no call.
type fixed interface {
	[1]byte | [2]byte | [4]byte | [8]byte | [12]byte | [16]byte | [24]byte | [32]byte
}

func moveFixed[P fixed](act action, data, other []byte, offsets []int, elem int) {
	var value P // going through a local spares the compiler a check for overlap, and its call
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

// moveVaried has a loop for each action: a test inside one loop costs as much as a short copy.
func moveVaried(act action, data, other []byte, offsets, starts []int, elem int) {
	ends, previous := starts[1:][:len(offsets)], starts[0]
	switch act {
	case pack:
		packed := 0
		for i, offset := range offsets {
			packed += kernel.Copy(other[packed:], data[offset*elem:(offset+ends[i]-previous)*elem])
			previous = ends[i]
		}
	case unpack:
		packed := 0
		for i, offset := range offsets {
			packed += kernel.Copy(data[offset*elem:], other[packed:packed+(ends[i]-previous)*elem])
			previous = ends[i]
		}
	case mirror:
		for i, offset := range offsets {
			kernel.Copy(other[offset*elem:], data[offset*elem:(offset+ends[i]-previous)*elem])
			previous = ends[i]
		}
	}
}
