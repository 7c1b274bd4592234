package mpiio

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"github.com/gobench/gobench/runtime/internal/expect"
	"github.com/gobench/gobench/runtime/internal/testjob"
	"github.com/gobench/gobench/runtime/layout"
	"github.com/gobench/gobench/runtime/mpi"
)

func TestSharedPointerGivesEveryRecordItsOwnPlace(t *testing.T) {
	got := automatic.run(t, 4, ReadWrite, nil, func(world *mpi.Comm, f *File) {
		for i := range 20 {
			request := IwriteShared(f, filled(40*world.Rank()+2*i, 3))
			expect.OK(WriteShared(f, filled(40*world.Rank()+2*i+1, 3)))
			expect.Value(request.Wait())
		}
		expect.Value(f.SeekShared(0, io.SeekStart))
		dst := make([]byte, 60)
		assert(expect.Value(ReadShared(f, dst))+expect.Value(IreadShared(f, dst).Wait()).Count == 120, "short read")
		expect.OK(mpi.Barrier(world))
		assert(expect.Value(IreadOrdered(f, dst).Wait()).Count == 0, "read past the end")
	})
	for record := range 160 {
		assert(bytes.Count(got, filled(record, 3)) == 1, "record %d is lost", record)
	}
}

func TestNonBlockingCollectivesKeepTheirOrderAndLeaveTheCommunicatorAlone(t *testing.T) {
	eachRoute(t, func(t *testing.T, r route) {
		r.run(t, 3, ReadWrite, nil, func(world *mpi.Comm, f *File) {
			takeTurns(f, 5, 15)
			wildcard := mpi.Irecv(world, make([]byte, 1), mpi.AnySource, mpi.AnyTag)
			var requests []mpi.Request
			var reads [10][200]byte
			for i := range reads {
				requests = append(requests, IwriteAtAll(f, filled(i, 200), 0), IreadAtAll(f, reads[i][:], 0))
				if i == world.Rank() {
					expect.OK(mpi.Barrier(world))
				}
			}
			expect.OK(f.Sync())
			expect.OK(mpi.WaitAll(requests...))
			assert(wildcard.Cancel(), "the program received one of the file's messages")
			for i := range reads {
				assert(bytes.Equal(reads[i][:], filled(i, 200)), "read %d saw %v", i, reads[i])
			}
		})
	})
}

func TestSizes(t *testing.T) {
	got := automatic.run(t, 2, ReadWrite|Truncate, filled(1, 50), func(_ *mpi.Comm, f *File) {
		assert(expect.Value(f.Size()) == 0, "not emptied")
		expect.OK(f.Preallocate(100))
		expect.OK(f.Preallocate(10))
		expect.OK(SetView[int32](f, 2, nil))
		assert(expect.Value(f.Size()) == 100 && expect.Value(f.Seek(0, io.SeekEnd)) == 25, "wrong end")
		expect.OK(f.Truncate(7))
	})
	assert(bytes.Equal(got, filled(0, 7)), "got %v", got)
}

func TestOneRanksBadArgumentFailsAllAndWritesNothing(t *testing.T) {
	got := automatic.run(t, 2, ReadWrite, nil, func(world *mpi.Comm, f *File) {
		rank, data := world.Rank(), filled(1, 8)
		expect.OK(SetView[int32](f, 0, nil))
		for _, err := range []error{
			WriteAtAll(f, data, int64(-rank)),
			WriteAtAll(f, data, int64(rank)<<62),
			WriteAtAll(f, data[rank:], 0),
			WriteOrdered(f, data[rank:]),
			WriteAtAll(f, data, 0, mpi.From(layout.Contiguous(8<<rank, nil))),
			expect.Err(ReadAt(f, data, 0, mpi.From(nil))),
			expect.Err(f.Seek(-1, io.SeekStart)),
			expect.Err(f.SeekShared(int64(rank), io.SeekStart)),
			SetView[byte](f, int64(-rank), nil),
			SetView[byte](f, 0, layout.Indexed([]int{1, 1}, []int{4 * rank, 2}, nil)),
			SetView[byte](f, 0, layout.Resized(2-rank, layout.Contiguous(2, nil))),
			f.Truncate(int64(rank)),
			f.SetAtomic(rank == 0),
		} {
			expectError(err, mpi.ErrArgument)
		}
		expectError(WriteAll(f, []string{"pointer"}), mpi.ErrType)
	})
	assert(len(got) == 0, "wrote %v", got)
}

func TestOpenRefuses(t *testing.T) {
	dir := t.TempDir()
	path, pipe := filepath.Join(dir, "file"), filepath.Join(dir, "pipe")
	expect.OK(syscall.Mkfifo(pipe, 0o600))
	testjob.Default.Run(t, 2, func(world *mpi.Comm) error {
		for _, mode := range []Mode{0, ReadOnly | ReadWrite, ReadOnly | Create, WriteOnly | Exclusive, ReadOnly << world.Rank()} {
			expectError(expect.Err(Open(world, path, mode, Hints{})), mpi.ErrArgument)
		}
		expectError(expect.Err(Open(world, path, ReadOnly, Hints{BufferBytes: -1})), mpi.ErrArgument)
		expectError(expect.Err(Open(world, path, ReadOnly, Hints{})), os.ErrNotExist)
		expectError(expect.Err(Open(world, path+"x"[:world.Rank()], WriteOnly|Create, Hints{})), os.ErrNotExist)
		assert(expect.Err(Open(world, pipe, ReadOnly, Hints{})) != nil, "opened a pipe")
		f := expect.Value(Open(world, path, ReadOnly, Hints{}))
		expectError(Write(f, []byte{1}), mpi.ErrArgument)
		expect.OK(f.Close())
		expectError(expect.Err(Read(f, []byte{1})), os.ErrClosed)
		expectError(f.Close(), os.ErrClosed)
		return Delete(world, path)
	})
}

func TestMethodFollowsTheCache(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("files are mapped only on Linux")
	}
	automatic.run(t, 2, ReadWrite, nil, func(_ *mpi.Comm, f *File) {
		for piece, methods := range [][]Method{{ByTwoPhase, ByMapping}, {ByCalls, ByMapping}} {
			piece = 64 << (10 * piece)
			expect.OK(f.Truncate(0))
			takeTurns(f, piece, 2*piece)
			for _, want := range methods {
				expect.OK(WriteAtAll(f, filled(1, 256<<10), 0))
				assert(f.LastMethod() == want, "pieces of %d: %v, want %v", piece, f.LastMethod(), want)
			}
		}
	})
}
