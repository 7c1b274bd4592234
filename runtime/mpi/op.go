package mpi

import (
	"github.com/gobench/gobench/runtime/internal/comm"
	"github.com/gobench/gobench/runtime/internal/kernel"
)

// Op is an operation that combines elements, in reductions and one-sided accumulates. It is a
// function so that a bare mpi.Sum takes its type from the buffers beside it.
type Op[T any] func() Reducer[T]

// Reducer is what an [Op] stands for. Programs only pass it on.
type Reducer[T any] comm.Reducer

// Integer is any integer type.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Real is any integer or floating-point type.
type Real interface {
	Integer | ~float32 | ~float64
}

// Number is any integer, floating-point or complex type.
type Number interface {
	Real | ~complex64 | ~complex128
}

// Logical is a bool, or an integer that counts as true unless it is 0.
type Logical interface{ Integer | ~bool }

// Loc is a value with the place where it was found, for [MinLoc] and [MaxLoc].
type Loc[T Real] struct {
	Value T
	Index int
}

func builtIn[T any](op kernel.Op) Reducer[T] { return Reducer[T](comm.BuiltIn(op, kernel.Opaque)) }

// Sum adds. Integers wrap around.
func Sum[T Number]() Reducer[T] { return builtIn[T](kernel.Sum) }

// Prod multiplies.
func Prod[T Number]() Reducer[T] { return builtIn[T](kernel.Prod) }

// Min takes the least, as Go's min does: NaN wins, and -0 is less than 0.
func Min[T Real]() Reducer[T] { return builtIn[T](kernel.Min) }

// Max takes the greatest, as Go's max does: NaN wins, and 0 is greater than -0.
func Max[T Real]() Reducer[T] { return builtIn[T](kernel.Max) }

// And is bitwise and.
func And[T Integer]() Reducer[T] { return builtIn[T](kernel.And) }

// Or is bitwise or.
func Or[T Integer]() Reducer[T] { return builtIn[T](kernel.Or) }

// Xor is bitwise exclusive or.
func Xor[T Integer]() Reducer[T] { return builtIn[T](kernel.Xor) }

// LogicalAnd is true, or 1, where both operands are.
func LogicalAnd[T Logical]() Reducer[T] { return builtIn[T](kernel.LogicalAnd) }

// LogicalOr is true, or 1, where either operand is.
func LogicalOr[T Logical]() Reducer[T] { return builtIn[T](kernel.LogicalOr) }

// LogicalXor is true, or 1, where exactly one operand is.
func LogicalXor[T Logical]() Reducer[T] { return builtIn[T](kernel.LogicalXor) }

// MinLoc takes the least value, with the lowest index at which it was found.
func MinLoc[T Real]() Reducer[Loc[T]] { return located[T](kernel.MinLoc) }

// MaxLoc takes the greatest value, with the lowest index at which it was found.
func MaxLoc[T Real]() Reducer[Loc[T]] { return located[T](kernel.MaxLoc) }

func located[T Real](op kernel.Op) Reducer[Loc[T]] {
	value, _ := kernel.TypeOf[T]()
	return Reducer[Loc[T]](comm.BuiltIn(op, value.Loc()))
}

// Replace takes the second operand: in a one-sided accumulate, it is an atomic put.
func Replace[T any]() Reducer[T] { return builtIn[T](kernel.Replace) }

// NoOp takes the first operand: in a one-sided fetch, it is an atomic get.
func NoOp[T any]() Reducer[T] { return builtIn[T](kernel.NoOp) }

// NewOp returns an operation of the program's own, for reductions.
//
// The function combine sets dst[i] to a[i] op b[i] for slices of one length, where a comes from
// lower ranks than b. The slice dst may be a or b itself. The operation must be associative, and
// is applied in rank order unless commutative is set. It runs inside the runtime, so it must not
// block or call this package.
func NewOp[T any](combine func(dst, a, b []T), commutative bool) Op[T] {
	reducer := Reducer[T](comm.User(func(dst, a, b []byte) {
		n := len(dst)
		combine(kernel.Slice[T](dst), kernel.Slice[T](a[:n]), kernel.Slice[T](b[:n]))
	}, commutative))
	return func() Reducer[T] { return reducer }
}
