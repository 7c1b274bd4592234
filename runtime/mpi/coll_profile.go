package mpi

import (
	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/job"
	"github.com/gobench/gobench/runtime/internal/plan"
	"github.com/gobench/gobench/runtime/internal/tuning"
)

// Profile is what tuning has found on a machine, laid over the built-in defaults. [Main] gives
// every rank the one that [FindProfile] returns on rank 0. The zero Profile changes nothing.
//
// Machine is the [MachineKey] of where it was made. EagerLimit is the longest message, in bytes,
// that is sent before its receive is known, and SingleCopyFrom the shortest that is copied
// straight between processes; 0 keeps the default. Rules come before the built-in rules, and the
// first that covers a call, and whose algorithm can serve it, decides.
type Profile tuning.Profile

// Rule gives the Algorithm, with its Segment and Radix or 0, for those calls of a Collective
// whose Ranks and Bytes (see [Case]) lie in its ranges, and that meet its conditions on Cores
// and, unless that is empty, on Transport.
type Rule = tuning.Rule

// Range is the whole numbers from Min to Max, both included. A Max of 0 means no upper limit.
type Range = tuning.Range

// Cores is a [Rule]'s condition on [Comm.Crowded].
type Cores = tuning.Cores

// The conditions on cores.
const (
	AnyCores    = tuning.AnyCores
	OwnCores    = tuning.OwnCores    // every rank has a core
	SharedCores = tuning.SharedCores // ranks outnumber cores
)

// Transport says how ranks lie on hosts, in the words of [Comm.Transport].
type Transport = plan.Transport

// The transports.
const (
	Shm   = plan.Shm   // all ranks are on one host
	TCP   = plan.TCP   // each rank is on a host of its own
	Mixed = plan.Mixed // several hosts, some with several ranks
)

// ProfileVariable is the environment variable that names the profile to use, whichever machine
// it was made on. The value "none" asks for the built-in defaults.
const ProfileVariable = tuning.Variable

// MachineKey names this kind of machine: its system, its processor and how many threads that has.
func MachineKey() string { return job.MachineKey() }

// DefaultProfilePath returns where programs look for this machine's profile, in the user's
// configuration folder.
func DefaultProfilePath() (string, error) { return tuning.DefaultPath(MachineKey()) }

// FindProfile returns the profile that a job started here would use, and its path: the one that
// [ProfileVariable] names, or else the one at [DefaultProfilePath] if its Machine is this one.
// Without either it returns an empty profile and path.
func FindProfile() (p *Profile, path string, err error) {
	found, path, err := tuning.Find(MachineKey)
	return (*Profile)(found), path, err
}

// ReadProfile reads a profile. The error for a damaged one names the file and the line.
func ReadProfile(path string) (*Profile, error) {
	p, err := tuning.Read(path)
	return (*Profile)(p), err
}

// Write checks the profile and saves it, making its folder if need be.
func (p *Profile) Write(path string) error { return (*tuning.Profile)(p).Write(path) }

// Explain is [Comm.Explain] without a job, for ranks that use this profile.
func (p *Profile) Explain(call Case, ranks int, crowded bool, opts ...Option) (Choice, error) {
	table, err := tuning.NewTable((*tuning.Profile)(p))
	if err != nil {
		return Choice{}, comm.Invalid("%w", err)
	}
	return explain(table, call, ranks, crowded, opts)
}
