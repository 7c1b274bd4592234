package kernel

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

// funcs returns the fastest form that the set has of every reduction.
func (s *instructionSet) funcs() funcTable {
	table := goFuncs()
	for op := range opCount {
		for t, short := range table[op] {
			if l := s.reduce[op][loopType(op, Type(t))]; l != 0 && short != nil {
				table[op][t] = vectorFunc(l, s.width, Type(t).size(), short)
			}
		}
	}
	return table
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

// vectorFunc returns a Func that runs l, or short on less than width bytes.
// Were it inlined, the calls within its closure would not be.
//
//go:noinline
func vectorFunc(l loop, width, size int, short Func) Func {
	return func(dst, a, b []byte) {
		if len(dst) < width {
			short(dst, a, b)
			return
		}
		n := len(dst) &^ (size - 1)
		_, _ = a[n-1], b[n-1]
		if n <= maxPiece {
			enter(l, &dst[0], &a[0], &b[0], n)
			return
		}
		l.run(dst[:n], a, b)
	}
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
