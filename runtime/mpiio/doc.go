// Package mpiio lets the ranks of a job read and write one file together, each its own pieces.
//
// Ranks open a [File] together. Each sets a view, the elements of the file that it sees, and then
// reads and writes as if those were the whole file:
//
//	f, err := mpiio.Open(world, "grid.bin", mpiio.ReadWrite|mpiio.Create, mpiio.Hints{})
//	err = mpiio.SetView[float64](f, 0, layout.Subarray(grid, tile, corner, nil))
//	err = mpiio.WriteAll(f, cells)
//	err = f.Close()
//
// # The calls
//
//	position            independent               collective
//	an offset           ReadAt, WriteAt           ReadAtAll, WriteAtAll
//	the rank's pointer  Read, Write               ReadAll, WriteAll
//	the shared pointer  ReadShared, WriteShared   ReadOrdered, WriteOrdered
//
// Each has a non-blocking form, such as [IwriteAtAll]. Offsets and pointers count elements of the
// view. [mpi.From] lays out the memory of a write, and [mpi.Into] that of a read. Bytes are stored
// as they are in memory.
//
// A read returns how many elements it has read. At the end of the file that is fewer than were
// asked for, which is no error, and the rest of the buffer is left alone. A pointer moves on by
// what was asked for.
//
// # Errors
//
// Errors are of the type *[mpi.Error], and wrap the system's. An error on one rank of a collective
// call is an error on all, and the file stays usable. What a failed call leaves in its destination
// is not defined, but it changes nothing outside it.
//
// # Consistency
//
// What a call has written is seen by any read, on any rank, that starts after it has returned.
// Calls that overlap in both time and place may mix their bytes, unless [File.SetAtomic] is on.
package mpiio
