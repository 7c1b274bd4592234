package shape

import (
	"cmp"
	"slices"
)

// searchSteps bounds the search for an overlap to about a second.
const searchSteps = 1 << 26

// region is a tree at an offset with its order forgotten. That lets it be
// rearranged so that its members seldom interleave: a transposed matrix becomes
// a plain one.
type region struct {
	offset, width int
	*pattern      // nil if contiguous
}

// pattern is count copies of unit, or else members sorted by offset.
type pattern struct {
	count, stride int
	unit          region

	members []region
	widest  int

	cleared bool // known to hold no element twice
}

func (r region) end() int      { return r.offset + r.width }
func (r region) repeats() bool { return r.pattern != nil && r.count > 0 }

func (r region) movedBy(distance int) region {
	r.offset += distance
	return r
}

type overlapSearch struct {
	regions map[*node]region // a subtree may be shared many times
	steps   int
}

func selectsTwice(n *node) bool {
	s := overlapSearch{regions: map[*node]region{}}
	return s.overlaps(s.regionOf(partOf(0, n)))
}

func (s *overlapSearch) regionOf(p part) region {
	n := p.node
	if n == nil {
		return region{offset: p.offset, width: p.size}
	}
	r, known := s.regions[n]
	if !known {
		if n.kind == repeat {
			r = repeated(n.count, n.stride, s.regionOf(partOf(0, n.child)))
		} else {
			members := make([]region, len(n.offsets))
			for i := range members {
				members[i] = s.regionOf(n.part(i))
			}
			slices.SortFunc(members, func(a, b region) int { return cmp.Compare(a.offset, b.offset) })
			r = united(members)
		}
		s.regions[n] = r
	}
	return r.movedBy(p.offset)
}

// repeated nests repeats with the longest stride outermost.
func repeated(count, stride int, unit region) region {
	switch {
	case unit.pattern == nil && stride == unit.width:
		return region{width: count * stride}
	case unit.repeats() && unit.stride > stride:
		return repeated(unit.count, unit.stride, repeated(count, stride, unit.unit))
	}
	return region{width: (count-1)*stride + unit.width, pattern: &pattern{count: count, stride: stride, unit: unit}}
}

// united moves a repeat that all members share, as the columns of a matrix do, outside them.
func united(members []region) region {
	head := members[0]
	differs := func(m region) bool { return !m.repeats() || m.count != head.count || m.stride != head.stride }
	if !slices.ContainsFunc(members, differs) {
		for i, m := range members {
			members[i] = m.unit.movedBy(m.offset)
		}
		return repeated(head.count, head.stride, united(members))
	}
	r := region{pattern: &pattern{members: members}}
	for _, m := range members {
		r.width, r.widest = max(r.width, m.end()), max(r.widest, m.width)
	}
	return r
}

// overlaps reports whether r holds an element twice.
func (s *overlapSearch) overlaps(r region) bool {
	if r.pattern == nil || r.cleared {
		return false
	}
	if r.repeats() && (r.stride == 0 || s.overlaps(r.unit) || s.copiesMeet(r.pattern)) {
		return true
	}
	if slices.ContainsFunc(r.members, s.overlaps) {
		return true
	}
	for i, m := range r.members {
		for j := i + 1; j < len(r.members) && r.members[j].offset < m.end(); j++ {
			if s.meet(m, r.members[j]) {
				return true
			}
		}
	}
	r.cleared = true
	return false
}

// copiesMeet reports whether two copies of a repeat's unit share an element.
func (s *overlapSearch) copiesMeet(p *pattern) bool {
	if p.fitsBetweenMembers() {
		return false
	}
	for i := 1; i < p.count && i*p.stride < p.unit.width; i++ {
		if s.meet(p.unit, p.unit.movedBy(i*p.stride)) {
			return true
		}
	}
	return false
}

// fitsBetweenMembers reports whether all copies of each member of the unit lie
// side by side before the next member, as when chosen rows are read by column.
func (p *pattern) fitsBetweenMembers() bool {
	if p.unit.pattern == nil || p.unit.repeats() || p.unit.widest > p.stride {
		return false
	}
	members := p.unit.members
	for i, next := range members[1:] {
		if members[i].end()+(p.count-1)*p.stride > next.offset {
			return false
		}
	}
	return true
}

// meet reports whether two regions, neither of which overlaps itself, share an element.
func (s *overlapSearch) meet(a, b region) bool {
	if s.steps++; s.steps > searchSteps {
		return true
	}
	if a.offset >= b.end() || b.offset >= a.end() {
		return false
	}
	if a.pattern == nil || b.pattern != nil && b.width > a.width {
		a, b = b, a
	}
	b.offset -= a.offset
	switch {
	case a.pattern == nil:
		return true
	case a.repeats() && b.repeats() && a.stride == b.stride:
		// Only the difference between the two copies' numbers matters.
		return s.meetCopies(a.pattern, 1-b.count, b.unit.movedBy(b.offset))
	case a.repeats():
		return s.meetCopies(a.pattern, 0, b)
	}
	from, _ := slices.BinarySearchFunc(a.members, b.offset, func(m region, offset int) int {
		return cmp.Compare(m.offset, offset-a.widest+1)
	})
	for _, m := range a.members[from:] {
		if m.offset >= b.end() {
			break
		}
		if s.meet(m, b) {
			return true
		}
	}
	return false
}

// meetCopies reports whether b meets any copy of p's unit, from number first on.
func (s *overlapSearch) meetCopies(p *pattern, first int, b region) bool {
	for i := max(first, (b.offset-p.unit.width)/p.stride); i < p.count && i*p.stride < b.end(); i++ {
		if s.meet(p.unit.movedBy(i*p.stride), b) {
			return true
		}
	}
	return false
}
