package io

import (
	"fmt"
	"path/filepath"

	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/layout"
	"github.com/gobench/gobench/runtime/mpi"
	"github.com/gobench/gobench/runtime/mpiio"
)

const sharedName = "shared.scratch"

// way is one way to move each rank's buffer to and from a file. All ranks call write and read.
type way struct {
	file        *mpiio.File // nil on a rank that leaves the file to another
	name        string
	own         blocks
	image       []byte // of the whole file, on a rank that moves it for the others
	write, read func()
}

func scratchPath(b *harness.B, name string) string { return filepath.Join(b.Option(dirFlag), name) }

func open(b *harness.B, c *mpi.Comm, name string, hints mpiio.Hints) *mpiio.File {
	const mode = mpiio.ReadWrite | mpiio.Create | mpiio.Exclusive | mpiio.DeleteOnClose
	file := harness.Must(mpiio.Open(c, scratchPath(b, name), mode, hints))
	b.Cleanup(file.Close)
	return file
}

func openShared(b *harness.B, hints mpiio.Hints) way {
	w := way{file: open(b, b.World, sharedName, hints), name: sharedName, own: blocksOf(b, b.Rank)}
	harness.Check(mpiio.SetView[byte](w.file, int64(w.own.first), w.own.layout()))
	return w
}

// alone returns a communicator of just this rank.
func alone(b *harness.B) *mpi.Comm {
	self := harness.Must(b.World.Split(b.Rank, 0))
	b.Cleanup(self.Free)
	return self
}

func collective(strategy mpiio.Strategy) func(*harness.B, []byte) way {
	return func(b *harness.B, buf []byte) way {
		if b.Auto = results.No; strategy == mpiio.Automatic {
			b.Auto = results.Yes
		}
		w := openShared(b, mpiio.Hints{Strategy: strategy})
		w.write = func() { harness.Check(mpiio.WriteAtAll(w.file, buf, 0)) }
		w.read = func() { harness.Must(mpiio.ReadAtAll(w.file, buf, 0)) }
		return w
	}
}

// byItself completes a way with independent calls.
func (w way) byItself(buf []byte) way {
	w.write = func() { harness.Check(mpiio.WriteAt(w.file, buf, 0)) }
	w.read = func() { harness.Must(mpiio.ReadAt(w.file, buf, 0)) }
	return w
}

func independent(b *harness.B, buf []byte) way { return openShared(b, mpiio.Hints{}).byItself(buf) }

func filePerRank(b *harness.B, buf []byte) way {
	name := fmt.Sprintf("rank%d.scratch", b.Rank)
	own := blocks{length: b.Bytes, stride: b.Bytes, count: len(buf) / b.Bytes}
	return way{file: open(b, alone(b), name, mpiio.Hints{}), name: name, own: own}.byItself(buf)
}

func oneRank(b *harness.B, buf []byte) way {
	w, self := way{name: sharedName, own: blocksOf(b, b.Rank)}, alone(b)
	if b.Rank != 0 {
		w.write = func() { harness.Check(mpi.Send(b.World, buf, 0, 0)) }
		w.read = func() { harness.Must(mpi.Recv(b.World, buf, 0, 0)) }
		return w
	}
	w.file = open(b, self, sharedName, mpiio.Hints{})
	image, tile := harness.Buffer[byte](b, b.Ranks*len(buf)), w.own.layout()
	w.image = image
	parts := make([][]byte, b.Ranks)
	for rank := range parts {
		parts[rank] = image[blocksOf(b, rank).first:]
	}
	whole := w.byItself(image)
	w.write = func() {
		harness.Must(layout.Unpack(image, buf, tile))
		for rank := 1; rank < b.Ranks; rank++ {
			harness.Must(mpi.Recv(b.World, parts[rank], rank, 0, mpi.Into(tile)))
		}
		whole.write()
	}
	w.read = func() {
		whole.read()
		for rank := 1; rank < b.Ranks; rank++ {
			harness.Check(mpi.Send(b.World, parts[rank], rank, 0, mpi.From(tile)))
		}
		harness.Must(layout.Pack(buf, image, tile))
	}
	return w
}
