package mpi

import (
	"slices"

	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/group"
)

// Undefined is the rank of a non-member, and the colour of a rank that [Comm.Split] leaves out.
const Undefined = group.None

// Group is an ordered set of the job's ranks. It is immutable, and making one involves no other rank.
type Group group.Group

func (g *Group) inner() *group.Group { return (*group.Group)(g) }

func groupOf(members []int) *Group { return (*Group)(group.Of(members)) }

// Size returns the number of members.
func (g *Group) Size() int { return g.inner().Size() }

// Translate returns the rank in other of g's member with the given rank, or [Undefined] if either
// group has no such member. The caller's own rank in a group is
// world.Group().Translate(world.Rank(), group).
func (g *Group) Translate(rank int, other *Group) int {
	if rank < 0 || rank >= g.Size() {
		return Undefined
	}
	return other.inner().Position(g.inner().Members()[rank])
}

// Include returns the members with the given ranks, in that order.
func (g *Group) Include(ranks ...int) (*Group, error) {
	members := make([]int, len(ranks))
	for i, rank := range ranks {
		if err := comm.CheckRank("rank", rank, g.Size()); err != nil {
			return nil, err
		}
		members[i] = g.inner().Members()[rank]
	}
	included := group.Of(members)
	for i, member := range members {
		if included.Position(member) != i {
			return nil, comm.Invalid("rank %d is listed twice", ranks[i])
		}
	}
	return (*Group)(included), nil
}

// Exclude returns the members without those of the given ranks.
func (g *Group) Exclude(ranks ...int) (*Group, error) {
	excluded, err := g.Include(ranks...)
	if err != nil {
		return nil, err
	}
	return g.Difference(excluded), nil
}

// Union returns g's members, and then those of other that g lacks.
func (g *Group) Union(other *Group) *Group {
	return groupOf(slices.Concat(g.inner().Members(), other.filter(g, false)))
}

// Intersection returns g's members that other has too, in g's order.
func (g *Group) Intersection(other *Group) *Group { return groupOf(g.filter(other, true)) }

// Difference returns g's members that other lacks, in g's order.
func (g *Group) Difference(other *Group) *Group { return groupOf(g.filter(other, false)) }

func (g *Group) filter(other *Group, present bool) []int {
	return slices.DeleteFunc(slices.Clone(g.inner().Members()), func(member int) bool {
		return (other.inner().Position(member) != group.None) != present
	})
}

// Equal reports whether two groups have the same members in the same order.
func (g *Group) Equal(other *Group) bool {
	return slices.Equal(g.inner().Members(), other.inner().Members())
}

// Contains reports whether every member of other is one of g.
func (g *Group) Contains(other *Group) bool { return len(other.filter(g, false)) == 0 }
