package mem

import "math"

// scalar is what write stores, and triad's factor.
const scalar = 3

// operands is what a kernel works on. The arrays that it uses are equally long,
// hold whole cache lines, and begin at one.
type operands struct {
	dst, x, y []float64
	factor    float64
	passes    int       // at least 1
	lanes     [8]uint64 // read adds to these; only their total means anything
}

func (o *operands) total() (sum uint64) {
	for _, lane := range o.lanes {
		sum += lane
	}
	return sum
}

// kernel goes through its arrays from start to end, o.passes times.
type kernel func(o *operands)

// kernels holds the loops of one width. A nil one does not exist on this CPU.
type kernels struct {
	read, write, writeNT, copy, triad kernel
}

// portable serves other CPUs, and says what the assembly must do. Go has no non-temporal store.
var portable = kernels{read: readGo, write: writeGo, copy: copyGo, triad: triadGo}

func readGo(o *operands) {
	var sum uint64
	for range o.passes {
		for _, value := range o.x {
			sum += math.Float64bits(value)
		}
	}
	o.lanes[0] += sum
}

func writeGo(o *operands) {
	dst, value := o.dst, o.factor
	for range o.passes {
		for i := range dst {
			dst[i] = value
		}
	}
}

func copyGo(o *operands) {
	dst, x := o.dst, o.x
	for range o.passes {
		for i := range dst { // the built-in copy chooses its own width
			dst[i] = x[i]
		}
	}
}

func triadGo(o *operands) {
	dst, x, y, factor := o.dst, o.x, o.y, o.factor
	for range o.passes {
		for i := range dst {
			dst[i] = x[i] + factor*y[i]
		}
	}
}
