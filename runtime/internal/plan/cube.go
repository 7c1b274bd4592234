package plan

import "math/bits"

// cube lays a hypercube over any number of ranks. With p = 2^d + extra, the
// first 2·extra ranks form pairs, and one of each pair stands in for both. Each
// corner thus speaks for a range of ranks, which keeps reductions in rank order.
type cube struct {
	dims, size, extra int
	// keep stands in for its pair, if it has one; elsewhere the even rank does.
	keep int
	// mirrored numbers the corners with their bits reversed. Halving, which
	// starts with the highest bit, then starts with adjacent ranks.
	mirrored bool

	corner  int  // this rank's, or its partner's
	partner int  // the other rank of the pair; negative without one
	active  bool // this rank is its corner
}

func (b *builder) cube(keep int, mirrored bool) cube {
	c := cube{dims: bits.Len(uint(b.Size)) - 1, keep: keep, mirrored: mirrored, partner: -1}
	c.size = 1 << c.dims
	c.extra = b.Size - c.size
	c.corner = c.cornerOf(b.Rank)
	c.active = c.rank(c.corner) == b.Rank
	if b.Rank < 2*c.extra {
		c.partner = b.Rank ^ 1
	}
	return c
}

func (c *cube) renumber(i int) int {
	if !c.mirrored {
		return i
	}
	return int(bits.Reverse64(uint64(i)) >> (64 - c.dims))
}

func (c *cube) cornerOf(rank int) int { return c.renumber(max(rank/2, rank-c.extra)) }

// firstRank returns the lowest rank that the ith corner in rank order speaks for.
func (c *cube) firstRank(i int) int { return i + min(i, c.extra) }

// rank returns the rank at a corner.
func (c *cube) rank(corner int) int {
	i := c.renumber(corner)
	if i < c.extra && c.keep/2 == i {
		return c.keep
	}
	return c.firstRank(i)
}

// face returns the width corners that agree with corner in all higher bits.
func face(corner, width int) span {
	first := corner &^ (width - 1)
	return span{first, first + width}
}

// shares divides a vector among the corners of a cube.
type shares struct {
	cube
	blocks Blocks
	// byRank says that there is a block for each rank, not for each corner.
	byRank bool
}

// evenShares divides the call's vector for Rabenseifner's algorithms.
func (b *builder) evenShares(keep int) shares {
	c := b.cube(keep, true)
	return shares{cube: c, blocks: split(b.Count, c.size)}
}

// rankShares gives each corner the packed blocks of the ranks that it speaks for.
func (b *builder) rankShares(blocks Blocks) shares {
	return shares{cube: b.cube(0, false), blocks: blocks, byRank: true}
}

// elements returns the part of the vector that belongs to a face.
func (s *shares) elements(corner, width int) span {
	f := face(corner, width)
	if s.byRank {
		f = span{s.firstRank(f.first), s.firstRank(f.end)}
	}
	return span{s.blocks.cut(f.first), s.blocks.cut(f.end)}
}

// halvingScratch reserves the part of the vector that fold and halve write.
func (b *builder) halvingScratch(s *shares) Ref {
	if s.partner >= 0 || s.size == 1 {
		return b.scratchFor(s.elements(s.corner, s.size))
	}
	return b.scratchFor(s.elements(s.corner, s.size/2))
}

// fold reduces the sources of a pair into sum at its corner, and returns where
// this rank's contribution now is.
func (b *builder) fold(c *cube, sum Ref, count int) Ref {
	switch {
	case c.partner < 0:
		return b.src
	case c.active:
		b.recvReduce(c.partner, sum, b.src, count)
	default:
		b.send(c.partner, b.src, count)
	}
	b.endRound()
	return sum
}

// unfold passes a corner's result to its partner.
func (b *builder) unfold(c *cube, result Ref, count int) {
	switch {
	case c.partner < 0:
		return
	case c.active:
		b.send(c.partner, result, count)
	default:
		b.recv(c.partner, result, count)
	}
	b.endRound()
}

// halve reduces the corners' vectors, this one's being mine, by recursive
// halving. Partial results go to the vector sum, and the corner's finished share
// to its place in the vector last.
func (b *builder) halve(s *shares, mine, sum, last Ref) {
	if s.size == 1 {
		b.copy(last, mine, s.elements(0, 1).len())
	}
	for width := s.size / 2; width >= 1; width /= 2 {
		if width == 1 {
			sum = last
		}
		peer := s.rank(s.corner ^ width)
		given, kept := s.elements(s.corner^width, width), s.elements(s.corner, width)
		b.send(peer, mine.at(given.first), given.len())
		b.recvReduce(peer, sum.at(kept.first), mine.at(kept.first), kept.len())
		b.endRound()
		mine = sum
	}
}

// double gives every corner the whole vector all, by recursive doubling. This
// corner's share starts out at own.
func (b *builder) double(s *shares, all, own Ref) {
	share := s.elements(s.corner, 1)
	b.copy(all.at(share.first), own, share.len())
	for width := 1; width < s.size; width *= 2 {
		peer := s.rank(s.corner ^ width)
		held, missing := s.elements(s.corner, width), s.elements(s.corner^width, width)
		if width > 1 {
			own = all.at(held.first)
		}
		b.send(peer, own, held.len())
		b.recv(peer, all.at(missing.first), missing.len())
		b.endRound()
	}
}
