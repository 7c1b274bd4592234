package rma

import (
	"github.com/gobench/gobench/benches/harness"
	"github.com/gobench/gobench/runtime/layout"
	"github.com/gobench/gobench/runtime/mpi"
	"github.com/gobench/gobench/runtime/rma"
)

// transfer is one rank's part in a benchmark between ranks 0 and 1.
type transfer[T harness.Number] struct {
	b              *harness.B
	origin, target bool
	peer           int
	count          int // elements that one operation spans
	ops            int // for each synchronization

	win      *rma.Window[T]
	exposed  []T // this rank's part of the window
	base     int // where the peer's part begins
	src, dst []T
	sum      mpi.Op[T]
	layouts  []mpi.Option
}

// newTransfer has rank 0 as the origin and rank 1 as the target. It has no window yet.
func newTransfer[T harness.Number](b *harness.B, count int) *transfer[T] {
	b.OpsPerEpoch = max(1, b.OpsPerEpoch)
	b.Operations = b.OpsPerEpoch
	return &transfer[T]{b: b, origin: b.Rank == 0, target: b.Rank == 1, peer: 1 - b.Rank, count: count, ops: b.OpsPerEpoch}
}

// openWindow makes the point's kind of window, with memory on targets alone.
func (t *transfer[T]) openWindow() {
	b, length := t.b, 0
	if t.target {
		length = t.count * t.ops
	}
	switch b.Window {
	case "allocate":
		t.win = harness.Must(rma.Allocate[T](b.World, length))
		t.exposed = t.win.Local()
	case "shared":
		t.win = harness.Must(rma.AllocateShared[T](b.World, length))
		t.exposed = t.win.Local()
	case "create":
		t.exposed = harness.Buffer[T](b, length)
		t.win = harness.Must(rma.Create(b.World, t.exposed))
	case "dynamic":
		// A region cannot be empty.
		region := harness.Buffer[T](b, max(1, length))
		t.win, t.exposed = harness.Must(rma.CreateDynamic[T](b.World)), region[:length]
		bases := make([]int, b.World.Size())
		harness.Check(mpi.Allgather(b.World, bases, []int{harness.Must(t.win.Attach(region))}))
		if t.origin {
			t.base = bases[t.peer]
		}
	}
	b.Cleanup(t.win.Free)
}

// originBuffer has room for all the operations of a step. It is empty on other ranks.
func (t *transfer[T]) originBuffer(data harness.Pattern[T]) []T {
	if !t.origin {
		return nil
	}
	return data.Buffer(t.b, t.count*t.ops)
}

func put(b *harness.B) { measurePuts(newTransfer[byte](b, b.Bytes)) }

func putStream(b *harness.B) {
	b.OpsPerEpoch = streamOps
	put(b)
}

func putBothWays(b *harness.B) {
	b.OpsPerEpoch = streamOps
	t := newTransfer[byte](b, b.Bytes)
	t.origin, t.target = b.Rank < 2, b.Rank < 2
	b.Operations *= 2
	measurePuts(t)
}

func measurePuts(t *transfer[byte]) {
	t.openWindow()
	t.src = t.originBuffer(harness.Data[byte](t.b.Rank))
	harness.Data[byte](t.peer).Expect(t.b, t.exposed)
	measure[opPut](t)
}

func get(b *harness.B) {
	t, data := newTransfer[byte](b, b.Bytes), harness.Data[byte](1)
	t.openWindow()
	data.Fill(t.exposed)
	t.dst = t.originBuffer(data)
	data.Expect(b, t.dst)
	measure[opGet](t)
}

func getStream(b *harness.B) {
	b.OpsPerEpoch = streamOps
	get(b)
}

// newTotal is a transfer in which every step adds the origin's data to the target's.
func newTotal[T harness.Number](b *harness.B, sum mpi.Op[T], fetches bool) *transfer[T] {
	t, data := newTransfer[T](b, b.Bytes/wordBytes), harness.Data[T](0)
	t.openWindow()
	t.src, t.sum = t.originBuffer(data), sum
	data.ExpectTotal(b, t.exposed)
	if fetches {
		t.dst = t.originBuffer(data)
		data.ExpectFetched(b, t.dst)
	}
	return t
}

func accumulate(b *harness.B)     { measure[opAccumulate](newTotal[float64](b, mpi.Sum, false)) }
func getAccumulate(b *harness.B)  { measure[opGetAccumulate](newTotal[float64](b, mpi.Sum, true)) }
func fetchAndAdd(b *harness.B)    { measure[opFetchOp](newTotal[int64](b, mpi.Sum, true)) }
func compareAndSwap(b *harness.B) { measure[opCompareAndSwap](newTotal[int64](b, nil, true)) }

// newStrided is a transfer of every second element, on both sides.
func newStrided(b *harness.B) *transfer[float64] {
	t, data := newTransfer[float64](b, 2*b.Bytes/wordBytes), harness.Data[float64](0)
	t.openWindow()
	t.src = t.originBuffer(data)
	data.Alternate().Expect(b, t.exposed)
	return t
}

func putLayout(b *harness.B) {
	t, everySecond := newStrided(b), layout.Strided(b.Bytes/wordBytes, 1, 2, nil)
	t.layouts = []mpi.Option{mpi.From(everySecond), mpi.Into(everySecond)}
	measure[opPutLayout](t)
}

func putPieces(b *harness.B) { measure[opPutPieces](newStrided(b)) }
