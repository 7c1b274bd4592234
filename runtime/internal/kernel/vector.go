package kernel

import "math"

// loop is the address of a loop in assembly, or 0 for none. Only enter can call
// it. This spares every loop a Go declaration and a wrapper.
type loop uintptr

// instructionSet lists the loops of one vector extension. The assembly files
// fill it in. The zero value has none, and so stands for the Go forms.
type instructionSet struct {
	width         int                      // bytes that a loop handles in one step
	reduce        [opCount][typeCount]loop // indexed by loopType; needs n >= width
	copy, stream  loop                     // a to dst; need n >= 4*width
	packAlternate loop                     // see (*instructionSet).packAlternateBlocks
}

// active is the instruction set in use.
var active = func() *instructionSet {
	if sets := supportedSets(); len(sets) > 0 && !raceEnabled {
		return sets[len(sets)-1]
	}
	return new(instructionSet)
}()

// reduction is the assembly form of one operation on one type.
type reduction struct {
	loop  loop
	short int // the most bytes left to the Go form
	size  int // of an element
}

func (s *instructionSet) reduction(op Op, t Type) *reduction {
	if l := s.reduce[op][loopType(op, t)]; l != 0 {
		return &reduction{l, s.width - 1, t.size()}
	}
	return &reduction{short: math.MaxInt}
}

// loopType returns the type under which the loop for op on t is listed. Types
// that give the same bits share a loop.
func loopType(op Op, t Type) Type {
	switch {
	case t >= firstLoc:
		return t - locShift
	case op == Min, op == Max, op == MinLoc, op == MaxLoc:
		return t
	case op == And, op == Or, op == Xor, t == Bool:
		return Int8
	case t >= Uint8 && t <= Uint64:
		return t - Uint8 + Int8
	case op == Sum && t >= Complex64:
		return t - Complex64 + Float32
	}
	return t
}

// try returns the bytes left for the Go form to reduce, which are all or none.
// It panics if a or b is too short.
func (r *reduction) try(dst, a, b []byte) int {
	if len(dst) <= min(r.short, len(a), len(b)) {
		return len(dst)
	}
	return runReduction(dst, a, b, r)
}

// runReduction is the part of try that is not inlined. With r last, the operands
// stay in the registers that they came in.
func runReduction(dst, a, b []byte, r *reduction) (left int) {
	if len(dst) > min(len(a), len(b)) {
		panic("kernel: an operand is shorter than the destination")
	}
	if n := len(dst) &^ (r.size - 1); n <= maxPiece {
		enter(r.loop, &dst[0], &a[0], &b[0], n)
	} else {
		r.loop.run(dst[:n], a, b)
	}
	return 0
}

// run calls the loop on all of dst, a piece at a time.
func (l loop) run(dst, a, b []byte) {
	for at, n := 0, 0; at < len(dst); at += n {
		if n = len(dst) - at; n > maxPiece {
			n = maxPiece / 2 // so that the last piece is not too short for the loop
		}
		l.runPiece(&dst[at], &a[at], &b[at], n)
	}
}

// runPiece is a call of its own because its stack check lets the collector stop
// the goroutine, which enter does not.
//
//go:noinline
func (l loop) runPiece(dst, a, b *byte, n int) { enter(l, dst, a, b, n) }
