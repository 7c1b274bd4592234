package mpiio

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/gobench/gobench/runtime/internal/expect"
	"github.com/gobench/gobench/runtime/internal/store"
	"github.com/gobench/gobench/runtime/internal/testjob"
	"github.com/gobench/gobench/runtime/layout"
	"github.com/gobench/gobench/runtime/mpi"
)

func TestOverlappingWritesLeaveOneRanksByte(t *testing.T) {
	eachRoute(t, func(t *testing.T, r route) {
		for _, c := range [][2][4]int{{{0, 1, 2, 3}, {1024, 0, 4, 0}}, {{1, 1, 1, 1}, {1, 1, 1, 1}}} {
			offsets, lengths := c[0], c[1]
			got := r.run(t, 4, WriteOnly, nil, func(world *mpi.Comm, f *File) {
				expect.OK(WriteAtAll(f, filled(world.Rank()+1, lengths[world.Rank()]), int64(offsets[world.Rank()])))
			})
			assert(len(got) == offsets[0]+lengths[0], "the file has %d bytes", len(got))
			for i := offsets[0]; i < len(got); i++ {
				rank := int(got[i]) - 1
				assert(rank >= 0 && i >= offsets[rank] && i < offsets[rank]+lengths[rank], "byte %d is %d", i, got[i])
			}
		}
	})
}

func TestAnySubsetMayHaveNothingToWrite(t *testing.T) {
	eachRoute(t, func(t *testing.T, r route) {
		r.run(t, 3, ReadWrite, nil, func(world *mpi.Comm, f *File) {
			for writers := range 8 {
				for _, idleView := range []*layout.Layout{nil, layout.Contiguous(0, nil)} {
					view, src, displacement := idleView, []byte(nil), 1000
					if writers>>world.Rank()&1 != 0 {
						view, src, displacement = nil, filled(1, 10), 10*world.Rank()
					}
					expect.OK(f.Truncate(0))
					expect.OK(SetView[byte](f, int64(displacement), view))
					expect.OK(WriteAll(f, src))
					size := expect.Value(f.Size())
					assert(size == []int64{0, 10, 20, 20, 30, 30, 30, 30}[writers], "writers %b: size %d", writers, size)
					assert(expect.Value(ReadAtAll(f, src, 0)) == len(src), "short read")
				}
			}
		})
	})
}

func TestGapsKeepWhatOthersWriteMeanwhile(t *testing.T) {
	const piece, count = 7, 300
	eachRoute(t, func(t *testing.T, r route) {
		for _, mode := range []Mode{WriteOnly, ReadWrite} {
			got := r.run(t, 2, mode, filled(9, 4*piece*count), func(world *mpi.Comm, f *File) {
				takeTurns(f, piece, 4*piece)
				request := IwriteAll(f, filled(world.Rank()+1, piece*count))
				other := expect.Value(os.OpenFile(f.path, os.O_WRONLY, 0))
				for i := world.Rank(); i < count; i += 2 {
					expect.Value(other.WriteAt(filled(3, piece), int64((4*i+2)*piece)))
				}
				expect.OK(other.Close())
				expect.Value(request.Wait())
			})
			period := slices.Concat(filled(1, piece), filled(2, piece), filled(3, piece), filled(9, piece))
			assert(bytes.Equal(got, bytes.Repeat(period, count)), "mode %d: a gap or a piece is wrong", mode)
		}
	})
}

func TestAReadAcrossTheEndGivesTheTrueCount(t *testing.T) {
	eachRoute(t, func(t *testing.T, r route) {
		r.run(t, 3, ReadOnly, filled(1, 100*24+8+5), func(world *mpi.Comm, f *File) {
			takeTurns(f, 8, 24)
			dst := slices.Repeat([]int32{-1}, 500)
			n, want := expect.Value(ReadAll(f, dst)), []int{202, 201, 200}[world.Rank()]
			assert(n == want, "read %d, want %d", n, want)
			assert(slices.Equal(dst, slices.Concat(slices.Repeat([]int32{0x01010101}, n), slices.Repeat([]int32{-1}, 500-n))), "got %v", dst)
			assert(expect.Value(ReadAll(f, dst)) == 0, "read past the end")
		})
	})
}

func TestAnAggregatorsErrorInRoundTwoReachesEveryRank(t *testing.T) {
	const stripe = 1024
	for _, errno := range []error{syscall.EIO, syscall.ENOSPC} {
		r := route{hints: Hints{Strategy: TwoPhase, Aggregators: 2, BufferBytes: stripe}, config: testjob.Tiny}
		r.run(t, 4, ReadWrite, filled(0, 6*stripe), func(_ *mpi.Comm, f *File) {
			takeTurns(f, 8, 32)
			call, data := f.store.Call, filled(1, 6*stripe/4)
			f.store.Call = func(fd int, pieces [][]byte, offset int, write bool) (int, error) {
				if offset == 3*stripe {
					return -1, errno
				}
				return call(fd, pieces, offset, write)
			}
			expectError(WriteAtAll(f, data, 0), errno)
			expectError(expect.Err(ReadAtAll(f, data, 0)), errno)
			expectError(expect.Err(IwriteAtAll(f, data, 0).Wait()), errno)
			f.store.Call = call
			expect.OK(WriteAtAll(f, data, 0))
		})
	}
}

func TestShortAndInterruptedCallsAreContinued(t *testing.T) {
	eachRoute(t, func(t *testing.T, r route) {
		r.run(t, 2, ReadWrite, nil, func(_ *mpi.Comm, f *File) {
			takeTurns(f, 3000, 6000)
			call, calls := f.store.Call, 0
			f.store.Call = func(fd int, pieces [][]byte, offset int, write bool) (int, error) {
				if calls++; calls%3 == 0 {
					return -1, syscall.EINTR
				}
				return call(fd, [][]byte{pieces[0][:(len(pieces[0])+1)/2]}, offset, write)
			}
			src, dst := bytes.Repeat([]byte("seven b"), 2000), make([]byte, 14000)
			expect.OK(WriteAtAll(f, src, 0))
			expect.Value(ReadAtAll(f, dst, 0))
			assert(bytes.Equal(dst, src), "wrong data")
		})
	})
}

func TestExclusiveCreateSucceedsOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	testjob.Default.Run(t, 4, func(world *mpi.Comm) error {
		f := expect.Value(Open(world, path, WriteOnly|Create|Exclusive|DeleteOnClose, Hints{}))
		expectError(expect.Err(Open(world, path, WriteOnly|Create|Exclusive, Hints{})), os.ErrExist)
		expect.OK(f.Close())
		expectError(Delete(world, path), os.ErrNotExist)
		return nil
	})
}

func TestOrderedAccessIsInRankOrder(t *testing.T) {
	eachRoute(t, func(t *testing.T, r route) {
		got := r.run(t, 4, ReadWrite|Append, []byte(">"), func(world *mpi.Comm, f *File) {
			own, dst := filled('a'+world.Rank(), world.Rank()), make([]byte, world.Rank())
			request := IwriteOrdered(f, own)
			expect.OK(WriteOrdered(f, bytes.ToUpper(own)))
			expect.Value(request.Wait())
			assert(expect.Value(f.SeekShared(-12, io.SeekCurrent)) == 1, "wrong position")
			expect.Value(ReadOrdered(f, dst))
			assert(bytes.Equal(dst, own) && expect.Value(f.SharedPosition()) == 7, "read %q", dst)
		})
		assert(string(got) == ">bccdddBCCDDD", "got %q", got)
	})
}

func TestAtomicModeShowsAllOldOrAllNew(t *testing.T) {
	eachRoute(t, func(t *testing.T, r route) {
		r.run(t, 3, ReadWrite, filled(0, 1<<15), func(world *mpi.Comm, f *File) {
			expect.OK(SetView[byte](f, 0, layout.Strided(64, 100, 500, nil)))
			expect.OK(f.SetAtomic(true))
			dst := make([]byte, 6400)
			for i := range 50 {
				expect.OK(WriteAt(f, filled(3*i+world.Rank(), len(dst)), 0))
				expect.Value(ReadAt(f, dst, 0))
				assert(f.Atomic() && bytes.Count(dst, dst[:1]) == len(dst), "a read saw a mixture")
			}
		})
	})
}

func TestFarApartAndIrregularPiecesTakeBoundedRounds(t *testing.T) {
	r := route{hints: Hints{Strategy: TwoPhase}, kind: store.Local, config: testjob.Default}
	r.run(t, 2, ReadWrite, nil, func(world *mpi.Comm, f *File) {
		// Far more runs than one round may describe, and then 16 GiB of nothing.
		own := [][]int{{0, 2}, {1, 4}}[world.Rank()]
		expect.OK(SetView[byte](f, 0, layout.Resized(6, layout.Indexed([]int{1, 2}, own, nil))))
		src, dst := bytes.Repeat([]byte{1, 2, 3, 4, byte(world.Rank())}, 20000), make([]byte, 100000)
		for _, offset := range []int64{0, int64(world.Rank()) << 33} {
			n := len(src) >> min(offset, 10)
			expect.OK(WriteAtAll(f, src[:n], offset))
			assert(expect.Value(ReadAtAll(f, dst[:n], offset)) == n && bytes.Equal(dst, src), "wrong data")
		}
		assert(expect.Value(f.ByteOffset(3<<32)) == int64(6<<32+own[0]), "wrong byte offset")
		expect.OK(f.Truncate(0))
	})
}
