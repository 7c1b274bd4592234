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

// funcs returns every reduction. Each offers its operands to the set's loop, and
// otherwise runs its Go form. That choice is written out in each, because a
// wrapper's second indirect call would cost as much as reducing one element.
//
// The add functions are not inlined, or the calls in their closures would not be.
func (s *instructionSet) funcs() (table funcTable) {
	addInteger[int8](&table, s, Int8)
	addInteger[int16](&table, s, Int16)
	addInteger[int32](&table, s, Int32)
	addInteger[int64](&table, s, Int64)
	addInteger[uint8](&table, s, Uint8)
	addInteger[uint16](&table, s, Uint16)
	addInteger[uint32](&table, s, Uint32)
	addInteger[uint64](&table, s, Uint64)
	addNumber[float32](&table, s, Float32)
	addNumber[float64](&table, s, Float64)
	addComplex[float32](&table, s, Complex64)
	addComplex[float64](&table, s, Complex128)
	addLogical[uint8](&table, s, Bool)
	for t := range typeCount {
		table[Replace][t] = func(dst, _, b []byte) { assign(dst, b) }
		table[NoOp][t] = func(dst, a, _ []byte) { assign(dst, a) }
	}
	return table
}

//go:noinline
func addNumber[T number](table *funcTable, s *instructionSet, t Type) {
	vectorSum := s.reduction(Sum, t)
	table[Sum][t] = func(dst, a, b []byte) {
		for i := range elements[T](vectorSum.try(dst, a, b)) {
			x, y := pair[T](a, b, i)
			*element[T](dst, i) = canonical(x + y)
		}
	}
	vectorProd := s.reduction(Prod, t)
	table[Prod][t] = func(dst, a, b []byte) {
		for i := range elements[T](vectorProd.try(dst, a, b)) {
			x, y := pair[T](a, b, i)
			*element[T](dst, i) = canonical(x * y)
		}
	}
	vectorMin := s.reduction(Min, t)
	table[Min][t] = func(dst, a, b []byte) {
		for i := range elements[T](vectorMin.try(dst, a, b)) {
			x, y := pair[T](a, b, i)
			*element[T](dst, i) = canonical(min(x, y))
		}
	}
	vectorMax := s.reduction(Max, t)
	table[Max][t] = func(dst, a, b []byte) {
		for i := range elements[T](vectorMax.try(dst, a, b)) {
			x, y := pair[T](a, b, i)
			*element[T](dst, i) = canonical(max(x, y))
		}
	}
	vectorMinLoc := s.reduction(MinLoc, t.Loc())
	table[MinLoc][t.Loc()] = func(dst, a, b []byte) {
		for i := range elements[loc](vectorMinLoc.try(dst, a, b)) {
			x, y := element[loc](a, i), element[loc](b, i)
			locate(element[loc](dst, i), min(*valueOf[T](x), *valueOf[T](y)), x, y)
		}
	}
	vectorMaxLoc := s.reduction(MaxLoc, t.Loc())
	table[MaxLoc][t.Loc()] = func(dst, a, b []byte) {
		for i := range elements[loc](vectorMaxLoc.try(dst, a, b)) {
			x, y := element[loc](a, i), element[loc](b, i)
			locate(element[loc](dst, i), max(*valueOf[T](x), *valueOf[T](y)), x, y)
		}
	}
}

//go:noinline
func addInteger[T integer](table *funcTable, s *instructionSet, t Type) {
	addNumber[T](table, s, t)
	addLogical[T](table, s, t)
	vectorAnd := s.reduction(And, t)
	table[And][t] = func(dst, a, b []byte) {
		for i := range elements[T](vectorAnd.try(dst, a, b)) {
			x, y := pair[T](a, b, i)
			*element[T](dst, i) = x & y
		}
	}
	vectorOr := s.reduction(Or, t)
	table[Or][t] = func(dst, a, b []byte) {
		for i := range elements[T](vectorOr.try(dst, a, b)) {
			x, y := pair[T](a, b, i)
			*element[T](dst, i) = x | y
		}
	}
	vectorXor := s.reduction(Xor, t)
	table[Xor][t] = func(dst, a, b []byte) {
		for i := range elements[T](vectorXor.try(dst, a, b)) {
			x, y := pair[T](a, b, i)
			*element[T](dst, i) = x ^ y
		}
	}
}

//go:noinline
func addLogical[T integer](table *funcTable, s *instructionSet, t Type) {
	vectorLogicalAnd := s.reduction(LogicalAnd, t)
	table[LogicalAnd][t] = func(dst, a, b []byte) {
		for i := range elements[T](vectorLogicalAnd.try(dst, a, b)) {
			x, y := pair[T](a, b, i)
			*element[T](dst, i) = truth(x) & truth(y)
		}
	}
	vectorLogicalOr := s.reduction(LogicalOr, t)
	table[LogicalOr][t] = func(dst, a, b []byte) {
		for i := range elements[T](vectorLogicalOr.try(dst, a, b)) {
			x, y := pair[T](a, b, i)
			*element[T](dst, i) = truth(x | y)
		}
	}
	vectorLogicalXor := s.reduction(LogicalXor, t)
	table[LogicalXor][t] = func(dst, a, b []byte) {
		for i := range elements[T](vectorLogicalXor.try(dst, a, b)) {
			x, y := pair[T](a, b, i)
			*element[T](dst, i) = truth(x) ^ truth(y)
		}
	}
}

// addComplex adds the kernels of the complex type whose parts have type T.
//
//go:noinline
func addComplex[T float](table *funcTable, s *instructionSet, t Type) {
	vectorSum := s.reduction(Sum, t)
	table[Sum][t] = func(dst, a, b []byte) {
		for i := range elements[[2]T](vectorSum.try(dst, a, b)) {
			x, y := element[[2]T](a, i), element[[2]T](b, i)
			*element[[2]T](dst, i) = [2]T{canonical(x[0] + y[0]), canonical(x[1] + y[1])}
		}
	}
	vectorProd := s.reduction(Prod, t)
	table[Prod][t] = func(dst, a, b []byte) {
		for i := range elements[[2]T](vectorProd.try(dst, a, b)) {
			x, y := element[[2]T](a, i), element[[2]T](b, i)
			// Like Go's own product, this works in float64. Converting each term
			// forbids a fused multiply-add, which would not be commutative.
			xr, xi, yr, yi := float64(x[0]), float64(x[1]), float64(y[0]), float64(y[1])
			re, im := float64(xr*yr)-float64(xi*yi), float64(xr*yi)+float64(xi*yr)
			*element[[2]T](dst, i) = [2]T{canonical(T(re)), canonical(T(im))}
		}
	}
}

// assign is Replace and NoOp, whose result may be in place already.
func assign(dst, src []byte) {
	if src = src[:len(dst)]; len(dst) > 0 && &dst[0] != &src[0] {
		Copy(dst, src)
	}
}

// elements returns how many whole Ts fit in n bytes.
func elements[T any](n int) uintptr { return uintptr(n) / unsafe.Sizeof(*new(T)) }

// element returns the i-th T of an operand whose length has been checked.
func element[T any](operand []byte, i uintptr) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(operand)), i*unsafe.Sizeof(*new(T))))
}

func pair[T number](a, b []byte, i uintptr) (x, y T) { return *element[T](a, i), *element[T](b, i) }

// canonical turns any NaN into the one with all bits set. Hardware picks a
// NaN's bits by operand order, and differently on each architecture.
func canonical[T number](x T) T {
	if isNaN(x) {
		return T(math.Float64frombits(math.MaxUint64))
	}
	return x
}

func isNaN[T number](x T) bool { return x != x } //nolint:gocritic // costs integers nothing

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

func valueOf[T number](l *loc) *T { return (*T)(unsafe.Pointer(l)) }

// locate sets dst to best, with the lowest index at which x or y holds it.
func locate[T number](dst *loc, best T, x, y *loc) {
	i, j := x.index, y.index
	if !holds(*valueOf[T](x), best) {
		i = j
	}
	if !holds(*valueOf[T](y), best) {
		j = i
	}
	*dst = loc{index: min(i, j)}
	*valueOf[T](dst) = canonical(best)
}

// holds reports whether x is best, the Min or Max of x and another value.
func holds[T number](x, best T) bool {
	return isNaN(x) || x == best && math.Signbit(float64(x)) == math.Signbit(float64(best))
}
