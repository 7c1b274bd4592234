package mem

import "golang.org/x/sys/cpu"

// byWidth holds the kernels that this CPU can run, by the bits in one access.
var byWidth = func() map[int]kernels {
	widths := map[int]kernels{
		64:  {read64, write64, writeNT64, copy64, triad64},
		128: {read128, write128, writeNT128, copy128, triad128},
	}
	if cpu.X86.HasAVX2 {
		widths[256] = kernels{read256, write256, writeNT256, copy256, triad256}
	}
	if cpu.X86.HasAVX512F {
		widths[512] = kernels{read512, write512, writeNT512, copy512, triad512}
	}
	return widths
}()

func read256(o *operands)
func write256(o *operands)
func writeNT256(o *operands)
func copy256(o *operands)
func triad256(o *operands)

func read512(o *operands)
func write512(o *operands)
func writeNT512(o *operands)
func copy512(o *operands)
func triad512(o *operands)
