package engine

import (
	"errors"
	"fmt"
)

// The causes of failure. Package mpi exports and documents them.
var (
	ErrTruncated  = errors.New("the message does not fit its buffer")
	ErrType       = errors.New("wrong element type")
	ErrCancelled  = errors.New("cancelled")
	ErrRevoked    = errors.New("the communicator failed, because a collective on it failed or was cancelled")
	ErrSendBuffer = errors.New("no room in the send buffer")
	ErrAborted    = errors.New("the job failed")
	ErrFinished   = errors.New("the job has finished")
)

// Ranks and tags with a meaning of their own.
const (
	AnySource = -1
	AnyTag    = -1
	NullRank  = -2
	// Absent stands in an error for a peer or a tag that the call does not have.
	Absent = -3
)

// Error is a failed call. It has the same fields as the public error type.
type Error struct {
	Op              string
	Rank, Peer, Tag int
	Err             error
}

func (e *Error) Error() string {
	text := fmt.Sprintf("%s on rank %d", e.Op, e.Rank)
	if e.Peer >= 0 {
		text += fmt.Sprintf(", peer %d", e.Peer)
	}
	if e.Tag >= 0 {
		text += fmt.Sprintf(", tag %d", e.Tag)
	}
	return text + ": " + e.Err.Error()
}

func (e *Error) Unwrap() error { return e.Err }
