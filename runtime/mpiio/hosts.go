package mpiio

import (
	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/store"
	"github.com/gobench/gobench/runtime/mpi"
)

// sharesPageCache reports whether all ranks reach the file through one page cache. It is collective.
//
// A rank on a file server sees a local file where the others see a remote one, and must then lock
// and go without mappings as they do. Hosts that each have a local file at the path may read
// their copies, but writes would silently end up in several files.
func (f *File) sharesPageCache() (bool, error) {
	type sighting struct {
		kind store.Kind
		id   store.Identity
	}
	all := make([]sighting, f.comm.Size())
	if err := mpi.Allgather(f.comm, all, []sighting{{f.store.Kind, f.store.Identity}}); err != nil {
		return false, err
	}
	hosts, first, weakest := f.comm.Hosts(), -1, store.Local
	for rank, seen := range all {
		switch weakest = min(weakest, seen.kind); {
		case seen.kind != store.Local:
		case first < 0:
			first = rank
		case hosts[rank] != hosts[first] && seen.id != all[first].id && f.mode&ReadOnly == 0:
			return false, comm.Invalid("ranks %d on %s and %d on %s have different local files at %s: use a file system that the hosts share",
				first, f.comm.HostName(first), rank, f.comm.HostName(rank), f.path)
		}
	}
	f.store.Kind = weakest
	return weakest == store.Local, nil
}
