package kernel

import (
	"bytes"
	"math"
	"testing"
)

// expect checks the bits that the Go form gives for one element.
func expect[T any](t *testing.T, op Op, typ Type, a, b, want T) {
	t.Helper()
	got := make([]T, 1)
	goForms[op][typ](Bytes(got), Bytes([]T{a}), Bytes([]T{b}))
	if !bytes.Equal(Bytes(got), Bytes([]T{want})) {
		t.Errorf("%v on %v of %v and %v = %v (%x), want %v", op, typ, a, b, got[0], Bytes(got), want)
	}
}

// at returns a Loc element with zero padding.
func at[T number](value T, index int64) (element [locSize]byte) {
	copy(element[:], Bytes([]T{value}))
	copy(element[8:], Bytes([]int64{index}))
	return element
}

func testNumber[T number](t *testing.T, typ Type) {
	for op, want := range map[Op]T{Sum: 22, Prod: 120, Min: 10, Max: 12, Replace: 10, NoOp: 12} {
		expect(t, op, typ, 12, 10, want)
	}
	expect(t, MinLoc, typ.Loc(), at[T](3, 1), at[T](2, 9), at[T](2, 9))
	expect(t, MaxLoc, typ.Loc(), at[T](3, 9), at[T](2, 1), at[T](3, 9))
	for _, op := range []Op{MinLoc, MaxLoc} {
		expect(t, op, typ.Loc(), at[T](3, 4), at[T](3, -5), at[T](3, -5))
	}
}

func testInteger[T integer](t *testing.T, typ Type, lowest, highest T) {
	testNumber[T](t, typ)
	for op, want := range map[Op]T{And: 8, Or: 14, Xor: 6} {
		expect(t, op, typ, 12, 10, want)
	}
	expect(t, Sum, typ, highest, 1, lowest)
	expect(t, Prod, typ, highest, highest, 1)
	expect(t, Min, typ, highest, lowest, lowest)
	expect(t, Max, typ, highest, lowest, highest)
	expect(t, MinLoc, typ.Loc(), at(highest, 0), at(lowest, 1), at(lowest, 1))
	testLogical[T](t, typ, 0, 1, 2, highest-3)
}

// testLogical takes the two results and two values that count as true.
func testLogical[T any](t *testing.T, typ Type, no, yes, x, y T) {
	for op, want := range map[Op][3]T{LogicalAnd: {no, no, yes}, LogicalOr: {no, yes, yes}, LogicalXor: {no, yes, no}} {
		expect(t, op, typ, no, no, want[0])
		expect(t, op, typ, x, no, want[1])
		expect(t, op, typ, x, y, want[2])
	}
}

func testFloat[T float](t *testing.T, typ Type) {
	testNumber[T](t, typ)
	nan, inf, minusZero := T(math.NaN()), T(math.Inf(1)), T(math.Copysign(0, -1))
	allSet := Slice[T](bytes.Repeat([]byte{0xff}, 8))[0]
	for _, op := range []Op{Sum, Prod, Min, Max} {
		expect(t, op, typ, inf, nan, allSet)
	}
	expect(t, Sum, typ, inf, -inf, allSet)
	expect(t, Min, typ, 0, minusZero, minusZero)
	expect(t, Max, typ, minusZero, 0, 0)
	expect(t, MinLoc, typ.Loc(), at[T](0, 1), at(minusZero, 2), at(minusZero, 2))
	expect(t, MaxLoc, typ.Loc(), at[T](0, 2), at(minusZero, 1), at[T](0, 2))
	for _, op := range []Op{MinLoc, MaxLoc} {
		expect(t, op, typ.Loc(), at(inf, 1), at(nan, 2), at(allSet, 2))
		expect(t, op, typ.Loc(), at(allSet, 3), at(nan, 2), at(allSet, 2))
	}
}

func TestGoForms(t *testing.T) {
	testInteger[int8](t, Int8, math.MinInt8, math.MaxInt8)
	testInteger[int16](t, Int16, math.MinInt16, math.MaxInt16)
	testInteger[int32](t, Int32, math.MinInt32, math.MaxInt32)
	testInteger[int64](t, Int64, math.MinInt64, math.MaxInt64)
	testInteger[uint8](t, Uint8, 0, math.MaxUint8)
	testInteger[uint16](t, Uint16, 0, math.MaxUint16)
	testInteger[uint32](t, Uint32, 0, math.MaxUint32)
	testInteger[uint64](t, Uint64, 0, math.MaxUint64)
	testFloat[float32](t, Float32)
	testFloat[float64](t, Float64)
	testLogical(t, Bool, false, true, true, true)
	expect[complex64](t, Sum, Complex64, 1+2i, 3+5i, 4+7i)
	expect[complex64](t, Prod, Complex64, 1+2i, 3+5i, -7+11i)
	expect[complex64](t, Prod, Complex64, 4097+4096i, 4097+4096i, 8193+33562624i) // float32 terms give 8192
	expect(t, Sum, Complex128, 1+2i, 3+5i, 4+7i)
	expect(t, Prod, Complex128, 1+2i, 3+5i, -7+11i)
	expect(t, Replace, Opaque, [3]byte{1, 2, 3}, [3]byte{4, 5, 6}, [3]byte{4, 5, 6})
}

func TestLocPaddingIsIgnoredAndCleared(t *testing.T) {
	padded := at[int16](7, 1)
	padded[2], padded[7] = 0xff, 0x7f
	expect(t, MinLoc, Int16.Loc(), padded, at[int16](7, 2), at[int16](7, 1))
}

func TestReplaceAndNoOpInPlace(t *testing.T) {
	for _, n := range []int{0, 5, 1000} {
		for typ := range typeCount {
			a, b := noise(1, n), noise(2, n)
			if For(NoOp, typ)(a, a, b); !bytes.Equal(a, noise(1, n)) {
				t.Errorf("NoOp changed %d bytes of %v", n, typ)
			}
			if For(Replace, typ)(a, a, b); !bytes.Equal(a, noise(2, n)) {
				t.Errorf("Replace did not give b for %d bytes of %v", n, typ)
			}
		}
	}
}

func TestForKnowsWhereOperationsAreDefined(t *testing.T) {
	for typ := range typeCount + 1 {
		isInteger, isReal := typ >= Int8 && typ <= Uint64, typ >= Int8 && typ <= Float64
		isNumber, isLogical := isReal || typ == Complex64 || typ == Complex128, isInteger || typ == Bool
		isLoc := typ >= Int8.Loc() && typ <= Float64.Loc()
		for op, want := range map[Op]bool{
			Sum: isNumber, Prod: isNumber, Min: isReal, Max: isReal,
			And: isInteger, Or: isInteger, Xor: isInteger,
			LogicalAnd: isLogical, LogicalOr: isLogical, LogicalXor: isLogical,
			MinLoc: isLoc, MaxLoc: isLoc, Replace: typ < typeCount, NoOp: typ < typeCount, opCount: false,
		} {
			if got := For(op, typ) != nil; got != want {
				t.Errorf("%v is defined on %v: %t, want %t", op, typ, got, want)
			}
		}
	}
}
