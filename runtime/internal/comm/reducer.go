package comm

import (
	"fmt"

	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/kernel"
)

// Reducer is an operation on one element type: built in, or a user's.
type Reducer struct {
	user *userOp
	op   kernel.Op
	elem kernel.Type
}

type userOp struct {
	combine     kernel.Func
	commutative bool
}

// BuiltIn returns a built-in operation. It takes the caller's word for the type only where that
// is not Opaque, which spares most calls a look at the type.
func BuiltIn(op kernel.Op, elem kernel.Type) Reducer { return Reducer{op: op, elem: elem} }

// User returns a user's operation.
func User(combine kernel.Func, commutative bool) Reducer {
	return Reducer{user: &userOp{combine, commutative}}
}

// IsUser reports whether the operation is a user's.
func (r Reducer) IsUser() bool { return r.user != nil }

// Op returns which built-in operation this is.
func (r Reducer) Op() kernel.Op { return r.op }

// Type returns the type that a built-in operation works on, given that of the elements.
func (r Reducer) Type(elements kernel.Type) kernel.Type {
	if r.elem != kernel.Opaque {
		return r.elem
	}
	return elements
}

// Commutative reports whether the operands may change places.
func (r Reducer) Commutative() bool {
	if r.user != nil {
		return r.user.commutative
	}
	return r.op != kernel.Replace && r.op != kernel.NoOp
}

// Func returns the kernel for elements of a type.
func (r Reducer) Func(elements kernel.Type) (kernel.Func, error) {
	if r.user != nil {
		return r.user.combine, nil
	}
	if f := kernel.For(r.op, r.Type(elements)); f != nil {
		return f, nil
	}
	return nil, fmt.Errorf("%w: %v is not defined on %v", engine.ErrType, r.op, r.Type(elements))
}
