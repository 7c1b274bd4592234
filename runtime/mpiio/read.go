package mpiio

import (
	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/mpi"
)

// ReadAt fills dst from an offset in the view. It returns how many elements it has read.
func ReadAt[T any](f *File, dst []T, offset int64, opts ...mpi.Option) (int, error) {
	return f.transfer("ReadAt", reading, comm.Erase(dst), offset, opts)
}

// IreadAt starts a [ReadAt]. The request's status has the count, and dst must be left alone until
// then.
func IreadAt[T any](f *File, dst []T, offset int64, opts ...mpi.Option) mpi.Request {
	return f.start("IreadAt", reading, comm.Erase(dst), offset, opts)
}

// Read fills dst from this rank's pointer, and moves that on.
func Read[T any](f *File, dst []T, opts ...mpi.Option) (int, error) {
	return f.transfer("Read", reading|ownPointer, comm.Erase(dst), 0, opts)
}

// Iread starts a [Read].
func Iread[T any](f *File, dst []T, opts ...mpi.Option) mpi.Request {
	return f.start("Iread", reading|ownPointer, comm.Erase(dst), 0, opts)
}

// ReadShared fills dst from the shared pointer, and moves that on. Calls from several ranks get
// places that do not overlap, in no set order.
func ReadShared[T any](f *File, dst []T, opts ...mpi.Option) (int, error) {
	return f.transfer("ReadShared", reading|sharedPointer, comm.Erase(dst), 0, opts)
}

// IreadShared starts a [ReadShared].
func IreadShared[T any](f *File, dst []T, opts ...mpi.Option) mpi.Request {
	return f.start("IreadShared", reading|sharedPointer, comm.Erase(dst), 0, opts)
}

// ReadAtAll is the collective form of [ReadAt]. Ranks may give different offsets and lengths, or
// nothing to read.
func ReadAtAll[T any](f *File, dst []T, offset int64, opts ...mpi.Option) (int, error) {
	return f.transfer("ReadAtAll", reading|collective, comm.Erase(dst), offset, opts)
}

// IreadAtAll starts a [ReadAtAll].
func IreadAtAll[T any](f *File, dst []T, offset int64, opts ...mpi.Option) mpi.Request {
	return f.start("IreadAtAll", reading|collective, comm.Erase(dst), offset, opts)
}

// ReadAll is the collective form of [Read].
func ReadAll[T any](f *File, dst []T, opts ...mpi.Option) (int, error) {
	return f.transfer("ReadAll", reading|collective|ownPointer, comm.Erase(dst), 0, opts)
}

// IreadAll starts a [ReadAll].
func IreadAll[T any](f *File, dst []T, opts ...mpi.Option) mpi.Request {
	return f.start("IreadAll", reading|collective|ownPointer, comm.Erase(dst), 0, opts)
}

// ReadOrdered is the collective form of [ReadShared]: the ranks' places are in the order of the
// ranks.
func ReadOrdered[T any](f *File, dst []T, opts ...mpi.Option) (int, error) {
	return f.transfer("ReadOrdered", reading|collective|sharedPointer, comm.Erase(dst), 0, opts)
}

// IreadOrdered starts a [ReadOrdered].
func IreadOrdered[T any](f *File, dst []T, opts ...mpi.Option) mpi.Request {
	return f.start("IreadOrdered", reading|collective|sharedPointer, comm.Erase(dst), 0, opts)
}
