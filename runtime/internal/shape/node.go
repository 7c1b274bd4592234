package shape

import "slices"

type kind uint8

const (
	piece  kind = iota // size contiguous elements
	repeat             // count copies of child, stride apart
	list               // parts at arbitrary offsets
)

// fewPieces is the most pieces of a tree that is cheaper to spell out than to descend into.
const fewPieces = 8

// shortPiece is the average length up to which a loop over single elements beats
// one over pieces of mixed lengths, whose branches cannot be predicted.
const shortPiece = 4

// node is a non-empty selection whose lowest offset is 0. Units are elements.
type node struct {
	kind      kind
	ascending bool
	size      int // elements selected
	width     int // highest offset + 1
	pieces    int // contiguous pieces
	runs      int // strided runs that a walk reports
	grain     int // the length that all pieces share, or 0

	count, stride int
	child         *node
	tile          []part // the pieces of child, if it has several but few

	offsets  []int
	starts   []int   // elements before each part, then size
	children []*node // nil for a contiguous part; nil altogether if all are
	elements []int   // every offset, if the parts are contiguous, short and of mixed lengths
}

// part is a node at an offset. Contiguous parts, of which there may be millions, have no node.
type part struct {
	offset, size int
	node         *node
}

func partOf(offset int, n *node) part {
	switch {
	case n == nil:
		return part{}
	case n.kind == piece:
		return part{offset: offset, size: n.size}
	}
	return part{offset, n.size, n}
}

func (p part) width() int {
	if p.node == nil {
		return p.size
	}
	return p.node.width
}

func (p part) tree() *node {
	if p.node == nil {
		return newPiece(p.size)
	}
	return p.node
}

// part returns part i of a list.
func (n *node) part(i int) part {
	p := part{offset: n.offsets[i], size: n.starts[i+1] - n.starts[i]}
	if n.children != nil {
		p.node = n.children[i]
	}
	return p
}

func contiguous(size int) node {
	return node{kind: piece, ascending: true, size: size, width: size, pieces: 1, runs: 1, grain: size}
}

func newPiece(size int) *node {
	n := contiguous(size)
	return &n
}

// newRepeat folds copies that touch into one piece, and a stride that continues its child's into one repeat.
func newRepeat(count, stride int, child *node) *node {
	switch {
	case count == 1:
		return child
	case child.kind == piece && stride == child.size:
		return newPiece(count * child.size)
	case child.kind == repeat && stride == child.count*child.stride:
		return newRepeat(count*child.count, child.stride, child.child)
	}
	n := &node{
		kind: repeat, count: count, stride: stride, child: child,
		ascending: child.ascending && stride >= child.width,
		size:      count * child.size,
		width:     (count-1)*stride + child.width,
		pieces:    count * child.pieces,
		runs:      count * child.runs,
		grain:     child.grain,
	}
	if child.kind == piece {
		n.runs = 1
	} else if child.pieces <= fewPieces {
		n.tile = appendPieces(nil, partOf(0, child))
	}
	return n
}

// newSequence returns the simplest tree for non-empty parts whose lowest offset is 0.
func newSequence(parts []part) *node {
	if n := asRepeat(parts); n != nil {
		return n
	}
	merged := make([]part, 0, len(parts))
	for _, p := range parts {
		if p.node == nil || p.node.pieces <= fewPieces {
			merged = appendPieces(merged, p)
		} else {
			merged = append(merged, p)
		}
	}
	if n := asRepeat(merged); n != nil {
		return n
	}
	return newList(merged)
}

// appendPieces spells p out, merging pieces that touch.
func appendPieces(parts []part, p part) []part {
	if p.node != nil {
		p.node.eachPiece(1, p.offset, 0, p.size, func(offset, size int) {
			parts = appendPieces(parts, part{offset: offset, size: size})
		})
		return parts
	}
	if last := len(parts) - 1; last >= 0 && parts[last].node == nil && parts[last].offset+parts[last].size == p.offset {
		parts[last].size += p.size
		return parts
	}
	return append(parts, p)
}

// asRepeat returns nil unless the parts are alike and rise in equal steps.
func asRepeat(parts []part) *node {
	head := parts[0]
	if len(parts) == 1 {
		return head.tree()
	}
	stride := parts[1].offset - head.offset
	for i, p := range parts[1:] {
		if stride < 0 || p.offset-parts[i].offset != stride || p.size != head.size || !alike(p.node, head.node) {
			return nil
		}
	}
	return newRepeat(len(parts), stride, head.tree())
}

// alike reports whether two trees are the same. Lists are compared by identity, which keeps it quick.
func alike(a, b *node) bool {
	if a == b {
		return true
	}
	if a == nil || b == nil || a.kind != b.kind || a.kind == list || a.size != b.size {
		return false
	}
	return a.count == b.count && a.stride == b.stride && alike(a.child, b.child)
}

func newList(parts []part) *node {
	n := &node{kind: list, ascending: true, offsets: make([]int, len(parts)), starts: make([]int, len(parts)+1)}
	for i, p := range parts {
		inner := p.node
		if inner == nil {
			plain := contiguous(p.size)
			inner = &plain
		} else {
			if n.children == nil {
				n.children = make([]*node, len(parts))
			}
			n.children[i] = p.node
		}
		if i == 0 {
			n.grain = inner.grain
		} else if n.grain != inner.grain {
			n.grain = 0
		}
		n.ascending = n.ascending && inner.ascending && p.offset >= n.width
		n.width = max(n.width, p.offset+inner.width)
		n.size += p.size
		n.pieces += inner.pieces
		n.runs += inner.runs
		n.offsets[i], n.starts[i+1] = p.offset, n.size
	}
	if n.children == nil && n.grain == 0 && n.size <= shortPiece*len(parts) {
		n.elements = make([]int, 0, n.size)
		for _, p := range parts {
			for i := range p.size {
				n.elements = append(n.elements, p.offset+i)
			}
		}
	}
	return n
}

// below returns how many elements of an ascending tree have offsets under limit.
func (n *node) below(limit int) int {
	switch {
	case limit <= 0:
		return 0
	case limit >= n.width:
		return n.size
	case n.kind == repeat:
		return limit/n.stride*n.child.size + n.child.below(limit%n.stride)
	case n.kind == list:
		i := lastAtMost(n.offsets, limit)
		p := n.part(i)
		if p.node == nil {
			return n.starts[i] + min(limit-p.offset, p.size)
		}
		return n.starts[i] + p.node.below(limit-p.offset)
	}
	return limit
}

// lastAtMost returns the index of the last of the rising values that does not exceed limit.
func lastAtMost(values []int, limit int) int {
	if limit >= values[len(values)-1] {
		return len(values) - 1
	}
	if limit < values[1] {
		return 0
	}
	i, _ := slices.BinarySearch(values, limit+1)
	return i - 1
}
