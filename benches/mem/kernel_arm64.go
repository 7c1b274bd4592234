package mem

// byWidth holds the kernels by the bits in one register. Every arm64 CPU has NEON.
var byWidth = map[int]kernels{
	64:  {read64, write64, writeNT64, copy64, triad64},
	128: {read128, write128, writeNT128, copy128, triad128},
}

func read64(o *operands)
func write64(o *operands)
func writeNT64(o *operands)
func copy64(o *operands)
func triad64(o *operands)

func read128(o *operands)
func write128(o *operands)
func writeNT128(o *operands)
func copy128(o *operands)
func triad128(o *operands)
