package kernel

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

// eachSet runs test on the Go forms and on every instruction set of this CPU.
func eachSet(t *testing.T, test func(t *testing.T, s *instructionSet)) {
	t.Run("go", func(t *testing.T) { test(t, new(instructionSet)) })
	eachVectorSet(t, test)
}

func eachVectorSet(t *testing.T, test func(t *testing.T, s *instructionSet)) {
	for _, s := range supportedSets() {
		t.Run(fmt.Sprintf("width%d", s.width), func(t *testing.T) { test(t, s) })
	}
}

// eachReduction visits the operations that compute, on each type they are defined on.
func eachReduction(visit func(op Op, t Type)) {
	for op := range Replace {
		for t := range typeCount {
			if For(op, t) != nil {
				visit(op, t)
			}
		}
	}
}

func noise(seed byte, n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(b) // never fails
	return b
}

// specials returns the edge cases of a scalar type, or of a complex type's parts.
func specials(t Type) (values []byte, size int) {
	floats := []float64{0, math.Copysign(0, -1), 1, -1, math.Inf(1), math.Inf(-1), math.NaN()}
	switch t {
	case Float32, Complex64:
		bits := []uint32{1, 0x7f7fffff, 0x7f800001, 0xffc00123, math.MaxUint32}
		for _, f := range floats {
			bits = append(bits, math.Float32bits(float32(f)))
		}
		return Bytes(bits), 4
	case Float64, Complex128:
		bits := []uint64{1, 0x7fefffffffffffff, 0x7ff0000000000001, 0xfff8000000000123, math.MaxUint64}
		return append(Bytes(bits), Bytes(floats)...), 8
	}
	size = t.size()
	top := uint64(1) << (8*size - 1)
	for _, v := range []uint64{0, 0, 1, 2, top - 1, top, 1 << (4 * size), math.MaxUint64} {
		values = append(values, Bytes([]uint64{v})[:size]...)
	}
	return values, size
}

// operand returns n random bytes, in which half the values of type t are edge
// cases. The padding of a Loc stays random.
func operand(seed byte, t Type, n int) []byte {
	data, random := noise(seed, n), rand.New(rand.NewPCG(uint64(seed), 0))
	plant := func(t Type, first, stride int) {
		values, size := specials(t)
		for at := first; at+size <= n; at += max(stride, size) {
			if random.IntN(2) == 0 {
				copy(data[at:at+size], values[random.IntN(len(values)/size)*size:])
			}
		}
	}
	if t >= firstLoc {
		plant(t-locShift, 0, locSize)
		plant(Int64, 8, locSize)
	} else {
		plant(t, 0, 0)
	}
	return data
}

// arena is memory between two pages that fault when touched.
type arena []byte

const (
	guardLen  = 64
	guardByte = 0xa5
)

var guard = bytes.Repeat([]byte{guardByte}, guardLen)

func newArena(t *testing.T, n int) arena {
	t.Helper()
	page := os.Getpagesize()
	n = (n + 4*guardLen + page - 1) / page * page
	all, err := unix.Mmap(-1, 0, n+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(all) })
	if err := unix.Mprotect(all[page:page+n], unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	return all[page : page+n : page+n]
}

// atEnd is the offset that places data right before the faulting page.
const atEnd = -1

// place copies data to an offset, with guard bytes on each side where there is
// room. It returns the copy, and a check that the guards are unchanged.
func (a arena) place(offset int, data []byte) (placed []byte, intact func() bool) {
	if offset == atEnd {
		offset = len(a) - len(data)
	}
	end := offset + len(data)
	before, after := a[max(0, offset-guardLen):offset], a[end:min(len(a), end+guardLen)]
	copy(before, guard)
	copy(a[offset:], data)
	copy(after, guard)
	return a[offset:end:end], func() bool { return bytes.HasPrefix(guard, before) && bytes.HasPrefix(guard, after) }
}

func panics(f func()) (did bool) {
	defer func() { did = recover() != nil }()
	f()
	return false
}
