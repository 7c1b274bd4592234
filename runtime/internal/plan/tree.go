package plan

// DefaultRadix is the radix of a k-nomial tree when a call names none.
const DefaultRadix = 4

// branch is a child in a tree, with the ranks at and below it.
type branch struct {
	peer  int
	ranks span
	// width is the most ranks that a subtree of this level holds.
	width int
}

// tree is one rank's view of a k-nomial tree.
//
// The ranks form aligned groups of 1, k, k², ... and each group is led by the
// root if it has it, and otherwise by its first rank. Unlike the usual tree over
// rotated ranks, every subtree is then a range of ranks, whatever the root: a
// reduction keeps rank order, and a gather needs no rotation.
type tree struct {
	parent int // negative at the root
	ranks  span
	// children has the small subtrees first, and each adjoins those before it.
	children []branch
}

// tree returns the view of a rank. It is valid until the next call.
func (b *builder) tree(rank, root, radix int) tree {
	radix = min(radix, b.Size)
	group := func(member, width int) branch {
		first := member - member%width
		g := branch{first, span{first, min(first+width, b.Size)}, width}
		if g.ranks.has(root) {
			g.peer = root
		}
		return g
	}
	t := tree{parent: -1, ranks: span{rank, rank + 1}}
	b.children = b.children[:0]
	for width := 1; width < b.Size; width *= radix {
		above := group(rank, width*radix)
		if above.peer != rank {
			t.parent = above.peer
			break
		}
		for first := t.ranks.first - width; first >= above.ranks.first; first -= width {
			b.children = append(b.children, group(first, width))
		}
		for first := t.ranks.end; first < above.ranks.end; first += width {
			b.children = append(b.children, group(first, width))
		}
		t.ranks = above.ranks
	}
	t.children = b.children
	return t
}

func (b *builder) binomialTree(root int) tree { return b.tree(b.Rank, root, 2) }
func (b *builder) flatTree(root int) tree     { return b.tree(b.Rank, root, b.Size) }

// bcastDown passes the root's data down the tree, a level in each round.
func (b *builder) bcastDown(t tree, data Ref, count int) {
	if t.parent >= 0 {
		b.recv(t.parent, data, count)
		b.endRound()
	}
	for i := len(t.children) - 1; i >= 0; i-- {
		b.send(t.children[i].peer, data, count)
		if i == 0 || t.children[i-1].width != t.children[i].width {
			b.endRound()
		}
	}
}

// reduceUp reduces the sources towards the root, in rank order. Ranks with
// children keep their partial result in sum, where the root's ends up.
func (b *builder) reduceUp(t tree, sum Ref) {
	mine := b.src
	for _, child := range t.children {
		b.recvReduce(child.peer, sum, mine, b.Count)
		b.endRound()
		mine = sum
	}
	if t.parent >= 0 {
		b.send(t.parent, mine, b.Count)
	} else {
		b.copy(sum, mine, b.Count)
	}
	b.endRound()
}

// reduceToRoot is reduceUp where only the root has a destination.
func (b *builder) reduceToRoot(t tree) {
	if t.parent < 0 {
		b.reduceUp(t, b.dst)
	} else {
		b.reduceUp(t, b.scratch(b.Count))
	}
}

// gatherUp collects the sources of each subtree in the packed vector all.
func (b *builder) gatherUp(t tree, all *vector) {
	own, count := all.block(b.Rank)
	if t.parent >= 0 && len(t.children) == 0 {
		b.send(t.parent, b.src, count)
		b.endRound()
		return
	}
	for _, child := range t.children {
		b.recvRun(child.peer, all, child.ranks)
	}
	b.copy(own, b.src, count)
	b.endRound()
	if t.parent >= 0 {
		b.sendRun(t.parent, all, t.ranks)
		b.endRound()
	}
}

// scatterDown gives each rank the blocks of its subtree, in the packed vector
// all. It leaves its last round open.
func (b *builder) scatterDown(t tree, all *vector) {
	if t.parent >= 0 {
		b.recvRun(t.parent, all, t.ranks)
	}
	for i := len(t.children) - 1; i >= 0; i-- {
		b.endRound()
		b.sendRun(t.children[i].peer, all, t.children[i].ranks)
	}
}

// subtreeScratch reserves equal blocks for the ranks of a subtree.
func (b *builder) subtreeScratch(t tree) vector {
	return vector{b.scratchFor(span{t.ranks.first * b.Count, t.ranks.end * b.Count}), Equal(b.Count)}
}

func (b *builder) radix() int {
	if b.Radix < 2 {
		return DefaultRadix
	}
	return b.Radix
}
