// Package agree makes a failure on one rank of a collective call an error on all of them.
package agree

import (
	"errors"
	"fmt"
	"slices"
	"syscall"

	"github.com/gobench/gobench/runtime/mpi"
)

// sentinels keep their identity on the way to another rank, as do the system's error numbers.
var sentinels = []error{mpi.ErrArgument, mpi.ErrType, mpi.ErrNoMemory, mpi.ErrFreed}

type report struct {
	sentinel int // an index, or -1
	errno    syscall.Errno
	length   int
	text     [512]byte
}

type remoteError struct {
	text   string
	causes []error
}

func (e *remoteError) Error() string   { return e.text }
func (e *remoteError) Unwrap() []error { return e.causes }

// OnError returns nil if every rank of c passed nil. Otherwise a rank gets its own error back or,
// if it had none, that of the lowest rank that had one. It is collective.
func OnError(c *mpi.Comm, own error) error {
	first := []int{c.Size()}
	if own != nil {
		first[0] = c.Rank()
	}
	if err := mpi.Allreduce(c, first, first, mpi.Min); err != nil || first[0] == c.Size() {
		return err
	}
	reports := make([]report, 1)
	r := &reports[0]
	if first[0] == c.Rank() {
		r.sentinel = slices.IndexFunc(sentinels, func(s error) bool { return errors.Is(own, s) })
		r.errno, _ = errors.AsType[syscall.Errno](own)
		r.length = copy(r.text[:], own.Error())
	}
	if err := mpi.Bcast(c, reports, first[0]); err != nil || own != nil {
		return errors.Join(own, err)
	}
	remote := &remoteError{text: fmt.Sprintf("rank %d failed: %s", first[0], r.text[:r.length])}
	if r.sentinel >= 0 {
		remote.causes = append(remote.causes, sentinels[r.sentinel])
	}
	if r.errno != 0 {
		remote.causes = append(remote.causes, r.errno)
	}
	return remote
}
