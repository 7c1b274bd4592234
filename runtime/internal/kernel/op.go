package kernel

import "strconv"

// Op is a built-in reduction.
//
// Apart from Replace and NoOp, each gives the same bits with its operands
// swapped, on every CPU. To that end a result that is NaN has all bits set, and
// the padding of a Loc result is zero.
type Op uint8

// The operations. Min and Max follow Go's min and max: NaN wins, and -0 is less
// than +0. MinLoc and MaxLoc give the value that Min and Max give, with the
// lowest index that holds it; all NaNs count as one value. The logical
// operations take anything but 0 as true, and give 0 or 1.
const (
	Sum Op = iota
	Prod
	Min
	Max
	And
	Or
	Xor
	LogicalAnd
	LogicalOr
	LogicalXor
	MinLoc
	MaxLoc
	Replace // gives b
	NoOp    // gives a

	opCount
)

var opNames = [opCount]string{
	"Sum", "Prod", "Min", "Max", "And", "Or", "Xor",
	"LogicalAnd", "LogicalOr", "LogicalXor", "MinLoc", "MaxLoc", "Replace", "NoOp",
}

// String returns the name of the operation's constant.
func (op Op) String() string {
	if op >= opCount {
		return "Op(" + strconv.Itoa(int(op)) + ")"
	}
	return opNames[op]
}

// Func sets dst = a op b for each whole element of dst. The slice dst may be
// exactly a or b, but must not overlap them otherwise. Both must be at least as
// long as dst.
type Func func(dst, a, b []byte)

type funcTable [opCount][typeCount]Func

var funcs = active.funcs()

// For returns the kernel of op on t, or nil where MPI does not define one.
func For(op Op, t Type) Func {
	if op >= opCount || t >= typeCount {
		return nil
	}
	return funcs[op][t]
}

// Defined reports whether op on t has a kernel that takes elements of a size.
func Defined(op Op, t Type, size int) bool {
	return For(op, t) != nil && (t == Opaque || t.size() == size)
}
