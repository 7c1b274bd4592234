package mpiio

import (
	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/mpi"
)

// WriteAt writes src at an offset in the view.
func WriteAt[T any](f *File, src []T, offset int64, opts ...mpi.Option) error {
	return f.write("WriteAt", writing, comm.Erase(src), offset, opts)
}

// IwriteAt starts a [WriteAt]. The request's status has the count, and src must be left alone until
// then.
func IwriteAt[T any](f *File, src []T, offset int64, opts ...mpi.Option) mpi.Request {
	return f.start("IwriteAt", writing, comm.Erase(src), offset, opts)
}

// Write writes src at this rank's pointer, and moves that on.
func Write[T any](f *File, src []T, opts ...mpi.Option) error {
	return f.write("Write", writing|ownPointer, comm.Erase(src), 0, opts)
}

// Iwrite starts a [Write].
func Iwrite[T any](f *File, src []T, opts ...mpi.Option) mpi.Request {
	return f.start("Iwrite", writing|ownPointer, comm.Erase(src), 0, opts)
}

// WriteShared writes src at the shared pointer, and moves that on. Calls from several ranks get
// places that do not overlap, in no set order.
func WriteShared[T any](f *File, src []T, opts ...mpi.Option) error {
	return f.write("WriteShared", writing|sharedPointer, comm.Erase(src), 0, opts)
}

// IwriteShared starts a [WriteShared].
func IwriteShared[T any](f *File, src []T, opts ...mpi.Option) mpi.Request {
	return f.start("IwriteShared", writing|sharedPointer, comm.Erase(src), 0, opts)
}

// WriteAtAll is the collective form of [WriteAt]. Ranks may give different offsets and lengths, or
// nothing to write.
func WriteAtAll[T any](f *File, src []T, offset int64, opts ...mpi.Option) error {
	return f.write("WriteAtAll", writing|collective, comm.Erase(src), offset, opts)
}

// IwriteAtAll starts a [WriteAtAll].
func IwriteAtAll[T any](f *File, src []T, offset int64, opts ...mpi.Option) mpi.Request {
	return f.start("IwriteAtAll", writing|collective, comm.Erase(src), offset, opts)
}

// WriteAll is the collective form of [Write].
func WriteAll[T any](f *File, src []T, opts ...mpi.Option) error {
	return f.write("WriteAll", writing|collective|ownPointer, comm.Erase(src), 0, opts)
}

// IwriteAll starts a [WriteAll].
func IwriteAll[T any](f *File, src []T, opts ...mpi.Option) mpi.Request {
	return f.start("IwriteAll", writing|collective|ownPointer, comm.Erase(src), 0, opts)
}

// WriteOrdered is the collective form of [WriteShared]: the ranks' places are in the order of the
// ranks.
func WriteOrdered[T any](f *File, src []T, opts ...mpi.Option) error {
	return f.write("WriteOrdered", writing|collective|sharedPointer, comm.Erase(src), 0, opts)
}

// IwriteOrdered starts a [WriteOrdered].
func IwriteOrdered[T any](f *File, src []T, opts ...mpi.Option) mpi.Request {
	return f.start("IwriteOrdered", writing|collective|sharedPointer, comm.Erase(src), 0, opts)
}
