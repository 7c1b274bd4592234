package mpi

import (
	"cmp"
	"slices"

	"github.com/gobench/gobench/runtime/internal/coll"
	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/group"
)

// Dup returns a communicator with the same ranks and topology, and a space of messages of its
// own. It is collective.
func (c *Comm) Dup() (*Comm, error) {
	id := []uint64{comm.NewID(c.engine())}
	if err := Bcast(c, id, 0); err != nil {
		return nil, err
	}
	dup := c.derive(c.state().Messages.Group, id[0])
	dup.state().Topology = c.state().Topology
	return dup, nil
}

// Split divides the communicator into one for each colour, with ranks in the order of their keys,
// and in their old order where keys are equal. A rank whose colour is [Undefined] gets nil.
// It is collective.
func (c *Comm) Split(color, key int) (*Comm, error) {
	type vote struct {
		color, key, rank int
		id               uint64
	}
	votes := make([]vote, c.Size())
	if err := Allgather(c, votes, []vote{{color, key, c.Rank(), comm.NewID(c.engine())}}); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(votes, func(v vote) bool { return v.color < Undefined }); i >= 0 {
		return nil, c.fail("Split", comm.Invalid("rank %d gave the colour %d, which is negative", i, votes[i].color))
	}
	if color == Undefined {
		return nil, nil
	}
	votes = slices.DeleteFunc(votes, func(v vote) bool { return v.color != color })
	slices.SortStableFunc(votes, func(a, b vote) int { return cmp.Compare(a.key, b.key) })
	members := make([]int, len(votes))
	for i, v := range votes {
		members[i] = c.state().Messages.Group.Members()[v.rank]
	}
	return c.derive(group.Of(members), votes[0].id), nil
}

// SplitHost divides the communicator into the sets of ranks that share memory. It is collective.
func (c *Comm) SplitHost() (*Comm, error) { return c.Split(c.Hosts()[c.Rank()], 0) }

// Create returns a communicator over a group of c's ranks, in the group's order, or nil to a rank
// outside it. It is collective over c. Ranks may pass different groups if those are disjoint.
func (c *Comm) Create(g *Group) (*Comm, error) {
	const op = "Create"
	color, key := Undefined, Undefined
	if g != nil {
		key = g.inner().Position(c.engine().Rank())
	}
	if key != Undefined {
		color = g.inner().Members()[0]
	}
	// Take part whatever the group, so that a bad one leaves no other rank waiting.
	created, err := c.Split(color, key)
	switch {
	case err != nil:
		return nil, err
	case g == nil || !c.Group().Contains(g):
		return nil, c.fail(op, comm.Invalid("the group is not a part of the communicator"))
	case created != nil && !created.Group().Equal(g):
		return nil, c.fail(op, comm.Invalid("the members of the group did not all pass that group"))
	}
	return created, nil
}

// Free ends the use of the communicator on this rank, and does not wait for the others.
// Operations under way on it still complete.
func (c *Comm) Free() error {
	const op = "Free"
	if c.state().Messages.Context == comm.WorldID {
		return c.fail(op, comm.Invalid("the world cannot be freed"))
	}
	if err := coll.Of(c.state()).Free(); err != nil {
		return c.fail(op, err)
	}
	return nil
}

func (c *Comm) derive(members *group.Group, id uint64) *Comm {
	return (*Comm)(comm.New(c.engine(), members, id))
}
