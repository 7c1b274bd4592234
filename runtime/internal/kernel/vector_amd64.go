package kernel

import "golang.org/x/sys/cpu"

var avx2, avx512 instructionSet

// supportedSets returns the instruction sets that this CPU has, the best last.
func supportedSets() (sets []*instructionSet) {
	if cpu.X86.HasAVX2 {
		sets = append(sets, &avx2)
	}
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512DQ {
		sets = append(sets, &avx512)
	}
	return sets
}

// enter jumps to l with its arguments in registers.
//
//go:noescape
func enter(l loop, dst, a, b *byte, n int)
