package kernel

import (
	"math"
	"unsafe"
)

type integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

type float interface{ float32 | float64 }

type number interface{ integer | float }

// goFuncs returns the Go form of every reduction.
func goFuncs() (table funcTable) {
	addInteger[int8](&table, Int8)
	addInteger[int16](&table, Int16)
	addInteger[int32](&table, Int32)
	addInteger[int64](&table, Int64)
	addInteger[uint8](&table, Uint8)
	addInteger[uint16](&table, Uint16)
	addInteger[uint32](&table, Uint32)
	addInteger[uint64](&table, Uint64)
	addNumber[float32](&table, Float32)
	addNumber[float64](&table, Float64)
	addComplex[float32](&table, Complex64)
	addComplex[float64](&table, Complex128)
	addLogical[uint8](&table, Bool)
	for t := range typeCount {
		table[Replace][t] = func(dst, _, b []byte) { assign(dst, b) }
		table[NoOp][t] = func(dst, a, _ []byte) { assign(dst, a) }
	}
	return table
}

func addNumber[T number](table *funcTable, t Type) {
	table[Sum][t] = func(dst, a, b []byte) {
		d, x, y := operands[T](dst, a, b)
		for i := range d {
			d[i] = canonical(x[i] + y[i])
		}
	}
	table[Prod][t] = func(dst, a, b []byte) {
		d, x, y := operands[T](dst, a, b)
		for i := range d {
			d[i] = canonical(x[i] * y[i])
		}
	}
	table[Min][t] = func(dst, a, b []byte) {
		d, x, y := operands[T](dst, a, b)
		for i := range d {
			d[i] = canonical(min(x[i], y[i]))
		}
	}
	table[Max][t] = func(dst, a, b []byte) {
		d, x, y := operands[T](dst, a, b)
		for i := range d {
			d[i] = canonical(max(x[i], y[i]))
		}
	}
	table[MinLoc][t.Loc()] = func(dst, a, b []byte) {
		d, x, y := operands[loc](dst, a, b)
		for i := range d {
			d[i] = locate(min(valueOf[T](&x[i]), valueOf[T](&y[i])), &x[i], &y[i])
		}
	}
	table[MaxLoc][t.Loc()] = func(dst, a, b []byte) {
		d, x, y := operands[loc](dst, a, b)
		for i := range d {
			d[i] = locate(max(valueOf[T](&x[i]), valueOf[T](&y[i])), &x[i], &y[i])
		}
	}
}

func addInteger[T integer](table *funcTable, t Type) {
	addNumber[T](table, t)
	addLogical[T](table, t)
	table[And][t] = func(dst, a, b []byte) {
		d, x, y := operands[T](dst, a, b)
		for i := range d {
			d[i] = x[i] & y[i]
		}
	}
	table[Or][t] = func(dst, a, b []byte) {
		d, x, y := operands[T](dst, a, b)
		for i := range d {
			d[i] = x[i] | y[i]
		}
	}
	table[Xor][t] = func(dst, a, b []byte) {
		d, x, y := operands[T](dst, a, b)
		for i := range d {
			d[i] = x[i] ^ y[i]
		}
	}
}

func addLogical[T integer](table *funcTable, t Type) {
	table[LogicalAnd][t] = func(dst, a, b []byte) {
		d, x, y := operands[T](dst, a, b)
		for i := range d {
			d[i] = truth(x[i]) & truth(y[i])
		}
	}
	table[LogicalOr][t] = func(dst, a, b []byte) {
		d, x, y := operands[T](dst, a, b)
		for i := range d {
			d[i] = truth(x[i] | y[i])
		}
	}
	table[LogicalXor][t] = func(dst, a, b []byte) {
		d, x, y := operands[T](dst, a, b)
		for i := range d {
			d[i] = truth(x[i]) ^ truth(y[i])
		}
	}
}

// addComplex adds the kernels of the complex type whose parts have type T.
func addComplex[T float](table *funcTable, t Type) {
	table[Sum][t] = func(dst, a, b []byte) {
		d, x, y := operands[[2]T](dst, a, b)
		for i := range d {
			d[i] = [2]T{canonical(x[i][0] + y[i][0]), canonical(x[i][1] + y[i][1])}
		}
	}
	table[Prod][t] = func(dst, a, b []byte) {
		d, x, y := operands[[2]T](dst, a, b)
		for i := range d {
			// Like Go's own product, this works in float64. Converting each term
			// forbids a fused multiply-add, which would not be commutative.
			xr, xi, yr, yi := float64(x[i][0]), float64(x[i][1]), float64(y[i][0]), float64(y[i][1])
			re, im := float64(xr*yr)-float64(xi*yi), float64(xr*yi)+float64(xi*yr)
			d[i] = [2]T{canonical(T(re)), canonical(T(im))}
		}
	}
}

// assign is Replace and NoOp, whose result may be in place already.
func assign(dst, src []byte) {
	if src = src[:len(dst)]; len(dst) > 0 && &dst[0] != &src[0] {
		Copy(dst, src)
	}
}

// operands returns the three arguments of a Func as equally long slices of T.
func operands[T any](dst, a, b []byte) (d, x, y []T) {
	n := uintptr(len(dst)) / unsafe.Sizeof(d[0])
	if n == 0 {
		return
	}
	_, _ = a[len(dst)-1], b[len(dst)-1]
	return unsafe.Slice((*T)(unsafe.Pointer(&dst[0])), n),
		unsafe.Slice((*T)(unsafe.Pointer(&a[0])), n),
		unsafe.Slice((*T)(unsafe.Pointer(&b[0])), n)
}

// canonical turns any NaN into the one with all bits set. Hardware picks a
// NaN's bits by operand order, and differently on each architecture.
func canonical[T number](x T) T {
	if x != x { //nolint:gocritic,staticcheck // the test for NaN, which costs integers nothing
		return T(math.Float64frombits(math.MaxUint64))
	}
	return x
}

func truth[T integer](x T) T {
	if x != 0 {
		return 1
	}
	return 0
}

// loc is an element of any Loc type.
type loc struct {
	value uint64 // with its padding
	index int64
}

func valueOf[T number](l *loc) T { return *(*T)(unsafe.Pointer(l)) }

// padded returns x as the value of a loc.
func padded[T number](x T) (value uint64) {
	*(*T)(unsafe.Pointer(&value)) = canonical(x)
	return value
}

// locate returns best with the lowest index at which x or y holds it.
func locate[T number](best T, x, y *loc) loc {
	value, i, j := padded(best), x.index, y.index
	if padded(valueOf[T](x)) != value {
		i = j
	}
	if padded(valueOf[T](y)) != value {
		j = i
	}
	return loc{value, min(i, j)}
}
