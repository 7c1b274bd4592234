package shape

import "github.com/gobench/gobench/runtime/internal/kernel"

// action is what a walk does with the pieces that it finds.
type action uint8

const (
	visit  action = iota // report them to yield
	pack                 // copy them from data to other, end to end
	unpack               // the reverse
	mirror               // copy them from data to the same offsets in other
)

const (
	// longPiece is the length in bytes from which a call for each piece costs little beside its copy.
	longPiece = 256
	// tileBytes of buffer stay in the first-level cache during the passes over a tile.
	tileBytes = 8 << 10
	// tileCopies is the fewest copies for which a pass for each piece beats a call for each copy.
	tileCopies = 8
)

// walker goes through a range of a tree's packed bytes. All its units are bytes.
type walker struct {
	action      action
	elem        int
	data, other []byte
	done        int // bytes of other that are packed or unpacked
	yield       func(Run) bool
	stopped     bool
}

// walk handles packed bytes [at, at+length) of the tree n, which lies at base.
func (w *walker) walk(n *node, base, at, length int) {
	switch {
	case length == 0 || w.stopped:
	case n.kind == piece:
		w.piece(base+at, length)
	case n.kind == repeat:
		w.walkRepeat(n, base, at, length)
	default:
		w.walkList(n, base, at, length)
	}
}

func (w *walker) walkRepeat(n *node, base, at, length int) {
	each, stride := n.child.size*w.elem, n.stride*w.elem
	if at > 0 {
		base += at / each * stride
		if at %= each; at > 0 {
			head := min(length, each-at)
			w.walk(n.child, base, at, head)
			base, length = base+stride, length-head
		}
	}
	whole := length / each
	switch {
	case whole == 0 || w.stopped:
	case n.child.kind == piece:
		w.run(Run{base, each, stride, whole})
	case n.tile != nil && w.action != visit && whole >= tileCopies && max(each, stride) <= tileBytes/tileCopies:
		w.tiles(n.tile, Run{base, each, stride, whole})
	default:
		for i := 0; i < whole && !w.stopped; i++ {
			w.walk(n.child, base+i*stride, 0, each)
		}
	}
	w.walk(n.child, base+whole*stride, 0, length-whole*each)
}

// tiles moves many copies of a few pieces with the loops swapped, so that each kernel call is long.
func (w *walker) tiles(tile []part, copies Run) {
	batch := tileBytes / max(copies.Len, copies.Stride)
	for i := 0; i < copies.Count; i += batch {
		count, packed := min(batch, copies.Count-i), w.done+i*copies.Len
		for _, p := range tile {
			w.move(Run{copies.Offset + i*copies.Stride + p.offset*w.elem, p.size * w.elem, copies.Stride, count}, packed, copies.Len)
			packed += p.size * w.elem
		}
	}
	w.done += copies.Count * copies.Len
}

func (w *walker) walkList(n *node, base, at, length int) {
	end := at + length
	for i := lastAtMost(n.starts, at/w.elem); at < end && !w.stopped; {
		skip := at - n.starts[i]*w.elem
		if skip == 0 && n.children == nil && w.action != visit {
			if last := lastAtMost(n.starts, end/w.elem); last > i {
				w.movePieces(n, base, i, last)
				i, at = last, n.starts[last]*w.elem
				continue
			}
		}
		p := n.part(i)
		take := min(end-at, p.size*w.elem-skip)
		if p.node == nil {
			w.piece(base+p.offset*w.elem+skip, take)
		} else {
			w.walk(p.node, base+p.offset*w.elem, skip, take)
		}
		i, at = i+1, at+take
	}
}

func (w *walker) piece(offset, length int) {
	switch w.action {
	case visit:
		w.stopped = !w.yield(Run{offset, length, length, 1})
	case pack:
		kernel.Copy(w.other[w.done:], w.data[offset:offset+length])
	case unpack:
		kernel.Copy(w.data[offset:offset+length], w.other[w.done:])
	case mirror:
		kernel.Copy(w.other[offset:], w.data[offset:offset+length])
	}
	w.done += length
}

func (w *walker) run(r Run) {
	if w.action == visit {
		w.stopped = !w.yield(r)
		return
	}
	w.move(r, w.done, r.Len)
	w.done += r.Len * r.Count
}

// move copies a run whose packed pieces start at packed and are packedStride apart.
func (w *walker) move(r Run, packed, packedStride int) {
	switch w.action {
	case pack:
		kernel.CopyStrided(w.other[packed:], packedStride, w.data[r.Offset:], r.Stride, r.Len, r.Count)
	case unpack:
		kernel.CopyStrided(w.data[r.Offset:], r.Stride, w.other[packed:], packedStride, r.Len, r.Count)
	case mirror:
		kernel.CopyStrided(w.other[r.Offset:], r.Stride, w.data[r.Offset:], r.Stride, r.Len, r.Count)
	}
}

// eachRun reports the runs of packed bytes [at, at+length) as the tree has them, without merging.
func (n *node) eachRun(elem, base, at, length int, yield func(Run) bool) (finished bool) {
	w := walker{action: visit, elem: elem, yield: yield}
	w.walk(n, base, at, length)
	return !w.stopped
}

// eachPiece is eachRun, a piece at a time.
func (n *node) eachPiece(elem, base, at, length int, f func(offset, length int)) {
	n.eachRun(elem, base, at, length, func(r Run) bool {
		for i := range r.Count {
			f(r.Offset+i*r.Stride, r.Len)
		}
		return true
	})
}
