package mpi

import (
	"fmt"
	"hash/fnv"
	"math"
	"slices"

	"github.com/gobench/gobench/runtime/internal/comm"
)

// Cart is a communicator whose ranks form a grid, numbered with the last dimension varying
// fastest. Pass its Comm to sends and collectives. The neighbourhood collectives exchange one
// block with the lower and then one with the upper neighbour in each dimension.
type Cart struct {
	*Comm
	grid grid
}

type grid struct {
	dims     []int
	periodic []bool
}

// CreateCart arranges the first ranks of c in a grid with the given lengths, and returns nil on
// the ranks left over. A dimension wraps around if periodic says so; nil means that none does.
// Ranks keep their numbers. It is collective, and all ranks must describe the same grid.
// [BalancedDims] chooses lengths.
func (c *Comm) CreateCart(dims []int, periodic []bool) (*Cart, error) {
	const op = "CreateCart"
	if periodic == nil {
		periodic = make([]bool, len(dims))
	}
	g := grid{slices.Clone(dims), slices.Clone(periodic)}
	size, err := g.size(c.Size())
	if err = c.agree(op, err, g); err != nil {
		return nil, err
	}
	color := 0
	if c.Rank() >= size {
		color = Undefined
	}
	return c.splitGrid(color, g)
}

func (c *Comm) splitGrid(color int, g grid) (*Cart, error) {
	members, err := c.Split(color, c.Rank())
	if members == nil {
		return nil, err
	}
	var neighbours []int
	for dim := range g.dims {
		neighbours = append(neighbours, g.step(members.Rank(), dim, -1), g.step(members.Rank(), dim, 1))
	}
	members.state().Topology = &comm.Topology{Sources: neighbours, Destinations: neighbours, Cartesian: true, Detail: g}
	return &Cart{members, g}, nil
}

// agree fails a collective call on every rank if one has a fault, or if they differ in a value
// that must be the same, so that no rank is left waiting for the others.
func (c *Comm) agree(op string, fault error, same any) error {
	hash := fnv.New64a()
	fmt.Fprint(hash, same)
	lowest := []uint64{math.MaxUint64, hash.Sum64(), ^hash.Sum64()}
	if fault != nil {
		lowest[0] = uint64(c.Rank())
	}
	switch err := Allreduce(c, lowest, lowest, Min); {
	case err != nil:
		return err
	case fault != nil:
		return c.fail(op, fault)
	case lowest[0] != math.MaxUint64:
		return c.fail(op, comm.Invalid("the arguments of rank %d were refused", lowest[0]))
	case lowest[1] != ^lowest[2]:
		return c.fail(op, comm.Invalid("the ranks' arguments differ; this one has %v", same))
	}
	return nil
}

// Cart returns the communicator as a grid, or nil if it is none. [Comm.Dup] and
// [Comm.WithContext] keep a grid.
func (c *Comm) Cart() *Cart {
	if topology := c.state().Topology; topology != nil && topology.Cartesian {
		return &Cart{c, topology.Detail.(grid)}
	}
	return nil
}

// Dims returns the length of each dimension.
func (c *Cart) Dims() []int { return slices.Clone(c.grid.dims) }

// Periodic reports for each dimension whether it wraps around.
func (c *Cart) Periodic() []bool { return slices.Clone(c.grid.periodic) }

// Coords returns this rank's coordinates.
func (c *Cart) Coords() []int { return c.grid.coords(c.Rank()) }

// CoordsOf returns the coordinates of a rank.
func (c *Cart) CoordsOf(rank int) ([]int, error) {
	if err := comm.CheckRank("rank", rank, c.Size()); err != nil {
		return nil, c.fail("CoordsOf", err)
	}
	return c.grid.coords(rank), nil
}

// RankAt returns the rank with the given coordinates. They wrap around in a periodic dimension.
// Beyond the edge of any other lies [NullRank], so a stencil needs no special case there.
func (c *Cart) RankAt(coords ...int) (int, error) {
	if len(coords) != len(c.grid.dims) {
		return NullRank, c.fail("RankAt", comm.Invalid("%d coordinates for %d dimensions", len(coords), len(c.grid.dims)))
	}
	rank := 0
	for dim, coord := range coords {
		if rank = c.grid.step(rank, dim, coord); rank == NullRank {
			break
		}
	}
	return rank, nil
}

// Shift returns this rank's partners when all data moves a distance along a dimension, upwards if
// that is positive: the rank to receive from and the rank to send to, as [Sendrecv] takes them.
// Beyond the edge of a dimension that is not periodic, the partner is [NullRank].
func (c *Cart) Shift(dim, distance int) (from, to int, err error) {
	if dim < 0 || dim >= len(c.grid.dims) {
		return NullRank, NullRank, c.fail("Shift", comm.Invalid("a grid of %d dimensions has no dimension %d", len(c.grid.dims), dim))
	}
	if c.grid.periodic[dim] {
		distance %= c.grid.dims[dim] // the lowest int has no negation
	}
	return c.grid.step(c.Rank(), dim, -distance), c.grid.step(c.Rank(), dim, distance), nil
}

// Sub cuts the grid into smaller ones that have only the dimensions to keep, and returns the one
// that holds this rank. In two dimensions, Sub(false, true) gives the rows. It is collective.
func (c *Cart) Sub(keep ...bool) (*Cart, error) {
	var err error
	if len(keep) != len(c.grid.dims) {
		err = comm.Invalid("%d choices for %d dimensions", len(keep), len(c.grid.dims))
	}
	if err = c.agree("Sub", err, keep); err != nil {
		return nil, err
	}
	var kept grid
	color := 0
	for dim, coord := range c.Coords() {
		if keep[dim] {
			kept.dims, kept.periodic = append(kept.dims, c.grid.dims[dim]), append(kept.periodic, c.grid.periodic[dim])
		} else {
			color = color*c.grid.dims[dim] + coord
		}
	}
	return c.splitGrid(color, kept)
}

// size checks the grid, and returns how many of the available ranks it takes.
func (g grid) size(available int) (int, error) {
	if len(g.periodic) != len(g.dims) {
		return 0, comm.Invalid("%d periodic flags for %d dimensions", len(g.periodic), len(g.dims))
	}
	size := 1
	for dim, length := range g.dims {
		if length < 1 {
			return 0, comm.Invalid("dimension %d has length %d; BalancedDims fills in zeros", dim, length)
		}
		if length > available/size {
			return 0, comm.Invalid("a grid of %v needs more than the %d ranks that there are", g.dims, available)
		}
		size *= length
	}
	return size, nil
}

func (g grid) coords(rank int) []int {
	coords := make([]int, len(g.dims))
	for dim, length := range slices.Backward(g.dims) {
		rank, coords[dim] = rank/length, rank%length
	}
	return coords
}

// step returns the rank at a distance along one dimension, or NullRank.
func (g grid) step(rank, dim, distance int) int {
	length, stride := g.dims[dim], 1
	for _, inner := range g.dims[dim+1:] {
		stride *= inner
	}
	coord := rank / stride % length
	if !g.periodic[dim] && (distance < -coord || distance >= length-coord) {
		return NullRank
	}
	return rank + ((coord+distance%length+length)%length-coord)*stride
}
