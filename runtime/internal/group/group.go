// Package group holds ordered sets of a job's ranks.
package group

// None is the position of a rank that is not a member.
const None = -1

// Group is an immutable list of distinct world ranks.
type Group struct {
	members   []int
	positions map[int]int // nil where every member's position is its world rank
}

// World returns the group of all size ranks.
func World(size int) *Group {
	members := make([]int, size)
	for i := range members {
		members[i] = i
	}
	return &Group{members: members}
}

// Of returns the group of members, which it keeps.
func Of(members []int) *Group {
	positions := make(map[int]int, len(members))
	for position, member := range members {
		positions[member] = position
	}
	return &Group{members: members, positions: positions}
}

// Size returns the number of members.
func (g *Group) Size() int { return len(g.members) }

// Members returns the world ranks in order. The caller must not change them.
func (g *Group) Members() []int { return g.members }

// Position returns the place of a world rank in the group, or None.
func (g *Group) Position(world int) int {
	if g.positions == nil {
		if world < len(g.members) {
			return world
		}
	} else if position, ok := g.positions[world]; ok {
		return position
	}
	return None
}
