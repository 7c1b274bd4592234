package mpiio

import (
	"cmp"
	"slices"

	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/twophase"
)

const (
	// localBuffer stays in the second-level cache. remoteBuffer hides a network's round trip.
	localBuffer, remoteBuffer = 256 << 10, 4 << 20
	maxBuffer                 = 1 << 30
	defaultAggregators        = 8
)

// Hints tune a file's speed, and never change what is read or written. The zero value leaves
// everything to the runtime. All ranks must give the same hints.
type Hints struct {
	// Strategy chooses how collective calls reach the file.
	Strategy Strategy
	// Aggregators is the most ranks that access the file in two-phase IO. They are spread over
	// the hosts. The default is 8, or one on each host if that is more.
	Aggregators int
	// BufferBytes is how much of the file an aggregator handles at a time, and the alignment of
	// that stripe. The default is 256 KiB on a local file system and 4 MiB on others, and the
	// limit is 1 GiB. An aggregator holds three such buffers during a call.
	BufferBytes int
	// NoMapping keeps the file from being mapped into memory, so that all access is by system calls.
	NoMapping bool
}

// Strategy is how collective calls reach the file.
type Strategy uint8

const (
	// Automatic uses two-phase IO in the calls where it pays.
	Automatic Strategy = iota
	// TwoPhase always sends the data through aggregators, except in atomic mode.
	TwoPhase
	// Independent lets every rank access its own pieces.
	Independent
)

func (h Hints) check() error {
	switch {
	case h.Strategy > Independent:
		return comm.Invalid("there is no strategy %d", h.Strategy)
	case h.Aggregators < 0:
		return comm.Invalid("the hints ask for %d aggregators", h.Aggregators)
	case h.BufferBytes < 0 || h.BufferBytes > maxBuffer:
		return comm.Invalid("the hints ask for a buffer of %d bytes, which is not from 0 to 1 GiB", h.BufferBytes)
	}
	return nil
}

func (h Hints) domains(hosts []int, local bool) twophase.Domains {
	buffer := remoteBuffer
	if local {
		buffer = localBuffer
	}
	aggregators := cmp.Or(h.Aggregators, max(defaultAggregators, slices.Max(hosts)+1))
	return twophase.Domains{
		Ranks:       len(hosts),
		Aggregators: twophase.Spread(hosts, min(len(hosts), aggregators)),
		Buffer:      cmp.Or(h.BufferBytes, buffer),
	}
}

// Method is how a transfer reached the file.
type Method uint32

const (
	// ByCalls is system calls on the rank's own pieces.
	ByCalls Method = iota
	// ByMapping is a copy to or from a shared mapping of the file.
	ByMapping
	// ByTwoPhase is an exchange with aggregators.
	ByTwoPhase
)

// String returns "calls", "mapping" or "two_phase".
func (m Method) String() string { return [...]string{"calls", "mapping", "two_phase"}[m] }

// LastMethod returns the method of this rank's latest transfer.
func (f *File) LastMethod() Method { return Method(f.method.Load()) }
