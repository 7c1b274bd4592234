package kernel

import (
	"bytes"
	"testing"
)

// reductionCheck compares a kernel with results worked out beforehand.
type reductionCheck struct {
	t                     *testing.T
	dstRoom, aRoom, bRoom arena
	op                    Op
	typ                   Type
	f                     Func
	a, b, want            []byte
}

func newReductionCheck(t *testing.T, n int) *reductionCheck {
	return &reductionCheck{t: t, dstRoom: newArena(t, n), aRoom: newArena(t, n), bRoom: newArena(t, n)}
}

var goForms = new(instructionSet).funcs()

// prepare makes n bytes of operands, and the Go form's result for them.
func (c *reductionCheck) prepare(table *funcTable, op Op, typ Type, n int) {
	c.op, c.typ, c.f = op, typ, table[op][typ]
	c.a, c.b, c.want = operand(1, typ, n), operand(2, typ, n), make([]byte, n)
	goForms[op][typ](c.want, c.a, c.b)
}

// run checks the last n bytes of the operands at the given offsets, into a
// third buffer and in place.
func (c *reductionCheck) run(n, dstAt, aAt, bAt int) {
	from := len(c.want) - n
	for into, name := range []string{"dst", "a", "b"} {
		dst, dstIntact := c.dstRoom.place(dstAt, c.b[:n])
		a, aIntact := c.aRoom.place(aAt, c.a[from:])
		b, bIntact := c.bRoom.place(bAt, c.b[from:])
		want := [][]byte{c.b[:n], c.a[from:], c.b[from:]}
		want[into] = c.want[from:]
		c.f([][]byte{dst, a, b}[into], a, b)
		right := bytes.Equal(dst, want[0]) && bytes.Equal(a, want[1]) && bytes.Equal(b, want[2])
		if intact := dstIntact() && aIntact() && bIntact(); !right || !intact {
			c.t.Fatalf("%v on %d bytes of %v into %s, at offsets %d, %d and %d: right %t, guards intact %t",
				c.op, n, c.typ, name, dstAt, aAt, bAt, right, intact)
		}
	}
}

func TestVectorReductionsMatchGo(t *testing.T) {
	const long = 32 << 10 // enough for every pair of edge cases to meet
	eachVectorSet(t, func(t *testing.T, s *instructionSet) {
		table, c := s.funcs(), newReductionCheck(t, long)
		eachReduction(func(op Op, typ Type) {
			c.prepare(&table, op, typ, long)
			c.run(long, 0, 0, 0)
			for n := 0; n <= 10*s.width; n += typ.size() {
				c.run(n, 0, 0, 0)
				c.run(n, atEnd, atEnd, atEnd)
			}
			for at := range 64 {
				c.run(6*s.width+typ.size(), guardLen+at, guardLen+at*3%64, guardLen+at*7%64)
			}
		})
	})
}

func TestReductionsInPieces(t *testing.T) {
	const longest = 2*maxPiece + locSize
	eachVectorSet(t, func(t *testing.T, s *instructionSet) {
		table, c := s.funcs(), newReductionCheck(t, longest)
		for op, typ := range map[Op]Type{Sum: Int8, Prod: Complex128, MaxLoc: Float32.Loc()} {
			c.prepare(&table, op, typ, longest)
			for _, n := range []int{maxPiece, maxPiece + typ.size(), longest} {
				c.run(n, guardLen+1, atEnd, 0)
			}
		}
	})
}

func TestReductionsAreCommutativeToTheBit(t *testing.T) {
	const n = 32 << 10
	eachReduction(func(op Op, typ Type) {
		a, b, ab, ba := operand(1, typ, n), operand(2, typ, n), noise(3, n), noise(4, n)
		goForms[op][typ](ab, a, b)
		goForms[op][typ](ba, b, a)
		if !bytes.Equal(ab, ba) {
			t.Errorf("%v on %v depends on the order of its operands", op, typ)
		}
	})
}

func TestEveryReductionHasALoop(t *testing.T) {
	eachVectorSet(t, func(t *testing.T, s *instructionSet) {
		eachReduction(func(op Op, typ Type) {
			listed := loopType(op, typ)
			optional := op == Prod && listed == Int64 // NEON lacks it
			if s.reduce[op][listed] == 0 && !optional {
				t.Errorf("no loop for %v on %v", op, typ)
			}
		})
	})
}

func TestRaceDetectorGetsTheGoForms(t *testing.T) {
	if got, want := active.width > 0, len(supportedSets()) > 0 && !raceEnabled; got != want {
		t.Errorf("assembly in use: %t, want %t", got, want)
	}
}

func TestReductionBounds(t *testing.T) {
	eachSet(t, func(t *testing.T, s *instructionSet) {
		sum := s.funcs()[Sum][Int64]
		for _, n := range []int{8, 256, 2 * maxPiece} {
			full, short := make([]byte, n), make([]byte, n-1)
			if !panics(func() { sum(full, short, full) }) || !panics(func() { sum(full, full, short) }) {
				t.Errorf("%d bytes: a short operand is accepted", n)
			}
			dst, zeros := noise(1, n+3), make([]byte, n+3)
			want := append(make([]byte, n), dst[n:]...)
			if sum(dst, zeros, zeros); !bytes.Equal(dst, want) {
				t.Errorf("%d bytes and part of an element: wrong result", n)
			}
		}
	})
}
