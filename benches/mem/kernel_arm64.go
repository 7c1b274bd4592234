package mem

// byWidth holds the kernels by the bits in one register. Every arm64 CPU has NEON.
var byWidth = map[int]kernels{
	64:  {read64, write64, writeNT64, copy64, triad64},
	128: {read128, write128, writeNT128, copy128, triad128},
}
