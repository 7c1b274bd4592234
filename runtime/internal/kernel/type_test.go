package kernel

import (
	"fmt"
	"strconv"
	"testing"
	"time"
	"unsafe"
)

func expectType[T any](t *testing.T, want string, wantOK bool) {
	t.Helper()
	for range 2 { // the second answer may be a cached one
		if got, ok := TypeOf[T](); got.String() != want || ok != wantOK {
			t.Errorf("TypeOf[%T] = %v, %t, want %s, %t", *new(T), got, ok, want, wantOK)
		}
	}
}

type particle struct {
	Position [3]float32
	Alive    bool
}

func TestTypeOf(t *testing.T) {
	expectType[bool](t, "bool", true)
	expectType[int8](t, "int8", true)
	expectType[int16](t, "int16", true)
	expectType[int32](t, "int32", true)
	expectType[time.Duration](t, "int64", true)
	expectType[uint8](t, "uint8", true)
	expectType[uint16](t, "uint16", true)
	expectType[uint32](t, "uint32", true)
	expectType[uint64](t, "uint64", true)
	expectType[int](t, "int"+strconv.Itoa(strconv.IntSize), true)
	expectType[uint](t, "uint"+strconv.Itoa(strconv.IntSize), true)
	expectType[uintptr](t, "uint"+strconv.Itoa(strconv.IntSize), true)
	expectType[float32](t, "float32", true)
	expectType[float64](t, "float64", true)
	expectType[complex64](t, "complex64", true)
	expectType[complex128](t, "complex128", true)
	expectType[[2]particle](t, "opaque", true)

	expectType[struct{}](t, "opaque", false)
	expectType[[0]int](t, "opaque", false)
	expectType[string](t, "opaque", false)
	expectType[any](t, "opaque", false)
	expectType[[]int](t, "opaque", false)
	expectType[unsafe.Pointer](t, "opaque", false)
	expectType[[2]time.Time](t, "opaque", false)
}

func TestNames(t *testing.T) {
	got := fmt.Sprint(Sum, LogicalXor, NoOp, Op(99), Int8.Loc(), Float64.Loc(), Bool.Loc(), Complex64.Loc(), Type(99))
	if want := "Sum LogicalXor NoOp Op(99) Loc[int8] Loc[float64] opaque opaque Type(99)"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestCasts(t *testing.T) {
	words := make([]uint32, 4)
	unaligned := Slice[uint16](Bytes(words)[5:])
	unaligned[0] = 0xffff
	if len(unaligned) != 5 || words[1] != 0x00ffff00 {
		t.Errorf("got %d elements and the words %x", len(unaligned), words)
	}
	for _, short := range [][]byte{nil, {}, noise(1, 16)[15:], noise(1, 16)[16:]} {
		if got := Slice[[64]byte](short); got != nil {
			t.Errorf("%d bytes hold %d elements", len(short), len(got))
		}
	}
	if n := len(Bytes([]int(nil))) + len(Bytes(words[4:])); n != 0 {
		t.Errorf("empty slices have %d bytes", n)
	}
}

func TestNoCallAllocates(t *testing.T) {
	a, b := make([]byte, 4096), make([]byte, 4096)
	allocs := testing.AllocsPerRun(5, func() {
		eachReduction(func(op Op, typ Type) {
			For(op, typ)(a, a, b)
			For(op, typ)(a[:locSize], a, b)
		})
		var local [1024]byte
		Copy(local[:], b)
		CopyStream(a, local[:])
		CopyStrided(local[:], 8, b, 16, 8, 100)
		TypeOf[float64]()
		TypeOf[particle]()
		if !raceEnabled { // the detector moves an atomic's operand to the heap
			Fence()
		}
	})
	if allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}
