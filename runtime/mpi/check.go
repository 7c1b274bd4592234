package mpi

import (
	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/shape"
)

// plainly reports whether a transfer's arguments are of the common kind that needs no closer look.
func (c *Comm) plainly(elem, peer, tag int) bool {
	state := c.state()
	return elem != 0 && uint(tag) <= MaxTag && uint(peer) < uint(state.Messages.Group.Size()) && !state.Freed.Load()
}

// checkSend checks the arguments of a send, and applies its layout to src.
func (c *Comm) checkSend(op string, src *shape.Buffer, to, tag int, opts []Option, allowed comm.OptionKind) error {
	var options comm.Options
	err := c.checkEnvelope(to, tag, false)
	if err == nil {
		err = comm.Collect(&options, opts, allowed)
	}
	if err == nil {
		err = comm.LaySource(src, options.From)
	}
	return c.failTransfer(op, to, tag, err)
}

// checkRecv checks the arguments of a receive, and applies its layout to dst.
func (c *Comm) checkRecv(op string, dst *shape.Buffer, from, tag int, opts []Option, allowed comm.OptionKind) error {
	err := c.checkEnvelope(from, tag, true)
	if err == nil {
		err = layDestination(dst, opts, allowed)
	}
	return c.failTransfer(op, from, tag, err)
}

func layDestination(dst *shape.Buffer, opts []Option, allowed comm.OptionKind) error {
	var options comm.Options
	if err := comm.Collect(&options, opts, allowed); err != nil {
		return err
	}
	return comm.LayDestination(dst, options.Into)
}

func (c *Comm) checkEnvelope(peer, tag int, wildcards bool) error {
	switch {
	case c.state().Freed.Load():
		return ErrFreed
	case uint(tag) > MaxTag && (!wildcards || tag != AnyTag):
		return comm.Invalid("tag %d is not from 0 to %d", tag, MaxTag)
	case peer == NullRank || wildcards && peer == AnySource:
		return nil
	}
	return comm.CheckRank("peer", peer, c.Size())
}

// failTransfer wraps a cause, if there is one.
func (c *Comm) failTransfer(op string, peer, tag int, cause error) error {
	if cause == nil {
		return nil
	}
	return c.state().Messages.Fail(op, peer, tag, cause)
}
