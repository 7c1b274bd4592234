package io

import (
	"os"

	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/runtime/mpi"
)

// timeWrite overwrites a file that exists, and reads it back.
func timeWrite(b *harness.B, w way, src []byte) {
	plain := w.openPlain(b)
	poisonFile := func([]byte) {
		harness.Poison(src)
		w.write()
		harness.Data[byte](b.Rank).Fill(src)
	}
	harness.Verify(b, src, poisonFile, func(int) error { return w.own.compare(plain, src) })
	w.measure(b, plain, func() {
		if w.write(); b.Cache == cold {
			w.sync()
		}
	})
}

func timeRead(b *harness.B, w way, dst []byte) {
	plain, data := w.openPlain(b), harness.Data[byte](b.Rank)
	data.Fill(dst)
	w.write()
	poison := func([]byte) {
		harness.Poison(dst)
		harness.Poison(w.image)
	}
	harness.Verify(b, dst, poison, func(int) error { return data.Compare(dst) })
	w.measure(b, plain, w.read)
}

// openPlain opens the file a second time, apart from the runtime.
func (w way) openPlain(b *harness.B) *os.File {
	harness.Check(mpi.Barrier(b.World)) // another rank may be the one to create it
	plain := harness.Must(os.Open(scratchPath(b, w.name)))
	b.Cleanup(plain.Close)
	return plain
}

func (w way) sync() {
	if w.file != nil {
		harness.Check(w.file.Sync())
	}
}

func (w way) measure(b *harness.B, plain *os.File, step func()) {
	if b.Cache == cold {
		b.Isolated = true
		b.BeforeBatch = func() {
			w.sync() // dirty and mapped pages cannot be evicted
			harness.Check(mpi.Barrier(b.World))
			harness.Check(evict(plain))
		}
	}
	b.AfterBatch = func() {
		if w.file != nil && b.Sampling() {
			b.Algo = w.file.LastMethod().String()
		}
	}
	b.Measure(func() {
		for b.Loop() {
			step()
		}
	})
}
